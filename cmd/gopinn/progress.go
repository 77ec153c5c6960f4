package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/gopinn/gopinn"
)

// The least time between two lines of progress.
const (
	livePace  = 100 * time.Millisecond
	plainPace = 5 * time.Second
)

// screen shows a run's progress: on a terminal a live line for each stage, and elsewhere a plain line now and then.
type screen struct {
	out   io.Writer
	width func() int // Of the terminal; nil if out is not one.

	latest gopinn.Progress
	shown  time.Time
	unseen bool // latest has no line of its own that will stay.
}

// follow has a run report to standard error.
func follow(o *gopinn.Options) *screen {
	s := newScreen()
	o.Progress, o.Note = s.progress, s.note
	return s
}

func newScreen() *screen {
	s := &screen{out: os.Stderr}
	if fd := int(os.Stderr.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		s.width = func() int {
			if width, _, err := term.GetSize(fd); err == nil && width > 1 {
				return width
			}
			return 80
		}
	}
	return s
}

func (s *screen) progress(p gopinn.Progress) {
	if p.Stage != s.latest.Stage {
		s.close()
		s.shown = time.Time{}
	}
	s.latest, s.unseen = p, true
	switch {
	case s.width != nil && time.Since(s.shown) >= livePace:
		s.redraw()
	case s.width == nil && time.Since(s.shown) >= plainPace:
		s.close()
	}
}

func (s *screen) note(text string) {
	s.println(text)
	if s.width != nil && s.unseen {
		s.redraw()
	}
}

// close leaves the latest progress on a line that stays.
func (s *screen) close() {
	if s.unseen {
		s.println(progressLine(s.latest))
		s.shown, s.unseen = time.Now(), false
	}
}

const eraseLine = "\r\x1b[K"

func (s *screen) println(text string) {
	if s.width != nil {
		text = eraseLine + text
	}
	_, _ = fmt.Fprintln(s.out, text)
}

// redraw cuts the line to the terminal's width, since one that wrapped could not be erased.
func (s *screen) redraw() {
	_, _ = fmt.Fprintf(s.out, "%s%.*s", eraseLine, s.width()-1, progressLine(s.latest))
	s.shown = time.Now()
}

func progressLine(p gopinn.Progress) string {
	line := fmt.Sprintf("%s  %.1f s", p.Stage, p.Seconds)
	underWay := p.Coordinate != "" && p.Reached < p.Until
	if p.Coordinate != "" {
		line += fmt.Sprintf("  %s = %.6g of %.6g", p.Coordinate, p.Reached, p.Until)
	}
	if underWay && !math.IsNaN(p.SecondsLeft) {
		line += "  " + roughly(p.SecondsLeft) + " left"
	}
	line += fmt.Sprintf("  step %d  loss %.2e", p.Step, p.Loss)
	if !math.IsNaN(p.HeldOut) {
		line += fmt.Sprintf("  held-out %.2e", p.HeldOut)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Unknowns)) {
		line += fmt.Sprintf("  %s %.7g", name, p.Unknowns[name])
	}
	if !math.IsNaN(p.RelL2) && !underWay { // Until the end, it mostly measures how much is missing.
		line += fmt.Sprintf("  rel L2 %.1e", p.RelL2)
	}
	return line
}

func roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", math.Ceil(seconds))
	case seconds < 100*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.3g h", seconds/3600)
}
