package run

import (
	"math"

	"github.com/gopinn/gopinn/stages"
)

// pace estimates the wall time that a march has left, from how fast its share of the work has grown in this turn.
type pace struct {
	begun       bool
	since, from float64 // The seconds and the share when the turn began, or the march began again.
	done        float64
}

// left takes each step in turn. It returns NaN until it has seen some progress.
func (c *pace) left(seconds float64, p stages.Progress) float64 {
	if !c.begun || p.Done < c.done {
		*c = pace{begun: true, since: seconds, from: p.Done}
	}
	if c.done = p.Done; p.Coordinate == "" || p.Done == c.from {
		return math.NaN()
	}
	return (seconds - c.since) * max(1-p.Done, 0) / (p.Done - c.from)
}
