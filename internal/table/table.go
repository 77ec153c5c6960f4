package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// The limits on a file.
const (
	MaxBytes    = 1 << 30 // The whole file.
	MaxLine     = 1 << 20 // One line, in bytes.
	MaxPreamble = 1000    // The lines up to the first row of numbers.
)

// Columns names the columns to read. Any other column is passed over, whatever it holds.
type Columns struct {
	Required []string
	Optional []string
	// Reserved columns are not read. Naming a field T here keeps its column from being taken for the time t.
	Reserved []string
}

// Table holds some rows of a file.
type Table struct {
	Values map[string][]float64 // By the name that was asked for. An optional column that the file lacks is absent.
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

// Reader reads a table a block of rows at a time. Every fault in the text is a [pde.InputError].
type Reader struct {
	name    string
	header  header
	records *csv.Reader
	numbers numbers
	rows    int
}

// Open opens a file for a Reader, and refuses at once a folder or a file that is too large.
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

// Read reads a whole table. Messages call the file by name.
func Read(name string, text io.Reader, columns Columns) (*Table, error) {
	r, err := NewReader(name, text, columns)
	if err != nil {
		return nil, err
	}
	return r.Next(MaxBytes)
}

// NewReader finds a table's header. Messages call the file by name.
func NewReader(name string, text io.Reader, columns Columns) (*Reader, error) {
	r := &Reader{name: name}
	source := newLines(text)
	var err error
	if r.header, err = findHeader(source, columns); err != nil {
		return nil, r.fault(err)
	}
	r.records = newRecords(source, r.header.separator)
	r.records.ReuseRecord = true
	r.numbers.usual = '.'
	if r.header.separator == ';' {
		r.numbers.usual = ','
	}
	return r, nil
}

// Next returns up to n more rows, and io.EOF when none is left. A table with no rows at all is an error.
func (r *Reader) Next(n int) (*Table, error) {
	values := make([][]float64, len(r.header.columns))
	var lines []int
	for len(lines) < n {
		cells, line, err := r.nextRow()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, r.fault(err)
		}
		for i, c := range r.header.columns {
			v, err := r.numbers.parse(cells[c.index], line)
			if err != nil {
				return nil, r.fault(atLine(line, "column %s %v", c.name, err))
			}
			values[i] = append(values[i], v)
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return nil, io.EOF
	}
	t := &Table{Values: map[string][]float64{}, Lines: lines}
	for i, c := range r.header.columns {
		t.Values[c.name] = values[i]
	}
	return t, nil
}

// nextRow returns the next row that is not empty. At the end it makes the checks that need the whole file.
func (r *Reader) nextRow() (cells []string, line int, err error) {
	for len(filled(cells)) == 0 {
		cells, err = r.records.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, 0, atLine(r.header.line+parse.StartLine,
				`a quotation mark is out of place; put the whole cell in quotes, and write "" for a quote inside it`)
		}
		if err == io.EOF {
			return nil, 0, r.end()
		}
		if err != nil {
			return nil, 0, err
		}
	}
	r.rows++
	line, _ = r.records.FieldPos(0)
	line += r.header.line
	return cells, line, r.header.fits(cells, line)
}

func (r *Reader) end() error {
	if r.rows == 0 {
		return atLine(r.header.line, "no rows of numbers follow the header")
	}
	if err := r.numbers.settled(); err != nil {
		return err
	}
	return io.EOF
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

func (r *Reader) fault(err error) error {
	if e, ok := errors.AsType[*lineError](err); ok {
		return pde.Invalid("%s, line %d: %v", r.name, e.line, err)
	}
	return pde.Invalid("%s: %v", r.name, err)
}
