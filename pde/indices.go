package pde

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gopinn/gopinn/pde/expr"
)

// expand writes out a text's sums, products and indices, so that x[k + 1] becomes a plain name such as x2.
func (r *reader) expand(s *syntax, indices map[string]int) *syntax {
	if r.Work++; r.err != nil || r.Exhausted() {
		return s
	}
	own := s.kind == "call" && r.find(s.text) == nil // A table may have any of these names.
	switch value, bound := indices[s.text]; {
	case s.kind == "name" && bound:
		return numeral(s, value)
	case s.kind == "index":
		name := s.text + strconv.Itoa(r.whole(s.args[0], indices))
		if r.find(name) == nil && r.members(s.text) > 0 {
			r.fail(s, "there is no %s: the indices of %s run from 1 to %d", name, s.text, r.members(s.text))
		}
		return &syntax{token: token{"name", name, s.column}}
	case own && s.text == "dim":
		if r.takes(s, 1, "dim(x)") && r.members(s.args[0].text) == 0 {
			r.fail(s, "dim takes the name of a ball, a box or a list")
		}
		return numeral(s, r.members(s.args[0].text))
	case own && (s.text == "sum" || s.text == "product"):
		return r.series(s, indices)
	}
	out := *s
	out.args = nil
	for _, arg := range s.args {
		out.args = append(out.args, r.expand(arg, indices))
	}
	return &out
}

// indexed says that a text has anything for expand to write out.
func (s *syntax) indexed() bool {
	return s.kind == "index" || s.kind == "call" && slices.Contains([]string{"sum", "product", "dim"}, s.text) ||
		slices.ContainsFunc(s.args, (*syntax).indexed)
}

func numeral(at *syntax, n int) *syntax {
	return &syntax{token: token{"number", strconv.Itoa(n), at.column}}
}

// members counts the names that are this one with 1, 2 and so on after it.
func (r *reader) members(name string) (n int) {
	for r.find(name+strconv.Itoa(n+1)) != nil {
		n++
	}
	return n
}

// whole reads an index or one of its limits.
func (r *reader) whole(s *syntax, indices map[string]int) int {
	e := r.scalar(r.expand(s, indices))
	if e.Op != expr.OpNumber || e.Value != math.Trunc(e.Value) || math.Abs(e.Value) > MaxSize {
		r.fail(s, "an index is a whole number of at most %d, and may depend only on constants and on the indices of sums", MaxSize)
		return 0
	}
	return int(e.Value)
}

// series writes out sum(term, k, first, last), or a product. With no limits, k runs over the members of what it indexes.
func (r *reader) series(s *syntax, indices map[string]int) *syntax {
	if len(s.args) != 2 && len(s.args) != 4 || s.args[1].kind != "name" {
		r.fail(s, "%s takes a term, its index and perhaps its limits, as in %[1]s(x[k]^2, k) or %[1]s(x[k]*x[k + 1], k, 1, dim(x) - 1)", s.text)
		return s
	}
	term, index := s.args[0], s.args[1].text
	first, last := 1, r.reachOf(term, index)
	if len(s.args) == 4 {
		first, last = r.whole(s.args[2], indices), r.whole(s.args[3], indices)
	} else if last <= 0 {
		r.fail(s, "nothing here settles how far %s runs; give its limits, as in %s(..., %[1]s, 1, 10)", index, s.text)
	}
	operator, empty := "+", 0
	if s.text == "product" {
		operator, empty = "*", 1
	}
	var between func(first, last int) *syntax // A balanced tree stays shallow.
	between = func(first, last int) *syntax {
		switch {
		case first > last || r.err != nil || r.Exhausted():
			return numeral(s, empty)
		case first == last:
			own := map[string]int{}
			maps.Copy(own, indices)
			own[index] = first
			return r.expand(term, own)
		}
		middle := first + (last-first)/2
		return &syntax{token: token{operator, operator, s.column}, args: []*syntax{between(first, middle), between(middle+1, last)}}
	}
	return between(first, last)
}

// reachOf returns the number of members of all that a term indexes by one name alone: 0 if nothing is, and -1 if they differ.
func (r *reader) reachOf(s *syntax, index string) (n int) {
	if s.kind == "index" && s.args[0].kind == "name" && s.args[0].text == index {
		return r.members(s.text)
	}
	for _, arg := range s.args {
		if own := r.reachOf(arg, index); n == 0 {
			n = own
		} else if own != 0 && own != n {
			return -1
		}
	}
	return n
}
