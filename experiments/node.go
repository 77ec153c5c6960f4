package experiments

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// origin is a file, or one override.
type origin struct {
	name  string // For messages.
	text  []byte // Nil for an override.
	dir   string // What its paths are relative to.
	layer int    // Higher for an origin that is laid over another.
}

// node is a TOML value that knows where it was written. A nil node is a key that was left out.
type node struct {
	value    any     // A string, int64, float64 or bool, or else isTable or isList.
	children []*node // In the order of the file.
	key      string  // Empty in a list.
	parent   *node
	origin   *origin
	offset   int
	copied   bool // From another key, and not written for this one.
}

type (
	isTable struct{}
	isList  struct{}
)

func (n *node) isTable() bool { return n != nil && n.value == isTable{} }
func (n *node) isList() bool  { return n != nil && n.value == isList{} }

// get follows keys down through tables.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if !n.isTable() {
			return nil
		}
		i := n.index(key)
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

func (n *node) index(key string) int {
	return slices.IndexFunc(n.children, func(child *node) bool { return child.key == key })
}

// keys returns a table's keys.
func (n *node) keys() []string {
	var keys []string
	if n.isTable() {
		for _, child := range n.children {
			keys = append(keys, child.key)
		}
	}
	return keys
}

// items returns the members of a list. Any other value stands for a list of one.
func (n *node) items() []*node {
	switch {
	case n == nil:
		return nil
	case n.isList():
		return n.children
	}
	return []*node{n}
}

// string returns the value of a text, and "" for any other.
func (n *node) string() string {
	if n == nil {
		return ""
	}
	text, _ := n.value.(string)
	return text
}

// put sets a key of a table. A key that is there already keeps its place.
func (n *node) put(key string, child *node) *node {
	child.key, child.parent = key, n
	if i := n.index(key); i >= 0 {
		n.children[i] = child
	} else {
		n.children = append(n.children, child)
	}
	return child
}

// ensure returns a key's value, after giving it this default if it has none.
func (n *node) ensure(key string, value any) *node {
	if child := n.get(key); child != nil || !n.isTable() {
		return child
	}
	return n.put(key, &node{value: value, origin: n.origin, offset: n.offset})
}

func (n *node) remove(key string) {
	if n.isTable() {
		n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child.key == key })
	}
}

func (n *node) clone() *node {
	c := *n
	c.copied = true
	c.children = make([]*node, len(n.children))
	for i, child := range n.children {
		c.children[i] = child.clone()
		c.children[i].parent = &c
	}
	return &c
}

// search returns the first node at or below n that passes the test.
func (n *node) search(test func(*node) bool) *node {
	if test(n) {
		return n
	}
	for _, child := range n.children {
		if found := child.search(test); found != nil {
			return found
		}
	}
	return nil
}

// layer returns the highest layer of the origins that have a part in a value.
func (n *node) layer() int {
	layer := n.origin.layer
	for _, child := range n.children {
		layer = max(layer, child.layer())
	}
	return layer
}

// nearest follows a dotted path as far as it leads. A key may itself hold dots.
func (n *node) nearest(path string) *node {
	for _, child := range n.children {
		if rest, ok := strings.CutPrefix(path+".", child.key+"."); ok && n.isTable() {
			return child.nearest(strings.TrimSuffix(rest, "."))
		}
	}
	return n
}

// labels returns what a path may call a table in a list: its name or its method, and its number.
func (n *node) labels() []string {
	number := strconv.Itoa(slices.Index(n.parent.children, n) + 1)
	return slices.DeleteFunc([]string{n.get("name").string(), n.get("method").string(), number},
		func(label string) bool { return label == "" })
}

// path returns the node's dotted key, as an override would give it.
func (n *node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.isList() && n.isTable():
		return n.parent.path() + "." + encodeKey(n.labels()[0])
	case n.parent.isList():
		return n.parent.path()
	}
	return strings.TrimPrefix(n.parent.path()+"."+encodeKey(n.key), ".")
}

// where returns "file:line", or the override that set the node.
func (n *node) where() string {
	if n.origin.text == nil || n.parent == nil {
		return n.origin.name
	}
	return fmt.Sprintf("%s:%d", n.origin.name, 1+bytes.Count(n.origin.text[:n.offset], []byte("\n")))
}
