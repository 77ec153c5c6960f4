package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
)

// The files of a sweep's directory, beside its manifest, its report and its members' run directories.
const (
	tableFile   = "sweep.csv"
	slurmFolder = "slurm"

	recordLock = ".gopinn-records.lock" // Held for a moment by any process that changes the manifest.
)

// ledger is a sweep's manifest.
type ledger struct {
	Format int      `json:"format"`
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Keys   []string `json:"keys"`
	// Rows are the members of the sweep as it was last asked for, as indices of Entries.
	Rows []int `json:"rows"`
	// Entries only grows, so that when values are added a member keeps its folder and its index in a job array.
	Entries []entry `json:"members"`
	// Tables are the checksums of sweep.csv before and after its last change, between which a kill may have come.
	// A table with any other has been edited.
	Tables []string `json:"table_sha256,omitempty"`
	// Columns are all that gopinn has ever given that table.
	Columns []string `json:"columns,omitempty"`
}

type entry struct {
	Folder string            `json:"folder"`
	Values map[string]string `json:"values"`
	Exit   *int              `json:"exit_status"` // Nil until the member has ended.
	Error  string            `json:"error,omitempty"`
}

// end records how a member's run ended.
func (e *entry) end(err error) {
	status := run.ExitStatus(err)
	if e.Exit, e.Error = &status, ""; err != nil {
		e.Error = err.Error()
	}
}

// place returns the index of the member with these values of the Keys, which it adds if it is new.
func (l *ledger) place(values []string) int {
	named := map[string]string{}
	for i, key := range l.Keys {
		named[key] = values[i]
	}
	if i := slices.IndexFunc(l.Entries, func(e entry) bool { return maps.Equal(e.Values, named) }); i >= 0 {
		return i
	}
	l.Entries = append(l.Entries, entry{Folder: memberFolder(len(l.Entries), l.Keys, values), Values: named})
	return len(l.Entries) - 1
}

func readLedger(dir string) (*ledger, error) {
	path := filepath.Join(dir, rundir.SweepFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, pde.Invalid("%s is not a sweep's directory: it holds no %s", dir, rundir.SweepFile)
	} else if err != nil {
		return nil, err
	}
	l := &ledger{}
	err = json.Unmarshal(text, l)
	if err := rundir.CheckFormat(path, l.Format); err != nil {
		return nil, err
	}
	if err != nil || slices.ContainsFunc(l.Rows, func(i int) bool { return i < 0 || i >= len(l.Entries) }) ||
		slices.ContainsFunc(l.Entries, func(e entry) bool { return !filepath.IsLocal(e.Folder) }) {
		return nil, fmt.Errorf("%s is damaged: write {} in its place and run the sweep again, which keeps its members' runs", path)
	}
	return l, nil
}

func (l *ledger) write(dir string) error {
	l.Format = rundir.Format
	text, err := rundir.EncodeJSON(l)
	if err != nil {
		return err
	}
	return rundir.WriteFile(filepath.Join(dir, rundir.SweepFile), text)
}

// claim makes dir a sweep's, unless that would put a file at risk that gopinn did not write, and locks it.
func claim(dir string) (*flock.Flock, error) {
	if rundir.Check(dir) == nil {
		return nil, pde.Invalid("%s holds a run, and a sweep needs a folder of its own: choose another --out", dir)
	}
	for _, name := range []string{tableFile, rundir.ReportFile, slurmFolder} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && !rundir.IsSweep(dir) {
			return nil, pde.Invalid("%s was not written by a sweep, and this one would replace it: move it, or choose another --out",
				filepath.Join(dir, name))
		}
	}
	lock, err := rundir.Hold(dir)
	if err != nil {
		return nil, err
	}
	if !rundir.IsSweep(dir) {
		if err := (&ledger{}).write(dir); err != nil {
			return nil, errors.Join(err, lock.Unlock())
		}
	}
	return lock, nil
}

// record changes a sweep's manifest and writes sweep.csv to match. Tasks on many nodes may call it at once.
func record(dir string, note func(string), change func(*ledger)) (*Result, error) {
	lock := rundir.NewLock(filepath.Join(dir, recordLock))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	defer func() { _ = lock.Unlock() }()
	l, err := readLedger(dir)
	if err != nil {
		return nil, err
	}
	change(l)
	result := l.result(dir)
	kept, err := l.writeTable(dir, result)
	if kept != "" {
		note(fmt.Sprintf("%s may have been edited: that version is kept as %s", tableFile, kept))
	}
	return result, err
}
