package experiments

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gopinn/gopinn/pde"
)

// override applies one "dotted.key=value". The value is TOML or, failing that, a text as it stands.
func override(root *node, set string, layer int) error {
	o := &origin{name: "--set " + set, layer: layer}
	path, text, found := strings.Cut(set, "=")
	keys := strings.Split(strings.TrimSpace(path), ".")
	if !found || slices.Contains(keys, "") || len(keys) > maxDepth || !utf8.ValidString(set) {
		return pde.Invalid("%s: write KEY=VALUE, such as constants.lambda=0.64", o.name)
	}
	value := &node{value: strings.TrimSpace(text), origin: o}
	if parsed, err := decode([]byte("value = "+text), o); err == nil && len(parsed.children) == 1 {
		value = parsed.children[0]
	}
	o.text = nil
	if len(keys) > 2 && keys[0] == "stages" && keys[1] == automaticStage && root.get("stages") == nil {
		keys = keys[2:] // The one stage of a file that has none is the top of the file.
	}
	if err := place(root, root, keys, value); err != nil {
		return pde.Invalid("%s: %v", o.name, err)
	}
	return nil
}

// place follows keys from n, and puts the value where they lead.
func place(root, n *node, keys []string, value *node) error {
	key := keys[0]
	switch {
	case n == root && key == "extends":
		return pde.Invalid("extends can be given only in a file")
	case n.isList():
		return placeInList(root, n, keys, value)
	case !n.isTable():
		return pde.Invalid("%s is not a table, so it has no key %s; set it as a whole", n.path(), key)
	}
	child := n.get(key)
	if child == nil && n.parent == root && isDeclaration(n.key, key) && (len(keys) > 1 || !value.isTable()) {
		return pde.Invalid("the experiment has no %s in [%s]%s", key, n.key, choices(key, n.keys()))
	}
	if len(keys) == 1 {
		assign(n, key, value)
		return nil
	}
	if child == nil {
		child = &node{value: isTable{}, origin: value.origin}
		if key == "optimizer" && root.get(key) != nil { // A stage's optimizer replaces the top's, so begin with that.
			child = root.get(key).clone()
		}
		if key == "stages" {
			return pde.Invalid("the experiment has no [[stages]]; set the key at the top, as in optimizer.steps=50")
		}
		n.put(key, child)
	}
	return place(root, child, keys[1:], value)
}

// isDeclaration reports whether a key brings a name into being. An override may not add one: it would be a typo.
func isDeclaration(section, key string) bool {
	if section == "domain" {
		return !slices.Contains(domainKeys(), key)
	}
	return slices.Contains([]string{"shapes", "constants", "unknowns", "define", "tables", "equations", "conditions", "data"}, section)
}

// placeInList picks a table of a list by its name, its method or its number.
func placeInList(root, list *node, keys []string, value *node) error {
	var names []string
	var picked []*node
	for _, item := range list.children {
		if !item.isTable() {
			return pde.Invalid("%s is a list; set it as a whole, as in [1, 2]", list.path())
		}
		names = append(names, item.labels()[0])
		if slices.Contains(item.labels(), keys[0]) {
			picked = append(picked, item)
		}
	}
	switch {
	case len(picked) == 0 && len(names) == 1 && list.key == "optimizer":
		return place(root, list.children[0], keys, value)
	case len(picked) == 0:
		return pde.Invalid("%s has none called %s%s", list.path(), keys[0], choices(keys[0], names))
	case len(picked) > 1:
		return pde.Invalid("%s has more than one %s; give its number, counting from 1", list.path(), keys[0])
	case len(keys) == 1:
		return pde.Invalid("name a key of %s too", picked[0].path())
	}
	return place(root, picked[0], keys[1:], value)
}
