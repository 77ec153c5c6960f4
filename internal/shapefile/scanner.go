package shapefile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// scanner reads words and numbers. It keeps its first fault, and gives zeros after it.
type scanner struct {
	text  []byte
	at    int
	order binary.ByteOrder // Of binary numbers. It is nil where they are text.
	wide  bool             // A binary size has eight bytes, not four.
	err   error
}

func (s *scanner) fail(format string, args ...any) {
	if s.err != nil {
		return
	}
	where := fmt.Sprintf("byte %d", s.at)
	if s.order == nil {
		where = fmt.Sprintf("line %d", 1+bytes.Count(s.text[:s.at], []byte("\n")))
	}
	s.err, s.at = fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)), len(s.text)
}

// word is empty at the end.
func (s *scanner) word() []byte {
	for s.at < len(s.text) && s.text[s.at] <= ' ' {
		s.at++
	}
	start := s.at
	for s.at < len(s.text) && s.text[s.at] > ' ' {
		s.at++
	}
	return s.text[start:s.at]
}

// line returns the rest of the line, and passes its end.
func (s *scanner) line() []byte {
	rest := s.text[s.at:]
	n := bytes.IndexAny(rest, "\r\n")
	if n < 0 {
		s.at = len(s.text)
		return rest
	}
	if s.at += n + 1; bytes.HasPrefix(rest[n:], []byte("\r\n")) {
		s.at++
	}
	return rest[:n]
}

const cutShort = "the file is cut short; save it again"

func (s *scanner) expected(what string, word []byte) {
	if len(word) == 0 {
		s.fail(cutShort)
	}
	s.fail("expected %s, and found %.40q", what, word)
}

func (s *scanner) bytes(n int) []byte {
	if s.at+n > len(s.text) {
		s.fail(cutShort)
		return make([]byte, n)
	}
	s.at += n
	return s.text[s.at-n : s.at]
}

// decimal reads a whole number that is text even in a binary file.
func (s *scanner) decimal() int {
	word := s.word()
	n, err := strconv.Atoi(string(word))
	if err != nil {
		s.expected("a whole number", word)
		return 0
	}
	return n
}

func (s *scanner) int() int {
	if s.order == nil {
		return s.decimal()
	}
	return int(int32(s.order.Uint32(s.bytes(4))))
}

func (s *scanner) size() int {
	if s.order != nil && s.wide {
		return int(s.order.Uint64(s.bytes(8)))
	}
	return s.int()
}

// count refuses more items than the rest of the file could hold, before any room is made for them.
func (s *scanner) count(n int) int {
	if n < 0 || n > (len(s.text)-s.at)/2 {
		s.fail("the file announces %d items, and cannot hold them; it is cut short or damaged", n)
		return 0
	}
	return n
}

func (s *scanner) float() float64 {
	if s.order != nil {
		return math.Float64frombits(s.order.Uint64(s.bytes(8)))
	}
	word := s.word()
	x, err := strconv.ParseFloat(string(word), 64)
	if err != nil {
		// Some programs follow the computer's language, and write a decimal comma.
		if x, err = strconv.ParseFloat(string(bytes.Replace(word, []byte(","), []byte("."), 1)), 64); err != nil {
			s.expected("a number", word)
		}
	}
	return x
}

func (s *scanner) point() vector {
	p := vector{s.float(), s.float(), s.float()}
	if !usable(p) {
		s.fail("the point %s is not finite, or is beyond %g", place(p, 3), maxPosition)
	}
	return p
}
