package experiments

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// settings lists all that a stage's training depends on. Where the stage has its own value, the top's plays no part.
func (l *loader) settings(s *Stage, n *node) map[string]string {
	flat := map[string]string{
		"seed":      strconv.FormatUint(s.Seed, 10),
		"kind":      string(s.Kind),
		"precision": "float64",
		"terms":     strings.Join(termsOf(s.Problem), ", "),
		"domain":    strings.Join(l.coordinates(), ", "),
	}
	for _, key := range []string{"precision", "fields", "complex", "shapes", "domain", "constants", "unknowns", "define", "tables",
		"equations", "conditions", "data", "model"} {
		l.flatten(flat, key, l.root.get(key))
	}
	for column, how := range l.converted {
		flat["unit of "+column] = how
	}
	l.flatten(flat, "constants", n.get("constants"))
	for _, entry := range l.entries(n.get("domain")) {
		if len(l.root.get("data").keys()) > 0 { // Data are drawn and checked on the whole domain.
			flat["whole domain."+entry.key] = flat["domain."+entry.key]
		}
		l.flatten(flat, "domain."+entry.key, entry)
	}
	// The order of these decides which random numbers and which outputs each gets.
	for _, key := range []string{"fields", "unknowns"} {
		if names := l.root.get(key).keys(); len(names) > 0 {
			flat[key] = strings.Join(names, ", ")
		}
	}
	from := s.From
	if s.FromRun != "" {
		from = "a run directory" // What counts is its weights, and not where they lie.
	}
	for key, value := range map[string]any{"from": from, "train": s.Train, "tolerance": s.Tolerance,
		"resample": s.Resample, "keep_teacher": s.KeepTeacher, "automatic": s.Automatic} {
		if !reflect.ValueOf(value).IsZero() {
			flat[key] = fmt.Sprint(value)
		}
	}
	for term, points := range s.Points {
		flat["points."+term] = strconv.Itoa(points)
	}
	for term, weight := range s.Weights {
		flat["weights."+term] = formatNumber(weight)
	}
	for i, optimizer := range s.Optimizers {
		key := "optimizer"
		if len(s.Optimizers) > 1 {
			key += "." + strconv.Itoa(i+1)
		}
		table := &node{value: isTable{}}
		writeStruct(table, reflect.ValueOf(optimizer))
		l.flatten(flat, key, table)
	}
	return flat
}

func (l *loader) coordinates() []string {
	return slices.DeleteFunc(l.root.get("domain").keys(), func(key string) bool { return slices.Contains(domainKeys(), key) })
}

// flatten enters a value under its dotted key, in a spelling that does not change with white space, with 1 for 1.0,
// or with a list of one for its only member.
func (l *loader) flatten(flat map[string]string, key string, n *node) {
	if n.isTable() {
		for _, child := range n.children {
			l.flatten(flat, key+"."+child.key, child)
		}
		return
	}
	var parts []string
	for _, item := range n.items() {
		switch value := item.value.(type) {
		case isList:
			parts = append(parts, encodeValue(item))
		case string:
			if digest, isFile := l.digests[item]; isFile {
				value = "sha256:" + digest
			}
			if item.key != "of" && item.key != "column" { // In the name of a column, a space counts.
				value = strings.Join(strings.Fields(value), "")
			}
			parts = append(parts, value)
		case bool:
			if value {
				parts = append(parts, "true")
			}
		default:
			parts = append(parts, formatNumber(item.number()))
		}
	}
	if len(parts) > 0 || key == "model.features" { // No features is not the same as the automatic ones.
		flat[key] = strings.Join(parts, ", ")
	}
}
