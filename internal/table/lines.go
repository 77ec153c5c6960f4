package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB; thin it or split it", MaxBytes>>20)

// lines yields a file's lines as UTF-8. As an io.Reader it yields the rows in the form that encoding/csv reads,
// with each comment left as an empty line so that line numbers hold.
type lines struct {
	scanner *bufio.Scanner
	count   int
	size    int

	again   []string // Lines that were scanned in looking for the header, and are rows.
	spaced  bool     // Cells are separated by runs of white space.
	pending bytes.Buffer
	gap     int // The bytes that have been read in search of a row's end.
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), MaxLine)
	scanner.Split(scanLines)
	return &lines{scanner: scanner}
}

// scanLines is bufio.ScanLines, with the lone carriage return of spreadsheets on a Mac as a line end too.
func scanLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// next returns the next line, which is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	if len(l.again) > 0 {
		line := l.again[0]
		l.again = l.again[1:]
		return []byte(line), nil
	}
	if !l.scanner.Scan() {
		err := l.scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			return nil, atLine(l.count+1, "the line is longer than the limit of %d MiB; write one point a line", MaxLine>>20)
		}
		if err == nil {
			err = io.EOF
		}
		return nil, err
	}
	l.count++
	if l.size += len(l.scanner.Bytes()) + 1; l.size > MaxBytes {
		return nil, errTooLarge
	}
	return l.scanner.Bytes(), nil
}

func (l *lines) Read(p []byte) (int, error) {
	if l.pending.Len() == 0 {
		line, err := l.next()
		if err != nil {
			return 0, err
		}
		if l.spaced {
			line = evenSpaces(line)
		}
		if !isComment(line) {
			l.pending.Write(line)
		}
		l.pending.WriteByte('\n')
		if l.gap += l.pending.Len(); l.gap > MaxGap {
			return 0, atLine(l.count, "no row has ended within the limit of %d MiB; "+
				"close the quotation mark above, or remove the empty lines", MaxGap>>20)
		}
	}
	return l.pending.Read(p)
}

// evenSpaces trims a line and turns its tabs into spaces, in place.
func evenSpaces(line []byte) []byte {
	for i, b := range line {
		if b == '\t' {
			line[i] = ' '
		}
	}
	return bytes.TrimSpace(line)
}

// spreadsheetError matches the likes of #N/A and #DIV/0!, which begin as a comment does but stand for a gap.
var spreadsheetError = regexp.MustCompile(`^#(N/[AD]|NV\b|[A-Z/0]+[!?]|##+[,;\t] *[-+\d])`)

func isComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && (line[0] == '%' || line[0] == '#' && !spreadsheetError.Match(line))
}

func newRecords(text io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(text)
	records.Comma = separator
	records.FieldsPerRecord = -1
	records.TrimLeadingSpace = separator != '\t' // It would swallow the empty cell between two tabs.
	return records
}
