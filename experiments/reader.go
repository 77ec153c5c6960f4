package experiments

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// reader takes typed values from a tree. It keeps the first fault and goes on with zero values, as it does for a key
// that was left out, so that its callers read like the description of the file.
type reader struct{ err error }

// fail records a fault at a node.
func (r *reader) fail(n *node, format string, args ...any) {
	r.check(n, pde.Invalid(format, args...))
}

// check records an error, if there is one, at a node.
func (r *reader) check(n *node, err error) {
	if err == nil || r.err != nil {
		return
	}
	fault := pde.InputError{Message: err.Error()}
	if input, ok := errors.AsType[*pde.InputError](err); ok {
		fault = *input
	}
	if typed := n.search(func(n *node) bool { return n.value == fault.Text }); typed != nil && fault.Text != "" {
		n = typed
	}
	fault.Key = n.path()
	if isStray(n) {
		fault.Message += fmt.Sprintf(" (to set the experiment's %s, move it above the first [table])", n.key)
	}
	r.err = fmt.Errorf("%s: %w", n.where(), &fault)
}

// isStray reports whether a key looks like a setting that was typed below a [table], and so fell into it.
func isStray(n *node) bool {
	if n.parent == nil || n.origin.text == nil || !slices.Contains(settings(), n.key) {
		return false
	}
	if n.parent.parent != nil && n.parent.parent.key == "stages" {
		return !slices.Contains(stageKeys(), n.key)
	}
	return n.parent.path() == n.parent.key && slices.Contains(sections(), n.parent.key)
}

func (r *reader) expected(n *node, what string) {
	r.fail(n, "expected %s, but found %.80s", what, encodeValue(n))
}

// choices ends a message about a wrong name with the likely one, or else with them all.
func choices(name string, known []string) string {
	if hint := pde.Suggest(name, known); hint != "" || len(known) == 0 {
		return hint
	}
	return "; the choices are " + strings.Join(known, ", ")
}

// entries returns the values of a table whose keys are the user's own names.
func (r *reader) entries(n *node) []*node {
	if n == nil {
		return nil
	}
	if !n.isTable() {
		r.expected(n, "a table of names and values")
		return nil
	}
	return n.children
}

// only refuses anything but a table with none but these keys.
func (r *reader) only(n *node, keys ...string) {
	if n != nil && !n.isTable() {
		r.expected(n, "a table with some of the keys "+strings.Join(keys, ", "))
	}
	for _, entry := range r.entries(n) {
		switch why := pde.Unstated(entry.key); {
		case slices.Contains(keys, entry.key):
		case why != "":
			r.fail(entry, "%s", why)
		default:
			r.fail(entry, "unknown key%s", choices(entry.key, keys))
		}
	}
}

// need returns the value of a key that may not be left out.
func (r *reader) need(n *node, key, example string) *node {
	if n.get(key) == nil {
		r.fail(n, "%s is missing; add it, as in %s", key, example)
	}
	return n.get(key)
}

func (r *reader) text(n *node) string {
	if n != nil && strings.TrimSpace(n.string()) == "" {
		r.expected(n, "a text in quotes")
	}
	return n.string()
}

// texts reads a list of texts, or a single one.
func (r *reader) texts(n *node) []string {
	var texts []string
	for _, item := range n.items() {
		texts = append(texts, r.text(item))
	}
	return texts
}

func (r *reader) choice(n *node, known ...string) string {
	text := r.text(n)
	if n != nil && !slices.Contains(known, text) {
		r.fail(n, "%.80q is unknown%s", text, choices(text, known))
	}
	return text
}

func (r *reader) flag(n *node) bool {
	if n != nil && n.value != true && n.value != false {
		r.expected(n, "true or false")
	}
	return n != nil && n.value == true
}

// number returns a node's value, and NaN if it is not a number.
func (n *node) number() float64 {
	switch value := n.value.(type) {
	case int64:
		return float64(value)
	case float64:
		return value
	}
	return math.NaN()
}

// number reads a number that passes a test.
func (r *reader) number(n *node, what string, passes func(float64) bool) float64 {
	if n == nil {
		return 0
	}
	if !passes(n.number()) {
		r.expected(n, what)
		return 0
	}
	return n.number()
}

func (r *reader) positive(n *node) float64 {
	return r.number(n, "a finite number above 0", isPositive)
}

func isPositive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }

func (r *reader) nonNegative(n *node) float64 {
	return r.number(n, "a finite number, 0 or above", func(v float64) bool { return v >= 0 && v <= math.MaxFloat64 })
}

// count reads a whole number from 1 to a limit. It may be written 1e4.
func (r *reader) count(n *node, limit int) int {
	return int(r.number(n, fmt.Sprintf("a whole number from 1 to the limit of %d", limit),
		func(v float64) bool { return v >= 1 && v <= float64(limit) && v == math.Trunc(v) }))
}

// expression reads an expression, which may be a plain number.
func (r *reader) expression(n *node) string {
	if n == nil || strings.TrimSpace(n.string()) != "" {
		return n.string()
	}
	return formatNumber(r.number(n, "a finite number, or an expression in quotes",
		func(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }))
}

// interval reads [low, high].
func (r *reader) interval(n *node) (low, high string) {
	if !n.isList() || len(n.children) != 2 {
		r.expected(n, `an interval, such as [0, 1] or [0, "2*pi"]`)
		return "", ""
	}
	bound := func(n *node) string {
		if v := n.number(); math.IsInf(v, 0) {
			return map[bool]string{true: "inf", false: "-inf"}[v > 0]
		}
		return r.expression(n)
	}
	return bound(n.children[0]), bound(n.children[1])
}

// checkTable records an error about a table at the first of its keys that the message names.
func (r *reader) checkTable(table *node, err error) {
	if err == nil {
		return
	}
	for _, word := range strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" .,:", r) }) {
		if n := table.get(word); n != nil {
			r.check(n, err)
		}
	}
	r.check(table, err)
}
