package sweep

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/rundir"
)

// writeTable brings sweep.csv up to date, and writes the ledger with it. If the user has edited the table, it keeps a
// copy of theirs, and returns its path.
func (l *ledger) writeTable(dir string, s *Result) (kept string, err error) {
	path := filepath.Join(dir, tableFile)
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var text bytes.Buffer
	table := s.table()
	l.Columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Columns, table[0]))))
	_ = csv.NewWriter(&text).WriteAll(l.withAddedColumns(table, old)) // A buffer takes everything.
	if was, now := rundir.Digest(old), rundir.Digest(text.Bytes()); was != now {
		if len(old) > 0 && !slices.Contains(l.Tables, was) {
			if kept, err = rundir.KeepCopy(path, old); err != nil {
				return "", err
			}
		}
		l.Tables = []string{was, now}
	}
	if err := l.write(dir); err != nil {
		return kept, err
	}
	return kept, rundir.WriteFile(path, text.Bytes())
}

// withAddedColumns appends to a table the columns that a user has added to the old one, matching rows by their folder.
func (l *ledger) withAddedColumns(table [][]string, old []byte) [][]string {
	reader := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(old, []byte("\ufeff"))))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 || !slices.Contains(rows[0], folderColumn) {
		return table
	}
	byFolder := map[string][]string{} // The header too, under the column's name.
	for _, row := range rows {
		row = append(row, make([]string, len(rows[0]))...)
		byFolder[row[slices.Index(rows[0], folderColumn)]] = row
	}
	own, folder := slices.Clone(table[0]), slices.Index(table[0], folderColumn)
	for j, name := range rows[0] {
		// A key, an unknown or an output of an earlier command is gopinn's too.
		if slices.Contains(own, name) || slices.Contains(l.Columns, name) || slices.Contains(rows[0], name+errorSuffix) ||
			strings.HasSuffix(name, errorSuffix) && slices.Contains(rows[0], strings.TrimSuffix(name, errorSuffix)) ||
			slices.ContainsFunc(l.Entries, func(e entry) bool { return e.Values[name] != "" }) {
			continue
		}
		for i, row := range table {
			cell := ""
			if from := byFolder[row[folder]]; from != nil {
				cell = from[j]
			}
			table[i] = append(row, cell)
		}
	}
	return table
}

const (
	folderColumn = "folder"
	errorSuffix  = "_standard_error"
)

// table returns the rows of sweep.csv. A cell is empty where its number is not known.
func (s *Result) table() [][]string {
	before := slices.Concat(s.Keys, []string{"status", "exit_status", "converged", "estimated_error", "rel_l2", "l1", "nrmse"})
	after := []string{"seconds", folderColumn, "message"}
	unknowns, header := s.Unknowns(), before
	for _, name := range unknowns {
		if slices.Contains(header, name) || slices.Contains(after, name) {
			name = "unknown " + name
		}
		header = append(header, name, name+errorSuffix)
	}
	outputs := s.Outputs()
	for _, name := range outputs {
		if taken := slices.Concat(header, after); slices.Contains(taken, name) || slices.Contains(taken, name+experiments.ErrorSuffix) {
			name = "output " + name
		}
		header = append(header, name, name+experiments.ErrorSuffix)
	}
	rows := [][]string{append(header, after...)}
	for _, m := range s.Members {
		rows = append(rows, m.cells(unknowns, outputs))
	}
	for _, row := range rows {
		for i := range row {
			row[i] = spreadsheetText(row[i])
		}
	}
	return rows
}

func (m Member) cells(unknowns, outputs []string) []string {
	number := func(v float64) string {
		if math.IsNaN(v) {
			return ""
		}
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+"))
	}
	var exit, converged, estimate, relL2, l1, nrmse, seconds string
	found := make([]string, 2*len(unknowns)+2*len(outputs))
	if m.Ended {
		exit, converged = strconv.Itoa(m.ExitStatus), strconv.FormatBool(m.ExitStatus == 0)
	}
	if m.Result != nil {
		seconds = strconv.FormatFloat(m.Result.Seconds, 'f', 2, 64)
	}
	if r := m.Result; m.Status() == run.Finished {
		if estimate = number(r.EstimatedError); r.Score != nil {
			relL2, l1, nrmse = number(r.RelL2), number(r.L1), number(r.NRMSE)
		}
		for i, name := range slices.Concat(unknowns, outputs) {
			pair := []map[string]float64{r.Unknowns, r.StandardErrors}
			if i >= len(unknowns) {
				pair[0], pair[1] = r.Numbers()
			}
			for j, values := range pair {
				if v, ok := values[name]; ok {
					found[2*i+j] = number(v)
				}
			}
		}
	}
	return slices.Concat(m.Values, []string{string(m.Status()), exit, converged, estimate, relL2, l1, nrmse}, found,
		[]string{seconds, m.Folder, strings.ReplaceAll(m.Error, "\n", " | ")})
}

// spreadsheetText puts an apostrophe before a text that a spreadsheet would take for a formula. A number stays as it is.
func spreadsheetText(cell string) string {
	if v, err := strconv.ParseFloat(cell, 64); strings.IndexAny(cell, "=+-@\t\r") != 0 || err == nil && !math.IsNaN(v) && !math.IsInf(v, 0) {
		return cell
	}
	return "'" + cell
}
