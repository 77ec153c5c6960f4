package estimate

import (
	"fmt"
	"math"
)

// Output is what was found of one of a problem's outputs.
type Output struct {
	Name  string
	Curve bool
	// Values and Errors have one entry, or for a curve one for each point of its grid. They are NaN where it has no value.
	Values, Errors []float64
	// Relative is its numerical error as a share of its Size, and NaN if it should have a value and has none.
	Relative, Size float64
	Where          string // Where that error arises, if that is known.
	// Stuck says that no refinement would lower the error, and Unbounded that it has no limit as the patches shrink.
	Stuck, Unbounded bool
}

// Judge sets all that follows from a numerical error and the size that it counts against. One that is large is
// beyond its natural size.
func (o *Output) Judge(size, numerical float64, stuck, large bool) {
	// A value that is this far off on the smallest boxes changes by as much with each halving.
	const unbounded = 1e-3
	if o.Size, o.Relative, o.Stuck = size, numerical/size, stuck; numerical == 0 {
		o.Relative = 0
	}
	if o.Unbounded = stuck && large && o.Relative > unbounded && !o.Curve; o.Unbounded {
		o.Values, o.Errors = []float64{math.NaN()}, []float64{math.Inf(1)}
	}
}

// WorstOutput returns the largest relative error among the outputs that refinement could make better.
func WorstOutput(outputs []Output) (worst float64) {
	for _, o := range outputs {
		if !o.Stuck && o.Relative > worst {
			worst = o.Relative
		}
	}
	return worst
}

// diagnoseOutputs returns the fault of the first output that has one, and what to try.
func diagnoseOutputs(outputs []Output, c Criteria) (fault, advice string) {
	for _, o := range outputs {
		where := ""
		if o.Where != "" {
			where = " near " + o.Where
		}
		switch {
		case math.IsInf(c.Accept, 1):
		case math.IsNaN(o.Relative):
			return fmt.Sprintf("the output %s has no finite value", o.Name),
				"Look for a root, a logarithm or a division that leaves its range, or for a field that does not exist at its place."
		case o.Unbounded:
			return fmt.Sprintf("the output %s is unbounded: it does not settle as the patches shrink%s", o.Name, where),
				"A derivative has no bound at an inner corner, or where a condition changes abruptly. Round the corner, or ask for a mean or an integral there."
		case o.Relative > c.Accept:
			if where != "" {
				where = "; the error arises" + where
			}
			return fmt.Sprintf("%s: the output %s has an estimated error of %.1e of its size, above the %.1e accepted%s", Unresolved, o.Name, o.Relative, c.Accept, where),
				"If it is unbounded, as a derivative is at an inner corner or an abrupt start, keep its place away from there. " + c.Advice
		}
	}
	return "", ""
}

// Correct sets the errors of a network's outputs from their distance to the witness's, as far as those are surer.
func (w Witness) Correct(outputs []Output) {
	for k, other := range w.Outputs {
		o, before, after := &outputs[k], 0.0, 0.0
		if other.Unbounded {
			*o = other
			continue
		}
		for i, v := range o.Values {
			apart, doubt := math.Abs(v-other.Values[i]), witnessDoubt*other.Errors[i]
			if math.IsNaN(apart + doubt) {
				continue
			}
			if before += o.Errors[i]; w.Sound() {
				o.Errors[i] = min(o.Errors[i], apart+doubt)
			}
			if apart-doubt > o.Errors[i] || w.Sound() {
				o.Errors[i] = max(o.Errors[i], apart)
			}
			after += o.Errors[i]
		}
		if before > 0 {
			o.Relative *= after / before * o.Size / max(other.Size, math.SmallestNonzeroFloat64)
			o.Size = other.Size
		}
		for i := 0; i < len(o.Errors) && w.Noisy(); i++ {
			o.Errors[i] = math.Hypot(o.Values[i]-other.Values[i], other.Errors[i])
		}
	}
}
