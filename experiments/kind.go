package experiments

import (
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/windows"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// networkKey returns the first part of the file that asks for a network, if any does. So none of these may be written
// back as a default.
func (l *loader) networkKey() string {
	for _, written := range []string{"[model]", "[[stages]]", "optimizer", "points", "weights", "resample", "precision"} {
		if l.root.get(strings.Trim(written, "[]")) != nil {
			return written
		}
	}
	return ""
}

func (l *loader) choiceOfKind(s *Stage) string {
	switch {
	case s.Kind != stages.Pretrain:
		return ""
	case s.Model.Kind == models.Patched:
		return "patches, as [model] asks"
	case s.Model.Kind != "":
		return "a network, as [model] asks"
	case s.Marches():
		return "patches, window after window, since they suit an evolution in so few coordinates"
	case s.BeginsWithPatches() && s.Problem.Domain.Time() >= 0:
		return "patches over all of the time at once, since the problem " + windows.Unsuited(s.Problem)
	case s.BeginsWithPatches():
		return "patches, since they suit a steady problem in so few coordinates"
	case stages.Unsuited(s.Problem) != "":
		return "a network, since the problem " + stages.Unsuited(s.Problem)
	}
	return "a network, since the file has " + l.networkKey() + `; kind = "patches" under [model] may be faster`
}

func unusedByPatches(s *Stage) string {
	if !s.BeginsWithPatches() {
		return ""
	}
	// A data set is thinned to its points for either kind.
	points := slices.ContainsFunc(s.Problem.Terms, func(t pde.Term) bool { return t.Kind != pde.Data && s.Points[t.Name] > 0 })
	var keys []string
	for _, setting := range []struct {
		key   string
		given bool
	}{
		{"hidden", s.Model.Hidden != nil}, {"activation", s.Model.Activation != ""}, {"init", s.Model.Init != ""},
		{"features", s.Model.Features != nil}, {"optimizer", len(s.Optimizers) > 0}, {"points", points},
		{"weights", len(s.Weights) > 0}, {"resample", s.Resample}, {`precision = "float32"`, s.Float32},
	} {
		if setting.given {
			keys = append(keys, setting.key)
		}
	}
	if keys == nil {
		return ""
	}
	return "patches do not use " + strings.Join(keys, ", ")
}
