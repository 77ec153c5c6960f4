package experiments

import (
	"slices"

	"github.com/gopinn/gopinn/pde"
)

// entryOf returns a table's entry for a name. That of a complex name stands for both its parts.
func (l *loader) entryOf(table *node, name string) *node {
	if n := table.get(name); n != nil || l.root.get("complex") == nil {
		return n
	}
	for _, key := range table.keys() {
		if slices.Contains(pde.PartsOf(key), name) {
			return table.get(key)
		}
	}
	return nil
}

// textOf returns the expression that an entry gives a name: its own, or a part of it.
func (l *loader) textOf(p *pde.Problem, n *node, name string) string {
	whole := pde.Named{Name: n.key, Text: l.expression(n)}
	part := slices.Index(pde.PartsOf(n.key), name)
	if part < 0 {
		return whole.Text
	}
	return append(p.Parts(whole), pde.Named{Text: "0"})[part].Text
}
