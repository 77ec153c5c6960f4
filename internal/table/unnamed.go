package table

import (
	"slices"
	"strings"
)

// inOrder names the columns of a file that has no header by their places. Lines above the first row of numbers are titles.
func inOrder(source *lines, seen []string, want Columns) (header, error) {
	names := slices.Concat(want.Required, want.Optional)
	for i, line := range seen {
		for _, separator := range separators {
			cells := filled(split(line, separator))
			if len(cells) < len(want.Required) || !allNumbers(cells) {
				continue
			}
			if len(cells) > len(names) {
				return header{}, noHeader(seen, names)
			}
			h := header{line: i, separator: separator, cells: names[:len(cells)]}
			if i > 0 && flawedRow(seen[i-1], separator) {
				return h, atLine(i, "%.40q is neither a row of numbers nor a title; correct it, or begin it with #", seen[i-1])
			}
			source.again, source.spaced = seen[i:], separator == ' '
			return h, h.match(want, names)
		}
	}
	return header{}, noHeader(seen, names)
}

// flawedRow tells a row with a bad cell from a title, which may end in a number, as "NACA 0012" does.
func flawedRow(line string, separator rune) bool {
	cells := split(line, separator)
	if separator == ' ' {
		cells = cells[:min(len(cells), 1)]
	}
	return !strings.HasPrefix(line, "# ") && slices.ContainsFunc(cells, isNumber)
}
