package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gopinn/gopinn/pde"
)

//go:embed targets.toml
var targetsFile string

// group is a set of targets that are asked for, and summed up, together.
type group struct {
	Name, Title string
	Default     bool // It runs when nothing is named.
	Seeds       int  // How many, from 0 up. One unless given.
	NeedsData   bool `toml:"needs_data"` // The reference of NAME.toml is NAME.csv in the folder of --data.
	Targets     []target
}

// target is a bound on one number that each of an experiment's runs gives.
type target struct {
	Name    string // Targets with one name, backend and seed share a run.
	File    string // A shipped name, Name unless given. With no Name, a pattern of paths in the repository.
	Set     []string
	Backend string
	Seeds   int // The group's unless given.
	// Data gives, by key of the experiment, a file in the folder of --data. Without it the target is skipped.
	Data map[string]string

	Stage   string   // The last unless given.
	Fields  []string // The error is that of the worst of these, and not of all fields together.
	Unknown string   // The error is this unknown's.
	Measure measure  // The relative error unless given.
	Level   float64  // For the measure "worst field": a constant, such as an ambient temperature, that does not count.

	// Unknowns holds least-squares values and their standard errors. Each makes a target of its own.
	Unknowns map[string][2]float64
	At       []float64 // The point of the measure "bands off".

	// Outputs and Modes hold true values. Each makes a target of its own, whose bound is Within.
	Outputs map[string]float64
	Modes   []float64
	Within  float64
	output  string // Of such a target.

	AtMost    float64 `toml:"at_most"`
	Seconds   float64 // The most that the median run may take on two free cores, its verdict and report included.
	Share     float64 // Of the seeds, how many must meet it. Unless given, the median must.
	MostShare float64 `toml:"most_share"` // How many may, where the bound is an interval that should not be too wide.
	MayFail   bool    `toml:"may_fail"`   // A run that exits 3 meets it too. Otherwise every run must exit 0.

	// FailsWith is a regular expression. If it is given, every run must exit 2 or 3 with a message that it matches.
	FailsWith *regexp.Regexp `toml:"fails_with"`
}

// readGroups returns every group, with a target for each file that a pattern matches under root.
func readGroups(root string) ([]group, error) {
	var file struct{ Groups []group }
	if err := toml.NewDecoder(strings.NewReader(targetsFile)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, fmt.Errorf("targets.toml: %w", err)
	}
	for i, g := range file.Groups {
		var targets []target
		for _, t := range g.Targets {
			if t.Level != 0 && t.Measure != worstField {
				return nil, fmt.Errorf("targets.toml: the level of %s needs measure = %q", cmp.Or(t.Name, t.File), worstField)
			}
			t.Seeds = cmp.Or(t.Seeds, g.Seeds, 1)
			if t.Name != "" {
				t.File = cmp.Or(t.File, t.Name)
				targets = append(targets, t.parts()...)
				continue
			}
			paths, err := fs.Glob(os.DirFS(root), t.File)
			if err != nil {
				return nil, err
			}
			for _, p := range paths {
				t.Name = path.Base(path.Dir(p)) + "/" + strings.TrimSuffix(path.Base(p), ".toml")
				t.File = filepath.Join(root, p)
				targets = append(targets, t.parts()...)
			}
		}
		file.Groups[i].Targets = targets
	}
	return file.Groups, nil
}

// parts returns a target for each output, one for the modes, and one for the fields if they have a bound.
func (t target) parts() (parts []target) {
	const valueWithin, errorWithin = 0.02, 0.05
	for _, t.Unknown = range slices.Sorted(maps.Keys(t.Unknowns)) {
		value, spread := t, t
		value.Measure, value.AtMost, spread.Measure, spread.AtMost = standardErrorsOff, valueWithin, standardErrorMiss, errorWithin
		parts = append(parts, value, spread)
	}
	if parts != nil {
		return parts
	}
	if t.Within == 0 {
		return []target{t}
	}
	if fields := t; t.AtMost > 0 {
		fields.Outputs, fields.Modes = nil, nil
		parts = append(parts, fields)
	}
	if t.AtMost, t.Level = t.Within, 0; t.Measure == worstField {
		t.Measure = relativeError
	}
	if t.Modes != nil {
		parts = append(parts, t)
	}
	t.Modes = nil
	for _, t.output = range slices.Sorted(maps.Keys(t.Outputs)) {
		parts = append(parts, t)
	}
	return parts
}

// dataSets returns the overrides that give the target its Data from a folder, and whether that has all of them.
func (t target) dataSets(folder string) (sets []string, found bool) {
	for _, key := range slices.Sorted(maps.Keys(t.Data)) {
		file := filepath.Join(folder, t.Data[key])
		if _, err := os.Stat(file); folder == "" || err != nil {
			return nil, false
		}
		sets = append(sets, fmt.Sprintf("%s=%q", key, file))
	}
	return sets, true
}

// isCalled says that a word is the target's name or, for one such as "fresh/beam", either half of it.
func (t target) isCalled(word string) bool {
	return word == t.Name || slices.Contains(strings.Split(t.Name, "/"), word)
}

// choose returns the groups that the words name, and of the others only the targets that they name.
// An experiment that is in several groups is taken from the first.
func choose(groups []group, words []string) (chosen []group, err error) {
	var known, halves []string
	for _, g := range groups {
		known = append(known, g.Name)
		whole := slices.Contains(words, g.Name) || len(words) == 0 && g.Default
		earlier, all := slices.Clone(known), g.Targets
		g.Targets = nil
		for _, t := range all {
			named := slices.ContainsFunc(words, t.isCalled) && !slices.Contains(earlier, t.Name)
			if whole || named {
				g.Targets = append(g.Targets, t)
			}
			known = append(known, t.Name)
			halves = append(halves, strings.Split(t.Name, "/")...)
		}
		if whole || g.Targets != nil {
			chosen = append(chosen, g)
		}
	}
	known = append(known, halves...)
	for _, word := range words {
		if !slices.Contains(known, word) {
			return nil, pde.Invalid("bench/verify/targets.toml has no group or experiment %q%s", word, pde.Suggest(word, known))
		}
	}
	return chosen, nil
}
