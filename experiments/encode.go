package experiments

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// encode writes a tree as TOML, laid out as a person would and with every table in its own order, which the
// library's encoder does not keep.
func encode(root *node) []byte {
	var text []byte
	entry := func(n *node) { text = fmt.Appendf(text, "%s = %s\n", encodeKey(n.key), encodeValue(n)) }
	section := func(header string, table *node) {
		text = fmt.Appendf(text, "\n%s\n", header)
		for _, child := range table.children {
			entry(child)
		}
	}
	for _, key := range topKeys() {
		switch n := root.get(key); {
		case n == nil || n.isTable() && len(n.children) == 0 && key != "model": // Even an empty one asks for a network.
		case key == "stages":
			for _, stage := range n.items() {
				section("[[stages]]", stage)
			}
		case slices.Contains(sections(), key):
			section("["+key+"]", n)
		default:
			entry(n)
		}
	}
	return text
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func encodeKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return quote(key)
}

func encodeValue(n *node) string {
	var parts []string
	switch value := n.value.(type) {
	case string:
		return quote(value)
	case float64:
		return strings.NewReplacer("+Inf", "inf", "-Inf", "-inf", "NaN", "nan").Replace(formatNumber(value))
	case isList:
		for _, item := range n.children {
			parts = append(parts, encodeValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case isTable:
		for _, child := range n.children {
			parts = append(parts, encodeKey(child.key)+" = "+encodeValue(child))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return fmt.Sprint(n.value)
}

// formatNumber writes the shortest text that reads back as v, and 0 for either zero.
func formatNumber(v float64) string {
	if v == 0 {
		return "0"
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// quote differs from strconv.Quote in that TOML has no \a or \v.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case unicode.IsControl(r):
			quoted = fmt.Appendf(quoted, `\u%04X`, r)
		default:
			quoted = append(quoted, string(r)...)
		}
	}
	return string(append(quoted, '"'))
}
