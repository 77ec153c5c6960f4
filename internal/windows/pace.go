package windows

import "math"

// Pace follows how the windows have grown since the last switch: the means of the logarithms of their lengths and of
// their ages, over the latest windows and over more.
type Pace struct{ Length, Age, EarlierLength, EarlierAge float64 }

// with returns the pace after the n-th window.
func (p Pace) with(n int, length, age float64) Pace {
	const latest, more = 8, 2 // The means are over the last n/8 and n/2 or so.
	mean := func(before, value, share float64) float64 {
		return before + min(share/float64(n), 1)*(math.Log(value)-before)
	}
	return Pace{mean(p.Length, length, latest), mean(p.Age, age, latest), mean(p.EarlierLength, length, more), mean(p.EarlierAge, age, more)}
}

// forecast sets the work that the march has left, after a step that took so much for so many windows.
//
// The windows are taken to go on growing as a power of their age: the first after a singular start, and none once they
// have settled.
func (m *March) forecast(s *State, work float64, windows int) {
	const leastRest = 0.01
	length, rest := min(max(s.Length, shortest(m.span, s.Time)), mostLength*m.span.Width()), leastRest
	if p := s.Pace; s.Count > 2 {
		rest = min(max(1-(p.Length-p.EarlierLength)/(p.Age-p.EarlierAge), leastRest), 1) // One less that power.
	}
	age, whole := s.Time-s.Since+length, s.Stop-s.Since+length
	s.Left = age / length * math.Expm1(rest*math.Log(whole/age)) / rest * work / float64(max(windows, 1))
	if s.Left += (s.Work + s.Left) * (m.span.High - s.Stop) / (s.Stop - m.span.Low) * laterShare; m.Finished(s) {
		s.Left = 0
	}
}
