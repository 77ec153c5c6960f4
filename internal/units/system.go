package units

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Column is a column of a file whose header gives a unit.
type Column struct {
	File, Header string
	Name         string // What it is in the problem, and under [units].
	Unit         string
	Spans        bool // It is the argument of a table, which reaches over the domain. Other points lie within it.

	To        string  // The unit that the problem declares for it, if any.
	low, high float64 // Of its values.
}

// System is the units that a problem declares, and those that its files have shown.
type System struct {
	Declared map[string]string
	Columns  []Column
}

// Read notes a column, and returns its values in the problem's unit.
func (s *System) Read(c Column, values []float64) ([]float64, error) {
	c.To, c.low, c.high = s.Declared[c.Name], math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if !math.IsNaN(v) {
			c.low, c.high = min(c.low, v), max(c.high, v)
		}
	}
	s.Columns = append(slices.Clip(s.Columns), c) // A copy of the system keeps its own.
	if c.To != "" {
		conversion, ok := Convert(c.Unit, c.To)
		if !ok {
			return nil, pde.Invalid("%s, which cannot be converted to the %q of [units]; correct one, or spell both alike%s", c.gives(), c.To, unknownOf(c.Unit, c.To))
		}
		return conversion.Of(values), nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Declared)) {
		if conversion, ok := Convert(c.Unit, s.Declared[name]); ok && conversion != Same() {
			return nil, pde.Invalid("%s, and [units] has %s in %s but no entry for %s; %s", c.gives(), name, s.Declared[name], c.Name, c.ask(s.Declared[name]))
		}
	}
	return values, nil
}

func unknownOf(texts ...string) string {
	if i := slices.IndexFunc(texts, func(text string) bool { return !Known(text) }); i >= 0 {
		return fmt.Sprintf(" (gopinn does not know %q)", texts[i])
	}
	return ""
}

func (c Column) gives() string { return fmt.Sprintf("%s gives %s in %q", c.File, c.Header, c.Unit) }

// ask is the remedy for a doubt between a column's own unit and another.
func (c Column) ask(other string) string {
	return fmt.Sprintf("say under [units] which the problem uses: %s = %q converts the column, and %[1]s = %[3]q takes it as it is", c.Name, other, c.Unit)
}

// Converted reports whether the column's values have changed.
func (c Column) Converted() bool {
	conversion, ok := Convert(c.Unit, c.To)
	return c.To != "" && ok && conversion != Same()
}

// String says what became of the column's unit.
func (c Column) String() string {
	if c.To == "" {
		return fmt.Sprintf("%s: %s is in %s, and is taken as it is, since [units] has no entry for %s", c.File, c.Header, c.Unit, c.Name)
	}
	if !c.Converted() {
		return fmt.Sprintf("%s: %s is in %s, as in [units]", c.File, c.Header, c.Unit)
	}
	conversion, _ := Convert(c.Unit, c.To)
	return fmt.Sprintf("%s: %s is converted from %s to %s, so 1 becomes %.10g", c.File, c.Header, c.Unit, c.To, conversion.Scale+conversion.Shift)
}

// Doubt refuses a column that was taken as it is, if another file gives it another unit, or if the domain suggests one.
// It passes over so many columns.
func (s *System) Doubt(d *geometry.Domain, settled int) error {
	for i, c := range s.Columns {
		if c.To != "" || i < settled {
			continue
		}
		for _, earlier := range s.Columns[:i] {
			// What is no unit may be a remark, as in "u (left)" and "u (right)".
			conversion, ok := Convert(c.Unit, earlier.Unit)
			if earlier.Name == c.Name && conversion != Same() && (ok || Known(c.Unit) && Known(earlier.Unit)) {
				return pde.Invalid("%s, but %s; say under [units] which the problem uses, as in %s = %q, and the other is converted",
					c.gives(), earlier.gives(), c.Name, earlier.Unit)
			}
		}
		for _, axis := range d.Axes {
			if other := c.likelier(axis); other != "" {
				return pde.Invalid("%s, from %g to %g, and the domain runs from %g to %g, which suggests that the problem is in %s; %s",
					c.gives(), c.low, c.high, axis.Low, axis.High, other, c.ask(other))
			}
		}
	}
	return nil
}

// The thresholds of likelier.
const (
	leastFactor = 7    // Between two units, for the domain to tell them apart.
	largeFactor = 24   // Points that would fit if so magnified are bunched in a corner.
	mostOf      = 0.8  // Of the domain, which points must fill if they are magnified less.
	someOf      = 0.25 // Of the domain, which points must fill if they are shrunk.
	mostBeyond  = 2    // Times the domain, which a table may span.
)

// likelier returns a unit in which the column would suit its coordinate far better, or "".
func (c Column) likelier(axis geometry.Axis) (best string) {
	width := axis.High - axis.Low
	if axis.Name != c.Name || math.IsInf(width, 0) {
		return ""
	}
	slack, bestShare := 1e-3*width, 0.0
	for other := range strings.FieldsSeq(common) {
		conversion, ok := Convert(c.Unit, other)
		by := conversion.Scale
		if !ok || max(by, 1/by) < leastFactor {
			continue
		}
		low, high := by*c.low, by*c.high
		share := (high - low) / width
		if axis.Role == geometry.Time && !c.Spans { // A single reading has a span too: the time up to it.
			share = (high - axis.Low) / width
		}
		suits := low >= axis.Low-slack && high <= axis.High+slack &&
			(share >= mostOf || by >= largeFactor && share > 0 || by < 1 && share >= someOf)
		if c.Spans {
			suits = low <= axis.Low+slack && high >= axis.High-slack && share <= mostBeyond
		}
		if suits && share > bestShare {
			best, bestShare = other, share
		}
	}
	return best
}
