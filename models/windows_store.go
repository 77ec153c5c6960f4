package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// Record returns a window as it is stored: its start, its end, the numbers of its patches and of its coefficients, its
// ListTensors in turn, and its coefficients. One that has the patches of the window before counts none, and lists none.
func (e *Evolution) Record(i int) []float64 {
	w := &e.Windows[i]
	record := []float64{w.Span.Low, w.Span.High, 0, float64(len(w.Coefficients))}
	// By value, since a resumed run no longer shares the list.
	if i == 0 || !sameList(w.List, e.Windows[i-1].List) {
		record[2] = float64(len(w.List))
		for _, t := range ListTensors(w.List) {
			record = append(record, t.Data...)
		}
	}
	return append(record, w.Coefficients...)
}

func sameList(a, b []Patch) bool {
	return shared(a, b) || slices.EqualFunc(a, b, func(a, b Patch) bool {
		return slices.Equal(a.Box, b.Box) && slices.Equal(a.Frame, b.Frame) && slices.Equal(a.Sides, b.Sides) && a.Degrees == b.Degrees
	})
}

// ReadRecords gives an assembled Evolution its windows, from their Records in turn. They keep that memory.
func (p *Patches) ReadRecords(records []float64) (err error) {
	e := p.Evolution
	for w := (Window{}); len(records) > 0; e.Windows = append(e.Windows, w) {
		if w, records, err = p.readRecord(records, w); err != nil {
			return fmt.Errorf("window %d: %w", len(e.Windows), err)
		}
	}
	e.Windows = slices.Clip(e.Windows)
	return nil
}

var errRecord = errors.New("it is cut short, or its counts are wrong")

// readRecord reads the window that follows another. It trusts nothing that it reads.
func (p *Patches) readRecord(data []float64, before Window) (w Window, rest []float64, err error) {
	take := func(n int) (taken []float64) {
		taken, data = data[:n:n], data[n:]
		return taken
	}
	isCount := func(v float64) bool { return v == math.Trunc(v) && 0 <= v && v <= float64(len(data)) }
	if len(data) < 4 || !isCount(data[2]) || !isCount(data[3]) {
		return w, nil, errRecord
	}
	head, axes, interfaces := take(4), len(p.Coordinates), len(p.Interfaces)
	n, size := int(head[2]), int(head[3])
	if n*(5*axes+interfaces)+size > len(data) || n == 0 && (before.List == nil || size != len(before.Coefficients)) {
		return w, nil, errRecord
	}
	w = Window{Span: expr.Span{Low: head[0], High: head[1]}, List: before.List}
	if !expr.Finite(w.Span.Width()) || w.Span.Width() <= 0 || before.List != nil && w.Span.Low != before.Span.High {
		return w, nil, fmt.Errorf("it lasts from %g to %g, which is no span that follows the one before", w.Span.Low, w.Span.High)
	}
	if n > 0 {
		if w.List, err = readList(n, axes, interfaces, take(2*n*axes), take(2*n*axes), take(n*axes), take(n*interfaces)); err != nil {
			return w, nil, err
		}
		err = p.over(w.List).checkSize(size, TimeTerms)
	}
	w.Coefficients = take(size)
	return w, data, err
}
