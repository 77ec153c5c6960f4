package rundir

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Row is a line of the history.
type Row struct {
	Stage   string
	Step    int
	Seconds float64 // Wall time since the run began, summed over resumes.
	Loss    float64
	RelL2   float64            // NaN without a reference.
	Terms   map[string]float64 // Each term's share of the loss. A term that is not in force is absent.
}

// History is the record of a run's training.
type History struct {
	Terms []string // The loss terms, in the order of the file's columns.
	Rows  []Row
}

func leadingColumns() []string { return []string{"stage", "step", "seconds", "loss", "rel_l2"} }

// ReadHistory returns the whole rows of the history in dir. It passes over any other line, such as one that a kill cut short.
func ReadHistory(dir string) (*History, error) {
	text, err := os.ReadFile(filepath.Join(dir, HistoryFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseHistory(wholeLines(text)), nil
}

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

func parseHistory(text []byte) *History {
	records := csv.NewReader(bytes.NewReader(text))
	h := &History{}
	header, err := records.Read()
	if err != nil || len(header) < len(leadingColumns()) {
		return h
	}
	h.Terms = header[len(leadingColumns()):]
	for {
		cells, err := records.Read()
		if _, malformed := errors.AsType[*csv.ParseError](err); malformed {
			continue
		} else if err != nil {
			return h
		}
		if row, err := parseRow(cells, h.Terms); err == nil {
			h.Rows = append(h.Rows, row)
		}
	}
}

func parseRow(cells, terms []string) (row Row, err error) {
	number := func(cell string) float64 {
		if cell == "" {
			return math.NaN()
		}
		v, fault := strconv.ParseFloat(cell, 64)
		err = errors.Join(err, fault)
		return v
	}
	row = Row{cells[0], int(number(cells[1])), number(cells[2]), number(cells[3]), number(cells[4]), map[string]float64{}}
	for i, cell := range cells[len(leadingColumns()):] {
		if cell != "" {
			row.Terms[terms[i]] = number(cell)
		}
	}
	return row, err
}

func (r Row) cells(terms []string) []string {
	number := func(v float64, given bool) string {
		if !given {
			return ""
		}
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	cells := []string{r.Stage, strconv.Itoa(r.Step), strconv.FormatFloat(r.Seconds, 'f', 4, 64),
		number(r.Loss, true), number(r.RelL2, !math.IsNaN(r.RelL2))}
	for _, term := range terms {
		v, given := r.Terms[term]
		cells = append(cells, number(v, given))
	}
	return cells
}

func (h *History) encode() []byte {
	records := [][]string{append(leadingColumns(), h.Terms...)}
	for _, row := range h.Rows {
		records = append(records, row.cells(h.Terms))
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(records) // A buffer takes everything.
	return text.Bytes()
}

// KeepEditedHistory copies a history that holds more than its rows, which Record would drop. It returns the copy's
// path, or "" if there is no need of one.
func (d *Dir) KeepEditedHistory() (string, error) {
	text, err := os.ReadFile(d.file(HistoryFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if lines := wholeLines(text); len(lines) == 0 || bytes.Equal(lines, parseHistory(lines).encode()) {
		return "", nil
	}
	return KeepCopy(d.file(HistoryFile), text)
}

// Recorder adds rows to a run's history. They are safe on the disk only after Sync.
type Recorder struct {
	dir   *Dir
	terms []string
	file  *os.File
	rows  *csv.Writer
}

// Record cuts the history back to the rows that c has counted, gives it a column for each of terms, and opens it for more.
// It returns how many of those rows it could not find, and lowers c's counts to match.
func (d *Dir) Record(c *Checkpoint, terms []string) (r *Recorder, lost int, err error) {
	h, err := ReadHistory(d.Path)
	if err != nil {
		return nil, 0, err
	}
	found := map[*Stage]int{}
	h.Rows = slices.DeleteFunc(h.Rows, func(row Row) bool {
		s := c.Find(row.Stage)
		if s == nil || found[s] == s.Rows {
			return true
		}
		found[s]++
		return false
	})
	for _, s := range c.Stages {
		lost, s.Rows = lost+s.Rows-found[s], found[s]
	}
	r = &Recorder{dir: d, terms: slices.Clone(terms)}
	return r, lost, r.rewrite(h.Rows)
}

// widen adds a column for each of a row's terms that has none, and reports whether there was one.
func (r *Recorder) widen(row Row) bool {
	before := len(r.terms)
	for _, term := range slices.Sorted(maps.Keys(row.Terms)) {
		if !slices.Contains(r.terms, term) {
			r.terms = append(r.terms, term)
		}
	}
	return len(r.terms) > before
}

// rewrite replaces the file by these rows.
func (r *Recorder) rewrite(rows []Row) (err error) {
	for _, row := range rows {
		r.widen(row)
	}
	if err := r.dir.Write(HistoryFile, (&History{r.terms, rows}).encode()); err != nil {
		return err
	}
	r.Close()
	if r.file, err = os.OpenFile(r.dir.file(HistoryFile), os.O_WRONLY|os.O_APPEND, 0); err != nil {
		return err
	}
	r.rows = csv.NewWriter(r.file)
	return nil
}

// Add adds a row.
func (r *Recorder) Add(row Row) error {
	if !r.widen(row) {
		return cannotWrite(r.dir.file(HistoryFile), r.rows.Write(row.cells(r.terms)))
	}
	if err := r.Sync(); err != nil {
		return err
	}
	h, err := ReadHistory(r.dir.Path)
	if err != nil {
		return err
	}
	return r.rewrite(append(h.Rows, row))
}

// Sync puts every row on the disk. It comes before each checkpoint that counts them.
func (r *Recorder) Sync() error {
	r.rows.Flush()
	err := r.rows.Error()
	if err == nil {
		err = r.file.Sync()
	}
	return cannotWrite(r.dir.file(HistoryFile), err)
}

// Close closes the file. Rows since the last Sync may be lost.
func (r *Recorder) Close() {
	_ = r.file.Close() // It may not be open.
}
