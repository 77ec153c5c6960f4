package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// separators are tried in this order. A space stands for any run of white space.
var separators = []rune{',', ';', '\t', ' '}

// header is a line read as the names of the columns.
type header struct {
	line      int
	commented bool
	separator rune
	cells     []string // Without their units.
	units     []string
	named     int      // How many of the cells are names that were asked for.
	columns   []column // Those to read.
}

type column struct {
	name  string
	index int
}

// findHeader takes, of the lines above the first row of numbers, the one that holds most of the names.
// It leaves source at the line after it.
func findHeader(source *lines, want Columns) (header, error) {
	names := slices.Concat(want.Required, want.Optional, want.Reserved)
	var best header
	var seen []string
	for size := 0; len(seen) < MaxPreamble && size < MaxLine; {
		line, err := source.next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return best, err
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return best, errors.New("this is not a text table; save it as CSV, with a header line and one point a row")
		}
		seen, size = append(seen, string(line)), size+len(line)
		if best.named >= max(1, len(want.Required)) && !isComment(line) && best.begins(string(line), names) {
			break
		}
		for _, separator := range separators {
			if h := readHeader(string(line), len(seen), separator, names, want.Symbols); h.better(best) {
				best = h
			}
		}
	}
	if best.named == 0 && want.InOrder {
		return inOrder(source, seen, want)
	}
	if best.named == 0 {
		return best, noHeader(seen, slices.Concat(want.Required, want.Optional))
	}
	for i, line := range seen[:best.line-1] {
		if cells := filled(split(line, best.separator)); len(cells) == len(filled(best.cells)) && allNumbers(cells) {
			return best, atLine(i+1, "a row of numbers stands above the header on line %d; "+
				"move the header to the top, or begin this line with #", best.line)
		}
	}
	source.again, source.spaced = seen[best.line:], best.separator == ' '
	err := best.match(want, names)
	if len(source.again) > 0 && best.takeUnits(source.again[0]) {
		source.again[0] = ""
	}
	return best, err
}

func readHeader(line string, number int, separator rune, names, symbols []string) header {
	h := header{line: number, separator: separator, commented: isComment([]byte(line))}
	if h.commented {
		line = strings.TrimLeft(line, "#% \t")
	}
	h.part(splitHeader(line, separator), names, symbols)
	for _, name := range names {
		if len(h.find(name, strings.EqualFold)) > 0 {
			h.named++
		}
	}
	return h
}

// better prefers more names, then a later line, unless that is a comment below a header of the usual kind.
func (h header) better(than header) bool {
	if h.named != than.named {
		return h.named > than.named
	}
	return h.line > than.line && (!h.commented || than.commented)
}

// begins reports whether line is the header's first row, and if so settles the separator: a header that is a
// comment is free text, and NumPy writes "# x y" above "1,2" as readily as "# x,y" above "1 2".
func (h *header) begins(line string, names []string) bool {
	if h.commented && len(filled(split(line, h.separator))) != len(filled(h.cells)) {
		for _, separator := range separators {
			cells := split(line, separator)
			if width := len(filled(h.cells)); len(filled(cells)) <= width && width <= len(cells) && allNumbers(slices.DeleteFunc(cells, isGap)) {
				h.separator = separator
				return true
			}
		}
	}
	cells := split(line, h.separator)
	for _, name := range names {
		for _, i := range h.find(name, strings.EqualFold) {
			if i < len(cells) && isNumber(cells[i]) {
				return true
			}
		}
	}
	return false
}

// split returns a line's cells, or none if its quotes do not fit that separator.
func split(line string, separator rune) []string {
	if separator == ' ' {
		line = string(evenSpaces([]byte(line)))
	}
	cells, err := newRecords(strings.NewReader(line), separator).Read()
	if err != nil {
		return nil
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func allNumbers(cells []string) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return !isNumber(cell) })
}

func (h header) find(name string, same func(a, b string) bool) []int {
	name = PlainName(name)
	var found []int
	for i, cell := range h.cells {
		if same(cell, name) {
			found = append(found, i)
		}
	}
	return found
}

// match gives each name its column: in the exact case first, then in any case among the columns that are left.
func (h *header) match(want Columns, names []string) error {
	exactly := func(cell, name string) bool { return cell == name }
	loosely := func(cell, name string) bool { return strings.EqualFold(cell, name) && !slices.Contains(names, cell) }
	for _, name := range slices.Concat(want.Required, want.Optional) {
		found := h.find(name, exactly)
		if len(found) == 0 {
			found = h.find(name, loosely)
		}
		switch {
		case len(found) > 1:
			return atLine(h.line, "columns %d and %d are both called %s; rename or remove one", found[0]+1, found[1]+1, name)
		case len(found) == 1:
			if i := slices.IndexFunc(h.columns, func(c column) bool { return c.index == found[0] }); i >= 0 {
				return atLine(h.line, "column %q could be %s or %s; give it the exact name",
					h.cells[found[0]], h.columns[i].name, name)
			}
			h.columns = append(h.columns, column{name, found[0]})
		case slices.Contains(want.Required, name):
			return atLine(h.line, "no column is called %s: the header has %.200q; rename the column that holds it",
				name, strings.Join(filled(h.cells), ", "))
		}
	}
	return nil
}

// fits refuses a row whose cells cannot be put under the header's names with certainty.
func (h header) fits(cells []string, line int) error {
	if width := len(filled(h.cells)); len(cells) < width {
		return atLine(line, "the row is short: it has %d of the header's %d cells; "+
			"complete it, remove it, or begin it with # if it is a comment", len(cells), width)
	}
	if n := len(filled(cells)); n > len(h.cells) {
		return atLine(line, "the row has %d cells and the header %d; name every column, "+
			"and if the numbers have decimal commas, separate the cells by semicolons", n, len(h.cells))
	}
	return nil
}

func noHeader(seen, names []string) error {
	if len(filled(seen)) == 0 {
		return errors.New("the file is empty; it needs a header line and one point a row")
	}
	return fmt.Errorf("no header line names the columns; put one above the numbers, in the order of the columns, "+
		"such as %q", strings.Join(names, ","))
}
