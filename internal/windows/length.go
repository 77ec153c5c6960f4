package windows

import "math"

// fitted returns the end of the next window. It leaves no sliver before a stop.
func (m *March) fitted(s *State) float64 {
	length, left := min(s.Length, mostLength*m.span.Width()), s.Stop-s.Time
	switch {
	case left <= length/safety || left < 4*shortest(m.span, s.Stop):
		return s.Stop
	case left < 2*length:
		return s.Time + left/2
	}
	return s.Time + length
}

// order returns the power of its length that a window's error goes with. Two attempts show it, and at a singular start
// it is low.
func (s *State) order(length, excess float64) float64 {
	const least, first = 0.75, 3
	switch {
	case s.Refused > 0 && length < s.RefusedLength:
		return min(max(math.Log(s.Refused/excess)/math.Log(s.RefusedLength/length), least), width+1)
	case s.Count == 0:
		return first
	}
	return width + 1
}

// shorten sets the length after one that was too long.
func (s *State) shorten(length, excess float64) {
	least := 1.0 / maxGrowth
	if s.Count == 0 {
		least = firstShortening
	}
	s.Length, s.Refused, s.RefusedLength = max(safety*math.Pow(excess, -1/s.order(length, excess)), least)*length, excess, length
}

// lengthen sets the length after a window whose attempt, of some length, was not too long.
func (m *March) lengthen(s *State, w *window, length, excess float64) {
	growth := min(m.safety*math.Pow(excess*min(excess/idle, 1), -1.0/(width+1)), maxGrowth)
	if w.iterations > slowIterations {
		growth = min(growth, 1)
	}
	if growth <= 1 || growth*length > s.Length { // Or else a stop has cut it short.
		s.Length = growth * length
	}
	if s.Ceiling = min(s.Ceiling*ceilingGrowth*(1+length/(w.High-s.Since)), m.span.Width()); s.Ceiling > 0 {
		s.Length = min(s.Length, s.Ceiling)
	}
}
