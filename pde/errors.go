package pde

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// InputError is a fault in what a user typed or supplied.
type InputError struct {
	Key     string // Where in the experiment, such as "equations.heat"; may be empty.
	Text    string // The expression at fault; may be empty.
	Column  int    // The character of Text at fault, counted from 1; 0 if there is none.
	Message string // The cause and the fix.
}

// Invalid returns an InputError with a formatted message.
func Invalid(format string, args ...any) error {
	return &InputError{Message: fmt.Errorf(format, args...).Error()}
}

// Error gives the key, the cause, and the text with a mark under the column.
func (e *InputError) Error() string {
	message := e.Message
	if e.Column > 0 {
		message = fmt.Sprintf("column %d: %s\n%s", e.Column, message, excerpt(e.Text, e.Column))
	}
	if e.Key != "" {
		message = e.Key + ": " + message
	}
	return message
}

// excerpt shows the text around a column, and a caret under it.
func excerpt(text string, column int) string {
	const reach = 60
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text))
	at := min(column-1, len(runes))
	from, to := max(0, at-reach), min(len(runes), at+reach)
	return "    " + string(runes[from:to]) + "\n    " + strings.Repeat(" ", at-from) + "^"
}

// invalidAt returns an InputError for a key.
func invalidAt(key, format string, args ...any) error {
	return under(key, Invalid(format, args...))
}

// under files an InputError under a key, unless it has one already.
func under(key string, err error) error {
	var input *InputError
	if errors.As(err, &input) && input.Key == "" {
		input.Key = key
	}
	return err
}
