package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/pde"
)

// The limits on a file.
const (
	MaxBytes    = 1 << 30 // The whole file.
	MaxLine     = 1 << 20 // One line, in bytes.
	MaxGap      = 4 << 20 // From the end of one row to the end of the next, in bytes. A comment counts as one.
	MaxPreamble = 1000    // The lines up to the first row of numbers.
)

// Columns names the columns to read. Any other column is passed over, whatever it holds.
type Columns struct {
	Required []string
	Optional []string
	// Reserved columns are not read. Naming a field T here keeps its column from being taken for the time t.
	Reserved []string
	// InOrder lets a file have no header. Its columns are then the required ones, and any optional ones after them.
	InOrder bool
	// Symbols are names that the problem gives a meaning, so that what is divided by one is not in that unit.
	Symbols []string
	// Gaps lets a cell be empty, NaN, NA or #N/A. It is then read as NaN.
	Gaps bool
}

// Table holds the rows of a file.
type Table struct {
	Values map[string][]float64 // By the name that was asked for. An optional column that the file lacks is absent.
	Units  map[string]string    // Those that the header gives. The values are not converted.
	Lines  []int                // The line of the file on which each row begins.
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.Lines) }

// Select returns the named columns, in that order.
func (t *Table) Select(names ...string) [][]float64 {
	columns := make([][]float64, len(names))
	for i, name := range names {
		columns[i] = t.Values[name]
	}
	return columns
}

// reader follows a table from its header to its end.
type reader struct {
	header  header
	source  *lines
	records *csv.Reader
	numbers numbers
}

// Open opens a file for Read, and refuses at once a folder or a file that is too large.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, pde.Invalid("%s: there is no such file", path)
	case err != nil:
		return nil, pde.Invalid("%v", err)
	case info.IsDir():
		return nil, pde.Invalid("%s is a folder; name a file", path)
	case info.Size() > MaxBytes:
		return nil, pde.Invalid("%s: %v", path, errTooLarge)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, pde.Invalid("%v", err)
	}
	return file, nil
}

// Read reads a table. Every fault in the text is a [pde.InputError] that calls the file by name.
func Read(name string, text io.Reader, columns Columns) (*Table, error) {
	t, err := read(text, columns)
	if e, ok := errors.AsType[*lineError](err); ok {
		return nil, pde.Invalid("%s, line %d: %v", name, e.line, err)
	} else if err != nil {
		return nil, pde.Invalid("%s: %v", name, err)
	}
	return t, nil
}

func read(text io.Reader, columns Columns) (*Table, error) {
	source := newLines(text)
	header, err := findHeader(source, columns)
	if err != nil {
		return nil, err
	}
	r := &reader{header: header, source: source, records: newRecords(source, header.separator), numbers: numbers{usual: '.', gaps: columns.Gaps}}
	if r.records.ReuseRecord = true; header.separator == ';' {
		r.numbers.usual = ','
	}
	t, values := &Table{Values: map[string][]float64{}, Units: map[string]string{}}, make([][]float64, len(header.columns))
	for {
		cells, line, err := r.nextRow()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		for i, c := range header.columns {
			v, err := r.numbers.parse(cells[c.index], line)
			if err != nil {
				return nil, atLine(line, "column %s %v", c.name, err)
			}
			values[i] = append(values[i], v)
		}
		if t.Lines = append(t.Lines, line); t.Len()%(1<<16) == 0 {
			// The columns are copied as they grow, and again by whatever uses them.
			if err := memory.Check(3 * 8 * t.Len() * (len(values) + 1)); err != nil {
				return nil, atLine(line, "a table of so many rows %v; thin it or split it", err)
			}
		}
	}
	if t.Len() == 0 {
		return nil, atLine(header.line, "no rows of numbers follow the header")
	}
	for i, c := range header.columns {
		if t.Values[c.name] = values[i]; c.index < len(header.units) && header.units[c.index] != "" {
			t.Units[c.name] = header.units[c.index]
		}
	}
	return t, r.numbers.settled()
}

// nextRow returns the next row that is not empty, or io.EOF.
func (r *reader) nextRow() (cells []string, line int, err error) {
	for len(filled(cells)) == 0 {
		r.source.gap = 0
		cells, err = r.records.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, 0, atLine(r.header.line+parse.StartLine,
				`a quotation mark is out of place; put the whole cell in quotes, and write "" for a quote inside it`)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	line, _ = r.records.FieldPos(0)
	line += r.header.line
	return cells, line, r.header.fits(cells, line)
}

// filled returns a row without its empty last cells.
func filled(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// lineError is a fault on one line.
type lineError struct {
	line int
	text string
}

func (e *lineError) Error() string { return e.text }

func atLine(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}
