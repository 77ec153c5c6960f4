package run

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
)

// key identifies what a stage is computed from: its settings, and the key of its source. The backend is no part of it.
func key(settings map[string]string, source string) string {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text = fmt.Appendf(text, "%q=%q\n", name, settings[name])
	}
	return rundir.Digest(append(text, source...))
}

// sourceKey identifies the model that a stage starts from, and is empty if it starts from none.
func (r *runner) sourceKey(s *experiments.Stage) string {
	if s.FromRun != "" {
		return r.imports[s.Name].checksum
	}
	if source := findStage(r.experiment, s.From); source != nil {
		return key(source.Settings, r.sourceKey(source))
	}
	return ""
}

func findStage(e *experiments.Experiment, name string) *experiments.Stage {
	if i := slices.IndexFunc(e.Stages, func(s experiments.Stage) bool { return s.Name == name }); i >= 0 {
		return &e.Stages[i]
	}
	return nil
}

// compare returns the stages of a checkpoint that the experiment would compute in the same way, and what has changed
// for the others. A stage that has not taken a step may change freely.
func (r *runner) compare(old *rundir.Checkpoint) (kept map[string]*rundir.Stage, changes []string) {
	kept = map[string]*rundir.Stage{}
	shown := map[string]bool{} // A change at the top of the file is one in every stage, and is shown for the first.
	for _, record := range old.Stages {
		switch s := findStage(r.experiment, record.Name); {
		case s != nil && maps.Equal(record.Settings, s.Settings) && record.Source == r.sourceKey(s):
			kept[s.Name] = record
		case !record.Finished() && record.State.Step == 0:
		case s == nil:
			changes = append(changes, fmt.Sprintf("stage %s is no longer in the experiment", record.Name))
		case !maps.Equal(record.Settings, s.Settings):
			for _, line := range differences(record.Settings, s.Settings) {
				if !shown[line] {
					shown[line], changes = true, append(changes, fmt.Sprintf("%s (stage %s)", line, s.Name))
				}
			}
		case s.FromRun != "":
			changes = append(changes, fmt.Sprintf("the model in %s is not the one that stage %s started from", s.FromRun, s.Name))
		case len(changes) == 0: // Otherwise it is its source that has changed, and that has been said.
			changes = append(changes, fmt.Sprintf("stage %s started from another model", s.Name))
		}
	}
	return kept, changes
}

func differences(was, now map[string]string) (lines []string) {
	show := func(settings map[string]string, name string) string {
		if value, ok := settings[name]; ok {
			return value
		}
		return "not set"
	}
	all := map[string]string{}
	maps.Copy(all, was)
	maps.Copy(all, now)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if a, b := show(was, name), show(now, name); a != b {
			lines = append(lines, fmt.Sprintf("%s: was %s, is now %s", name, a, b))
		}
	}
	return lines
}
