package models

import "github.com/gopinn/gopinn/pde/expr"

// TimeTerms is how many Legendre polynomials of time a window has.
const TimeTerms = 9

// Evolution is the patches of a problem with time, window after window. The Coordinates of its Patches, and all the
// axes that they count, are then the other coordinates in their order, of which there may be none.
type Evolution struct {
	Time string `json:"time"` // The coordinate's name,
	Axis int    `json:"axis"` // and its place among all of the problem's.
	// Steady lists the fields that do not depend on time.
	Steady []int `json:"steady,omitempty"`
	// Windows follow each other without a gap. They are only ever appended to, so models share them.
	Windows []Window `json:"-"`
	// Pass counts the marches that were given up before this one. Within a pass, a window never changes.
	Pass int `json:"pass"`
}

// Window is the fields over a span of time: on each patch, each of its polynomials times each of time's.
type Window struct {
	Span expr.Span
	// List has no coefficients. Windows in a row that have the same patches share it. With no other coordinate it is one
	// patch with an empty box.
	List []Patch
	// Coefficients are by patch, field, term and degree in time.
	Coefficients []float64
}
