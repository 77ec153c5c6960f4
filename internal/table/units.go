package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/gopinn/gopinn/internal/units"
)

var (
	// bracket matches the likes of " (m)", "[m/s]" and " (W/(m K))" after a name.
	bracket = regexp.MustCompile(` *(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])`)
	// slash matches "T / °C", "t/s" and "x in mm".
	slash = regexp.MustCompile(`^([^/]*?)( +/ *|/| in )([^ ].*)$`)
	// numeric matches the start of a number, whatever follows it.
	numeric = regexp.MustCompile(`^[-+−]?[.,]?\d`)
)

// PlainName returns a column's name without its unit.
func PlainName(name string) string { return strings.TrimSpace(bracket.ReplaceAllString(name, "")) }

// decoded reads a line that is not UTF-8 as Windows saves ° and µ.
func decoded(line string) string {
	if !utf8.ValidString(line) {
		line, _ = charmap.Windows1252.NewDecoder().String(line) // Every byte has a meaning.
	}
	return line
}

// splitHeader is split for a header, in which a unit is part of its name's cell whatever it holds.
func splitHeader(line string, separator rune) []string {
	const space, mark = "\uE000", "\uE001" // For private use, so in no header.
	hide := strings.NewReplacer(" ", space, string(separator), mark)
	line = bracket.ReplaceAllStringFunc(decoded(line), hide.Replace)
	if separator == ' ' {
		line = strings.ReplaceAll(line, " / ", space+"/"+space)
	}
	cells, show := split(line, separator), strings.NewReplacer(space, " ", mark, string(separator))
	for i := range cells {
		cells[i] = strings.TrimSpace(show.Replace(cells[i]))
	}
	return cells
}

// part reads the cells of a header as names and units. The names are those that are asked for, and the symbols all
// that the problem has.
func (h *header) part(cells, names, symbols []string) {
	asked := make([]string, len(names))
	for i, name := range names {
		asked[i] = PlainName(name)
	}
	place := func(name string) int {
		return slices.IndexFunc(asked, func(a string) bool { return strings.EqualFold(a, name) })
	}
	h.cells, h.units = make([]string, len(cells)), make([]string, len(cells))
	for i, cell := range cells {
		h.cells[i] = PlainName(cell)
	}
	plain := slices.Clone(h.cells)
	for i, cell := range cells {
		if at := place(plain[i]); at >= 0 {
			h.units[i] = inBrackets(cell, asked[:at])
			continue
		}
		m := slash.FindStringSubmatch(cell)
		if m == nil || place(PlainName(m[1])) < 0 || slices.Contains(plain, PlainName(m[1])) {
			continue
		}
		// B/A and x/L may be quotients, and not in amperes and litres.
		if unit := m[3]; !slices.Contains(symbols, unit) && !slices.Contains(names, unit) && !isNumber(unit) && (m[2] == " / " || units.Known(unit)) {
			h.cells[i], h.units[i] = PlainName(m[1]), unit
		}
	}
}

// inBrackets returns the unit in a cell such as "T(x, t) [K] (probe 1)", given the names that could be arguments.
func inBrackets(cell string, arguments []string) (unit string) {
	for _, m := range bracket.FindAllStringSubmatch(cell, 8) {
		text := strings.TrimSpace(m[1] + m[2])
		first, _, _ := strings.Cut(text, ",")
		if (m[0][0] != '(' || !slices.Contains(arguments, first)) && (units.Known(text) || !units.Known(unit)) {
			unit = text
		}
	}
	return unit
}

// takeUnits reports whether a line is a row of units under the header, and if so takes them.
func (h *header) takeUnits(line string) bool {
	if isComment([]byte(line)) {
		line = strings.TrimLeft(line, "#% ")
	}
	cells := split(decoded(line), h.separator)
	if len(cells) < len(filled(h.cells)) || len(filled(cells)) > len(h.cells) {
		return false
	}
	found, known := make([]string, len(h.columns)), 0
	for i, c := range h.columns {
		found[i] = cells[c.index]
		if m := bracket.FindStringSubmatch(found[i]); m != nil && m[0] == found[i] {
			found[i] = m[1] + m[2]
		} else if numeric.MatchString(found[i]) && !strings.HasPrefix(found[i]+"/", "1/") {
			return false
		} else if h.separator == ' ' && !units.Known(found[i]) { // It may be a comment of as many words.
			return false
		}
		if units.Known(found[i]) && !isGap(found[i]) && found[i] != "1" && found[i] != "-" {
			known++
		}
	}
	for i, c := range h.columns {
		if known > 0 && !units.Known(h.units[c.index]) {
			h.units[c.index] = found[i]
		}
	}
	return known > 0 || len(found) > 0 && !slices.ContainsFunc(found, func(unit string) bool { return unit != "-" })
}
