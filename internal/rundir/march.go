package rundir

import (
	"cmp"

	"github.com/gopinn/gopinn/internal/adapt"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/windows"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
)

// march2 is the part of format 2 for a stage that marches.
type march2 struct {
	Accuracy, Time, Since, Stop                                 float64
	Patches, Next                                               []tensor2
	Values, Trend, Sides, Rising, Peaks, Drift                  []float64
	Profile                                                     [][]float64
	Turned                                                      []int
	Last, Length, Refused, RefusedLength, Lead                  float64
	Levels, Sums, Squares, Errors, Lost                         []float64
	Examined, ExaminedWork, Unmet, Work, Left                   float64
	Pace                                                        pace2
	Worst                                                       measured2
	TwinTruncation, OwnTruncation, Coarseness, Ceiling, Doubted float64
	Windows, Count, Bytes, Stored                               int
	Natural                                                     float64
	Steep                                                       []float64
	Ended, Advice                                               string

	Defeated bool

	Reviewed int
	Spent    float64
	Loosened bool
	Earlier  candidate2
	Measured measured2
	Why      string
}

type pace2 struct{ Length, Age, EarlierLength, EarlierAge float64 }

type measured2 struct {
	Error, Residual, Unmet, Noise, Sensitivity float64
	WorstTerm, WorstPoint                      string
	Ended, Advice, Where, Excess               string
	Settled, Impassable                        bool
	Free, Bounded, Unresolved                  bool
	Wall, Field, Point                         string
	Profile                                    [][]float64
	Unknowns                                   []found2
	Outputs                                    []output2
}

type found2 struct {
	Name                 string
	Value, StandardError float64
	OnBound              bool
	Deviations           []float64
}

func storeMeasured(m estimate.Measurements) measured2 {
	return measured2{
		Error: m.Error, Residual: m.Residual, Unmet: m.Unmet, WorstTerm: m.WorstTerm, WorstPoint: m.WorstPoint, Ended: m.Ended, Advice: m.Advice, Where: m.Where, Excess: m.Excess, Settled: m.Settled, Impassable: m.Impassable, Noise: m.Noise, Profile: m.Profile,
		Sensitivity: m.Mode.Sensitivity, Free: m.Mode.Free, Bounded: m.Mode.Bounded, Wall: m.Mode.Wall, Field: m.Mode.Field, Point: m.Mode.Point,
		Unresolved: m.Mode.Unresolved, Unknowns: each(m.Unknowns, func(u estimate.Unknown) found2 { return found2(u) }),
		Outputs: each(m.Outputs, storeOutput),
	}
}

func loadMeasured(m measured2) estimate.Measurements {
	return estimate.Measurements{
		Error: m.Error, Residual: m.Residual, Unmet: m.Unmet, WorstTerm: m.WorstTerm, WorstPoint: m.WorstPoint, Ended: m.Ended, Advice: m.Advice, Where: m.Where, Excess: m.Excess, Settled: m.Settled, Impassable: m.Impassable, Noise: m.Noise, Profile: m.Profile,
		Mode:     estimate.Mode{Sensitivity: m.Sensitivity, Free: m.Free, Bounded: m.Bounded, Unresolved: m.Unresolved, Wall: m.Wall, Field: m.Field, Point: m.Point},
		Unknowns: each(m.Unknowns, func(u found2) estimate.Unknown { return estimate.Unknown(u) }),
		Outputs:  each(m.Outputs, loadOutput),
	}
}

func storeOutput(o estimate.Output) output2 { return output2(o) }

func loadOutput(o output2) estimate.Output { return estimate.Output(o) }

func storeList(list []models.Patch) []tensor2 {
	if list == nil {
		return nil
	}
	return each(models.ListTensors(list), storeTensor)
}

func (l *loader) list(tensors []tensor2) []models.Patch {
	if tensors == nil {
		return nil
	}
	list, err := models.ReadList(each(tensors, loadTensor))
	l.err = cmp.Or(l.err, err)
	return list
}

func (w *storer) march(state stages.WindowState) march2 {
	s, m := state.March, state.Memory
	return march2{
		Accuracy: s.Accuracy, Time: s.Time, Since: s.Since, Stop: s.Stop, Patches: storeList(s.Patches), Next: storeList(s.Next),
		Values: s.Values, Trend: s.Trend, Sides: s.Sides, Rising: s.Rising, Peaks: s.Peaks, Drift: s.Drift, Turned: s.Turned,
		Last: s.Last, Length: s.Length, Refused: s.Refused, RefusedLength: s.RefusedLength, Lead: s.Lead,
		TwinTruncation: s.Truncation.Twin, OwnTruncation: s.Truncation.Own, Coarseness: s.Coarseness, Ceiling: s.Ceiling, Doubted: s.Doubted,
		Levels: s.Levels, Sums: s.Sums, Squares: s.Squares, Errors: s.Errors, Lost: s.Lost, Profile: s.Profile, Examined: s.Examined, ExaminedWork: s.ExaminedWork, Unmet: s.Unmet, Worst: storeMeasured(s.Worst), Pace: pace2(s.Pace),
		Work: s.Work, Left: s.Left, Windows: s.Windows, Count: s.Count, Bytes: s.Bytes, Stored: s.Stored, Defeated: s.Defeated, Natural: s.Natural, Steep: s.Steep, Ended: s.Ended, Advice: s.Advice,
		Reviewed: state.Reviewed, Spent: m.Spent, Loosened: m.Loosened, Earlier: w.candidate(m.Earlier), Measured: storeMeasured(m.Measured), Why: m.Why,
	}
}

func (l *loader) march(s march2) stages.WindowState {
	return stages.WindowState{
		March: windows.State{
			Accuracy: s.Accuracy, Time: s.Time, Since: s.Since, Stop: s.Stop, Patches: l.list(s.Patches), Next: l.list(s.Next),
			Values: s.Values, Trend: s.Trend, Sides: s.Sides, Rising: s.Rising, Peaks: s.Peaks, Drift: s.Drift, Turned: s.Turned,
			Last: s.Last, Length: s.Length, Refused: s.Refused, RefusedLength: s.RefusedLength, Lead: s.Lead,
			Truncation: windows.Truncation{Twin: s.TwinTruncation, Own: s.OwnTruncation}, Coarseness: s.Coarseness, Ceiling: s.Ceiling,
			Tally:    windows.Tally{Levels: s.Levels, Sums: s.Sums, Squares: s.Squares, Errors: s.Errors, Lost: s.Lost, Doubted: s.Doubted, Profile: s.Profile},
			Examined: s.Examined, ExaminedWork: s.ExaminedWork, Unmet: s.Unmet, Worst: loadMeasured(s.Worst), Pace: windows.Pace(s.Pace),
			Work: s.Work, Left: s.Left, Windows: s.Windows, Count: s.Count, Bytes: s.Bytes, Stored: s.Stored, Defeated: s.Defeated, Natural: s.Natural, Steep: s.Steep, Ended: s.Ended, Advice: s.Advice,
		},
		Reviewed: s.Reviewed,
		Memory:   adapt.WindowMemory{Spent: s.Spent, Loosened: s.Loosened, Earlier: l.candidate(s.Earlier), Measured: loadMeasured(s.Measured), Why: s.Why},
	}
}
