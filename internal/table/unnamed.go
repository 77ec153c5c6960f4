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
			if i > 0 && !isComment([]byte(seen[i-1])) && strings.IndexAny(strings.TrimSpace(seen[i-1]), "+-.0123456789") == 0 {
				return h, atLine(i, "%.40q is neither a row of numbers nor a title; correct it, or begin it with #", seen[i-1])
			}
			source.again, source.spaced = seen[i:], separator == ' '
			return h, h.match(want, names)
		}
	}
	return header{}, noHeader(seen, names)
}
