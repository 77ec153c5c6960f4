package experiments

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gopinn/gopinn/pde"
)

// decode parses a TOML document into a tree. The library's decoder gives the values and checks the document, but
// forgets order and lines, so those come from its parser.
func decode(text []byte, o *origin) (*node, error) {
	if len(text) > maxFileBytes {
		return nil, tooLarge(o.name, maxFileBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, pde.Invalid("%s: %v; save it as UTF-8", o.name, err)
	}
	o.text = text
	if err := checkExtent(text); err != nil {
		return nil, pde.Invalid("%s: %v", o.name, err)
	}
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return nil, syntaxError(o, err)
	}
	root := &node{value: isTable{}, origin: o}
	table := root
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		switch e := parser.Expression(); e.Kind {
		case unstable.Table:
			table = descend(root, e.Key())
		case unstable.ArrayTable:
			list := descend(root, e.Key())
			list.value = isList{}
			table = list.add("", e.Child())
		default:
			outline(descend(table, e.Key()), e.Value())
		}
	}
	root.fill(values)
	return root, nil
}

// checkExtent refuses a document with too many or too deeply nested values, before anything costly is done with it.
func checkExtent(text []byte) error {
	count := 0
	var within func(e *unstable.Node, depth int) bool
	within = func(e *unstable.Node, depth int) bool {
		count++
		ok := depth <= maxDepth && count <= maxValues
		for children := e.Children(); ok && children.Next(); {
			if children.Node().Kind == unstable.Key {
				depth++
			}
			ok = within(children.Node(), depth+1)
		}
		return ok
	}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		if !within(parser.Expression(), 0) {
			return fmt.Errorf("it is past the limit of %d keys and values, nested %d deep; "+
				"put measurements in a file of their own", maxValues, maxDepth)
		}
	}
	return nil
}

// descend follows a dotted key, making the tables on its way. In a list of tables it enters the last.
func descend(n *node, keys unstable.Iterator) *node {
	for keys.Next() {
		if n.isList() {
			n = n.children[len(n.children)-1]
		}
		key := string(keys.Node().Data)
		child := n.get(key)
		if child == nil {
			child = n.add(key, keys.Node())
		}
		n = child
	}
	return n
}

func (n *node) add(key string, at *unstable.Node) *node {
	child := &node{value: isTable{}, key: key, parent: n, origin: n.origin, offset: max(n.offset, int(at.Raw.Offset))}
	n.children = append(n.children, child)
	return child
}

// outline gives n the keys or items of a value.
func outline(n *node, value *unstable.Node) {
	for children := value.Children(); children.Next(); {
		if child := children.Node(); value.Kind == unstable.Array {
			outline(n.add("", child), child)
		} else {
			outline(descend(n, child.Key()), child.Value())
		}
	}
}

// fill gives an outline its values.
func (n *node) fill(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range n.children {
			child.fill(value[child.key])
		}
	case []any:
		n.value = isList{}
		for i, child := range n.children {
			child.fill(value[i])
		}
	case string, int64, float64, bool:
		n.value = value
	default: // No key takes a date, but a title may look like one.
		n.value = fmt.Sprint(value)
	}
}

func syntaxError(o *origin, err error) error {
	// The library names a character by its first byte, so that λ becomes U+00CE 'Î'. The mark under the line is right.
	cause := regexp.MustCompile(`:? U\+00[C-F]. '.'`).ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	e, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return pde.Invalid("%s: this is not valid TOML: %s", o.name, cause)
	}
	line, column := e.Position()
	fault := &pde.InputError{Message: "this is not valid TOML: " + cause}
	if lines := strings.Split(string(o.text), "\n"); line >= 1 && line <= len(lines) && column >= 1 {
		fault.Text = lines[line-1]
		fault.Column = 1 + len([]rune(fault.Text[:min(column-1, len(fault.Text))]))
	}
	switch {
	case strings.Contains(cause, "already"):
		fault.Message += "; keep one of the two"
	case strings.ContainsAny(strings.TrimSuffix(fault.Text, "\r"), "\u00a0\r"):
		fault.Message += "; replace the line's non-breaking spaces or carriage returns by plain spaces and line ends"
	default:
		fault.Message += `; write key = value, with a text, an expression or a key such as "λ" in straight quotes`
	}
	return fmt.Errorf("%s:%d: %w", o.name, line, fault)
}
