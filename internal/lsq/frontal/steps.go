package frontal

import (
	"math"

	"github.com/gopinn/gopinn/internal/lanes"
)

// PushLanes returns J times each of some vectors.
func (m *Matrix) PushLanes(x []float64) []float64 {
	parts, sum := make([][]float64, len(m.Elements)), lanes.Make(m.Rows)
	m.Each(func(i int) {
		e := &m.Elements[i]
		own := lanes.Make(len(e.Columns))
		for k, column := range e.Columns {
			*lanes.At(own, k) = *lanes.At(x, column)
		}
		parts[i] = lanes.Make(len(e.Rows))
		lanes.AddTransposed(parts[i], 1, e.Transposed, own)
	})
	for i, part := range parts {
		lanes.AddAt(sum, m.Elements[i].Rows, part)
	}
	return sum
}

// Correct is Step for lanes.Width problems at once: it adds to x the δ that minimises ‖Jδ - r‖, and overwrites r. It ends
// once each has had a move below a share of x in the norm. It returns how many steps it took.
func (l *Lanes) Correct(x, r []float64, norms func([]float64) lanes.Numbers, share float64, most int) (steps int) {
	const futile = 1e-4 // A step that mends so little of what is left would only fit rounding.
	var directions, images [][]float64
	var done [lanes.Width]bool
	for steps < most {
		direction := lanes.Make(l.Columns)
		l.Fit(direction, r)
		image := l.PushLanes(direction)
		for i, earlier := range images {
			along := lanes.Dots(image, earlier)
			lanes.AddEach(image, -1, along, earlier)
			lanes.AddEach(direction, -1, along, directions[i])
		}
		scales := lanes.Dots(image, image)
		for j, square := range scales {
			if scales[j] = 1 / math.Sqrt(square); done[j] || !(square > 0) {
				scales[j] = 0
			}
		}
		lanes.ScaleEach(image, scales)
		lanes.ScaleEach(direction, scales)
		along, left := lanes.Dots(image, r), lanes.Dots(r, r)
		lanes.AddEach(r, -1, along, image)
		lanes.AddEach(x, 1, along, direction)
		directions, images, steps = append(directions, direction), append(images, image), steps+1
		moves, sizes, all := norms(direction), norms(x), true
		for j := range done {
			done[j] = math.Abs(along[j])*moves[j] <= share*sizes[j] || math.Abs(along[j]) < futile*math.Sqrt(left[j])
			all = all && done[j]
		}
		if all {
			break
		}
	}
	return steps
}
