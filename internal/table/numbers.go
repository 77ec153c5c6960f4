package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// numbers reads cells, and holds a file to one decimal mark.
type numbers struct {
	gaps    bool // A gap is NaN, and no fault.
	usual   byte // The mark that goes with the file's separator.
	mark    byte // The mark in use, or 0 before the first.
	first   string
	line    int  // Where the first cell with a mark is.
	certain bool // Some cell shows that the mark does not group thousands.
}

// spellings turns a decimal comma, a typeset minus and Fortran's exponent into what strconv reads.
var spellings = strings.NewReplacer(",", ".", "−", "-", "D", "e", "d", "e")

var thousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[.,]\d{3}$`)

func toFloat(cell string) (float64, error) {
	if strings.ContainsAny(cell, ",Dd") || strings.Contains(cell, "−") {
		cell = spellings.Replace(cell)
	}
	return strconv.ParseFloat(cell, 64)
}

func isNumber(cell string) bool {
	_, err := toFloat(cell)
	return err == nil
}

// isGap knows how NumPy, C, R and spreadsheets in several languages write a missing value.
func isGap(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "nan", "-nan", "na", "n/a", "#n/a", "#nv", "#n/d":
		return true
	}
	return false
}

// parse returns a cell's value. Its errors complete a sentence that begins with the column's name.
func (n *numbers) parse(cell string, line int) (float64, error) {
	cell = strings.TrimSpace(cell)
	if n.gaps && isGap(cell) {
		return math.NaN(), nil
	}
	if cell == "" {
		return 0, errors.New("is empty; fill the gap or remove the row")
	}
	v, err := toFloat(cell)
	remedy := "remove the row"
	if n.gaps {
		remedy = "leave the cell empty if nothing was measured"
	}
	if err != nil {
		return 0, fmt.Errorf("holds %.40q, which is not a number; write it plainly, as in -1234.5, "+
			"or %s, or begin the line with # if it is a comment", cell, remedy)
	}
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("holds %s, which is not a finite number; mend it, or %s", cell, remedy)
	}
	i := strings.IndexAny(cell, ".,")
	if i < 0 {
		return v, nil
	}
	if n.mark == 0 {
		n.mark, n.first, n.line, n.certain = cell[i], cell, line, cell[i] == n.usual
	}
	if cell[i] != n.mark {
		return 0, fmt.Errorf("holds %.40s, but line %d has %.40s; use one decimal mark throughout, and none for thousands",
			cell, n.line, n.first)
	}
	n.certain = n.certain || !thousands.MatchString(cell)
	return v, nil
}

// settled refuses a file that has been read to its end with nothing to tell 1,234 from 1234.
func (n *numbers) settled() error {
	if n.mark == 0 || n.certain {
		return nil
	}
	return atLine(n.line, "%s could have a decimal mark or a mark for thousands; "+
		"save the file with commas between the cells, decimal points, and no marks for thousands", n.first)
}
