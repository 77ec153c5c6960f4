package sweep

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/run"
)

// Result is a sweep as it stands.
type Result struct {
	Dir         string
	Name, Title string
	Keys        []string // What is swept.
	Members     []Member

	Submitted []string // The folders of the members that this call gave to Slurm,
	Job       string   // as the job array of this number.
}

// Member is one combination of a sweep's values.
type Member struct {
	Values []string // One for each of the Keys, as typed.
	Folder string   // Its run directory, inside the sweep's.

	Ended      bool
	ExitStatus int         // What `gopinn run` would have given, once it has Ended.
	Error      string      // Why that is not 0.
	Result     *run.Result // Nil if it has not begun, or could not run.
}

// Open reads a sweep's directory. It takes no lock and writes nothing.
func Open(dir string) (*Result, error) {
	l, err := readLedger(dir)
	if err != nil {
		return nil, err
	}
	return l.result(dir), nil
}

func (l *ledger) result(dir string) *Result {
	s := &Result{Dir: dir, Name: l.Name, Title: l.Title, Keys: l.Keys}
	for _, i := range l.Rows {
		e := l.Entries[i]
		m := Member{Folder: e.Folder, Ended: e.Exit != nil, Error: e.Error}
		for _, key := range l.Keys {
			m.Values = append(m.Values, e.Values[key])
		}
		if m.Ended {
			m.ExitStatus = *e.Exit
		}
		// An answer counts only once the sweep has seen the member end with it: an older one may lie there till then.
		if r, err := run.ReadResult(filepath.Join(dir, e.Folder)); err == nil &&
			(r.Status != run.Finished || m.Ended && m.ExitStatus == run.ExitStatus(r.Err())) {
			m.Result = r
		}
		s.Members = append(s.Members, m)
	}
	return s
}

// Status says how far a member has got.
func (m Member) Status() run.Status {
	switch {
	case m.Result != nil && (m.Result.Status == run.Finished || !m.Ended && m.Result.Status != run.Failed):
		return m.Result.Status
	case m.Ended:
		return run.Failed
	}
	return run.Pending
}

// Unfinished returns the number of members that have not ended.
func (s *Result) Unfinished() (n int) {
	for _, m := range s.Members {
		if !m.Ended {
			n++
		}
	}
	return n
}

// Err returns a *Failure if a member has ended with an exit status other than 0, and otherwise nil.
func (s *Result) Err() error {
	const most = 5
	var lines []string
	for _, m := range s.Members {
		if m.ExitStatus != 0 {
			lines = append(lines, fmt.Sprintf("%s (exit %d): %s", m.Folder, m.ExitStatus, strings.ReplaceAll(m.Error, "\n", "\n    ")))
		}
	}
	n := len(lines)
	if n == 0 {
		return nil
	} else if n > most {
		lines = append(lines[:most], "and more, in "+filepath.Join(s.Dir, tableFile))
	}
	return &run.Failure{Message: fmt.Sprintf("%d of %d members did not pass:\n  %s", n, len(s.Members), strings.Join(lines, "\n  "))}
}

// Unknowns returns the names of the members' unknowns, in order.
func (s *Result) Unknowns() []string {
	return s.names(func(r *run.Result) map[string]float64 { return r.Unknowns })
}

// Outputs returns the names of the members' outputs that are numbers, in order, and then those of their modes.
func (s *Result) Outputs() []string {
	outputs := s.names(func(r *run.Result) map[string]float64 { return r.Outputs })
	modes := slices.DeleteFunc(s.names(func(r *run.Result) map[string]float64 {
		values, _ := r.Numbers()
		return values
	}), func(name string) bool { return slices.Contains(outputs, name) })
	slices.SortStableFunc(modes, func(a, b string) int { return len(a) - len(b) })
	return append(outputs, modes...)
}

func (s *Result) names(of func(*run.Result) map[string]float64) []string {
	all := map[string]float64{}
	for _, m := range s.Members {
		if m.Result != nil {
			maps.Copy(all, of(m.Result))
		}
	}
	return slices.Sorted(maps.Keys(all))
}
