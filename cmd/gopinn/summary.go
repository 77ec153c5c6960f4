package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/report"
)

// columns aligns rows of cells.
func columns(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
	return text.String()
}

// summary describes a finished run: its stages, how far to trust it, and where it is.
func summary(r *gopinn.Result, fresh bool) string {
	table := [][]string{{"stage", "kind", "steps", "seconds", "loss", "trained", "estimated error", "NRMSE", "rel L2", "stopped"}}
	for _, s := range r.Stages {
		estimate, nrmse, relL2 := "-", "-", "-"
		if s.Verdict != nil {
			estimate = fmt.Sprintf("%.1e", s.EstimatedError)
		}
		if s.Score != nil {
			nrmse, relL2 = fmt.Sprintf("%.1e", s.NRMSE), fmt.Sprintf("%.1e", s.RelL2)
		}
		table = append(table, []string{s.Name, string(s.Kind), strconv.Itoa(s.Steps), fmt.Sprintf("%.1f", s.Seconds),
			fmt.Sprintf("%.1e", s.Loss), fmt.Sprintf("%d of %d", s.Trainable, s.Parameters), estimate, nrmse, relL2, s.Stopped})
	}

	facts := verdictFacts(r)
	if r.Score != nil {
		facts = append(facts, []string{"error", ofVariation(*r.Score) + ", against the reference"},
			[]string{"", fmt.Sprintf("%.2e in relative L2%s", r.RelL2, byField(r.ByField))})
		if r.NotReached > 0 {
			facts = append(facts, []string{"", fmt.Sprintf("%d of its points were not reached, and count as wrong; without them, %.2e in relative L2", r.NotReached, r.RelL2Reached)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Unknowns)) {
		if r.Modes[name] == nil {
			facts = append(facts, []string{name, unknown(r, name)})
		}
		for i, value := range r.Modes[name] {
			facts = append(facts, []string{fmt.Sprint(name, " ", i+1), uncertain(value, r.ModeErrors[name][i])})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		facts = append(facts, []string{name, output(r, name)})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Noise)) {
		facts = append(facts, []string{"noise", fmt.Sprintf("%.3g in %s", r.Noise[name], name)})
	}
	for _, remark := range r.Remarks {
		facts = append(facts, []string{"NOTE", remark})
	}
	time := fmt.Sprintf("%.1f s on %s", r.Seconds, r.Backend)
	if r.TimeLimitReached {
		time += "; the time limit was reached, and the same command goes on" + unlessFresh(fresh)
	}
	last := r.Stages[len(r.Stages)-1]
	model := fmt.Sprintf("%s, with %d parameters", cmp.Or(last.Describe(), r.Model), last.Parameters)
	facts = append(facts, []string{"model", model}, []string{"time", time}, []string{"files", r.Dir})
	if curves := filepath.Join(r.Dir, "outputs.csv"); exists(curves) {
		facts = append(facts, []string{"curves", curves})
	}
	if page := filepath.Join(r.Dir, "report.html"); exists(page) {
		facts = append(facts, []string{"pictures", page})
	}
	return "\n" + columns(table) + "\n" + columns(facts)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// verdictFacts gives the verdict with the figure that decided it, and each tolerance that was not met.
func verdictFacts(r *gopinn.Result) [][]string {
	verdict := fmt.Sprintf("passed, with an estimated relative error of %.1e", r.EstimatedError)
	if !r.Converged {
		cause, _, _ := strings.Cut(r.Fault, ";")
		verdict = "FAILED: " + cause
	}
	facts := [][]string{{"verdict", verdict}}
	for _, s := range r.Stages {
		if !s.MissedTolerance() {
			continue
		}
		where := ""
		if len(r.Stages) > 1 {
			where = " in stage " + s.Name
		}
		facts = append(facts, []string{"tolerance",
			fmt.Sprintf("NOT MET%s: %g was asked for, and the estimated error is %.1e", where, s.Tolerance, s.EstimatedError)})
	}
	return facts
}

func unknown(r *gopinn.Result, name string) string {
	value := r.Unknowns[name]
	if slices.Contains(r.Undetermined, name) {
		return fmt.Sprintf("not determined by the data (training left it at %.4g)", value)
	}
	return uncertain(value, r.StandardErrors[name])
}

func output(r *gopinn.Result, name string) string {
	if value, found := r.Outputs[name]; !found || math.IsNaN(value) {
		return "no finite value"
	}
	return uncertain(r.Outputs[name], r.OutputErrors[name])
}

// uncertain gives a value down to the second digit of its error.
func uncertain(value, spread float64) string {
	if !(spread > 0) {
		return report.Significant(value, spread)
	}
	return fmt.Sprintf("%s ± %.1e", report.Significant(value, spread), spread)
}

// ofVariation gives a score's NRMSE in words.
func ofVariation(s gopinn.Score) string {
	if len(s.NRMSEByField) < 2 {
		return fmt.Sprintf("%.2e of the solution's variation", s.NRMSE)
	}
	return fmt.Sprintf("%.2e of the worst field's variation%s", s.NRMSE, byField(s.NRMSEByField))
}

func byField(errors map[string]float64) string {
	if len(errors) < 2 {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(errors)) {
		parts = append(parts, fmt.Sprintf("%s %.1e", name, errors[name]))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
