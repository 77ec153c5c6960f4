package experiments

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/optim"
)

// tree parses the source and lays it over what it extends. The chain holds the files that extend it in turn.
func (s source) tree(chain ...string) (*node, error) {
	root, err := decode(s.text, &origin{name: s.name, dir: s.dir, layer: -len(chain)})
	extends := root.get("extends")
	if err != nil || extends == nil {
		return root, err
	}
	var r reader
	name := r.text(extends)
	base, err := find(name, s.dir)
	r.check(extends, err)
	chain = append(chain, s.name)
	if slices.Contains(chain, base.name) {
		r.fail(extends, "the files extend each other in a circle: %s, %s; remove one extends", strings.Join(chain, ", "), base.name)
	}
	if len(chain) > maxExtends {
		r.fail(extends, "the chain of files is circular, or longer than the limit of %d", maxExtends)
	}
	if r.err != nil {
		return nil, r.err
	}
	under, err := base.tree(chain...)
	if err != nil {
		return nil, err
	}
	root.remove("extends")
	supersede(under, root)
	overlay(under, root)
	under.origin = root.origin
	return under, nil
}

// supersede lets a file declare a name anew, as when a constant of the file that it extends becomes an unknown.
func supersede(under, over *node) {
	declaring := []string{"shapes", "domain", "constants", "unknowns", "define", "tables"}
	for _, section := range declaring {
		for _, name := range over.get(section).keys() {
			for _, other := range declaring {
				if other != section && over.get(other, name) == nil && !slices.Contains(domainKeys(), name) {
					under.get(other).remove(name)
				}
			}
		}
	}
}

// overlay lays one table over another, key by key.
func overlay(under, over *node) {
	for _, child := range over.children {
		old := under.get(child.key)
		// One method's settings mean nothing to another.
		otherMethod := child.get("method") != nil && child.get("method").string() != cmp.Or(old.get("method").string(), optim.LM)
		if old.isTable() && child.isTable() && (child.key != "optimizer" || !otherMethod) {
			overlay(old, child)
		} else {
			assign(under, child.key, child)
		}
	}
}

// assign sets a key, except that false takes away a key that is not a flag. A key that is not there, and is none of
// the file format's own, is set all the same, so that it is refused as the typo that it is.
func assign(table *node, key string, value *node) {
	isFlag := slices.Contains([]string{"resample", "keep_teacher", "train_scales"}, key)
	isKnown := table.get(key) != nil || slices.Contains(slices.Concat(topKeys(), stageKeys(), modelKeys(), domainKeys()), key)
	if value.value == false && isKnown && !isFlag {
		table.remove(key)
		return
	}
	table.put(key, value)
}
