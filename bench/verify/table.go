package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const header = `| Name | Stage | Measure | Median | Range | Estimated error | Seconds | Exit | Target | Verdict |
|---|---|---|---|---|---|---|---|---|---|`

// line returns a row of the table, and whether its target is met. Its runs are done.
func (r row) line() (text string, met bool) {
	var readings []reading
	var values, estimates, seconds []float64
	var statuses []string
	for _, run := range r.runs {
		got := r.read(run)
		readings, statuses = append(readings, got), append(statuses, fmt.Sprint(got.status))
		values, estimates, seconds = append(values, got.value), append(estimates, got.estimate), append(seconds, got.seconds)
	}
	slices.Sort(statuses)

	name, stage, format, spread, verdict := r.Name, r.Stage, "%.1e", "-", "MISS"
	if r.Backend != "" {
		name += " on " + r.Backend
	}
	if e := r.runs[0].experiment; stage == "" {
		stage = e.Stages[r.stage(e)].Name
	}
	if r.Measure == estimateOffBy || r.Measure == standardErrorsOff || r.Measure == errorsOff || r.Measure == bandsOff {
		format = "%.2f"
	}
	if len(values) > 1 {
		spread = number(format, slices.Min(values)) + " to " + number(format, slices.Max(values))
	}
	switch {
	case !r.met(readings) || auditOf(r.runs).faults != nil:
	case r.Seconds > 0 && median(seconds) > r.Seconds:
		verdict = "SLOW"
	default:
		verdict, met = "ok", true
	}
	cells := []string{name, stage, r.subject(), number(format, median(values)), spread, number("%.1e", median(estimates)),
		number("%.1f", median(seconds)), strings.Join(slices.Compact(statuses), ", "), r.bound(values), verdict}
	return "| " + strings.Join(cells, " | ") + " |", met
}

func (t target) subject() string {
	text := string(cmp.Or(t.Measure, "error"))
	if t.Modes != nil {
		return "modes: " + text
	}
	if t.Level != 0 {
		text += fmt.Sprint(", less ", t.Level)
	}
	if of := cmp.Or(t.Unknown, t.output, strings.Join(t.Fields, ", ")); of != "" {
		return of + ": " + text
	}
	return text
}

func (t target) bound(values []float64) string {
	if t.FailsWith != nil {
		return "a failure that names the cause"
	}
	if math.IsInf(t.AtMost, 1) {
		return "none"
	}
	text := fmt.Sprintf("%g", t.AtMost)
	if t.AtMost < 0.1 {
		text = strconv.FormatFloat(t.AtMost, 'e', -1, 64)
	}
	if t.Share > 0 {
		within := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !(v <= t.AtMost) })
		if text += fmt.Sprintf(" for %.0f", 100*t.Share); t.MostShare > 0 {
			text += fmt.Sprintf(" to %.0f", 100*t.MostShare)
		}
		text += fmt.Sprintf("%% of seeds (%d of %d are)", len(within), len(values))
	}
	if t.Seconds > 0 {
		text += fmt.Sprintf(" in %g s", t.Seconds)
	}
	if t.MayFail {
		text += ", or exit 3"
	}
	return text
}

// median takes the higher of two middle values.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func number(format string, v float64) string {
	if math.IsNaN(v) {
		return "-"
	}
	return fmt.Sprintf(format, v)
}

func (a audit) String() string {
	if a.scored == 0 {
		return "no estimate has a reference"
	}
	return fmt.Sprintf("%d of %d estimates (%.0f%%) are within a factor of three of the true error",
		a.near, a.scored, 100*float64(a.near)/float64(a.scored))
}
