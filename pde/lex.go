package pde

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a number, a name or an operator. At the end of the text its kind is "".
type token struct {
	kind   string // "number", "name", or the operator in its plain spelling.
	text   string
	column int
}

// source is a text being read, and where it came from.
type source struct{ key, text string }

func (s source) errorAt(column int, format string, args ...any) error {
	return &InputError{Key: s.key, Text: s.text, Column: column, Message: fmt.Sprintf(format, args...)}
}

var numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+−]?\d+)?`)

var groupPattern = regexp.MustCompile(`^\.[\pL\pN_]+\(?`)

// spellings maps the ways to type an operator to its plain one, longest first.
var spellings = [][2]string{
	{"**", "^"}, {"==", "="}, {"<=", "<="}, {">=", ">="}, {"&&", "and"}, {"||", "or"},
	{"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"}, {"^", "^"}, {"(", "("}, {")", ")"}, {",", ","}, {"[", "["}, {"]", "]"},
	{"=", "="}, {"<", "<"}, {">", ">"}, {"&", "and"}, {"≤", "<="}, {"≥", ">="},
	{"−", "-"}, {"–", "-"}, {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∗", "*"}, {"÷", "/"},
}

const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"

func (s source) tokens() ([]token, error) {
	if n := utf8.RuneCountInString(s.text); n > MaxLength {
		return nil, invalidAt(s.key, "the expression has %d characters, and the limit is %d; name its parts in [define]", n, MaxLength)
	}
	var tokens []token
	column := 1
	for rest := s.text; rest != ""; {
		next, size := scan(rest)
		if size == 0 {
			r, _ := utf8.DecodeRuneInString(rest)
			return nil, s.errorAt(column, "%q has no meaning here%s", string(r), characterHint(r))
		}
		for _, t := range next {
			t.column = column
			tokens = append(tokens, t)
		}
		column += utf8.RuneCountInString(rest[:size])
		rest = rest[size:]
	}
	return append(tokens, token{column: column}), nil
}

// scan reads what starts the text, and says how many bytes it took: none if it is not understood.
func scan(text string) ([]token, int) {
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); rest != text {
		return nil, len(text) - len(rest)
	}
	if number := numberPattern.FindString(text); number != "" {
		return []token{{kind: "number", text: strings.ReplaceAll(number, "−", "-")}}, len(number)
	}
	if name := leadingName(text); name == "and" || name == "or" {
		return []token{{kind: name, text: name}}, len(name)
	} else if name != "" {
		// A group's name follows its shape's after a dot. A function with a prefix is left to be refused.
		if group := groupPattern.FindString(text[len(name):]); !strings.HasSuffix(group, "(") {
			name += group
		}
		return []token{{kind: "name", text: name}}, len(name)
	}
	if raised := text[:len(text)-len(strings.TrimLeft(text, superscripts))]; raised != "" {
		plain := strings.Map(func(r rune) rune {
			return rune("0123456789-"[utf8.RuneCountInString(superscripts[:strings.IndexRune(superscripts, r)])])
		}, raised)
		return []token{{kind: "^", text: raised}, {kind: "number", text: plain}}, len(raised)
	}
	for _, s := range spellings {
		if strings.HasPrefix(text, s[0]) {
			return []token{{kind: s[1], text: s[0]}}, len(s[0])
		}
	}
	return nil, 0
}

// leadingName returns the name that starts the text: a letter, then letters, digits and underscores.
func leadingName(text string) string {
	for i, r := range text {
		if !unicode.IsLetter(r) && (i == 0 || r != '_' && !unicode.IsDigit(r)) {
			return text[:i]
		}
	}
	return text
}

func characterHint(r rune) string {
	switch r {
	case '\'', '′', '″', '’', '"', '∂':
		return "; write a derivative as u_x, u_xx or diff(u, x, x)"
	case '_':
		return "; only a name takes a subscript: write diff(u^2, x) for (u^2)_x"
	case '∇', '∆':
		return "; write laplace(u), or div(a*grad(u))"
	case '{', '}':
		return "; use round brackets, and none in a derivative such as u_xx"
	case '|':
		return "; write abs(u) for an absolute value, and \"or\" between comparisons"
	case '√':
		return "; write sqrt(x)"
	case '∫':
		return "; write integral(u)"
	case '.':
		return "; write *, /, ^ and function names with no dot or prefix"
	case '\\':
		return "; write plain text, not LaTeX: pi, sin(x), a/b"
	case '?', ':':
		return "; write a choice as if(x < 0, 1, 10)"
	case '!', '≠':
		return "; compare with <, <=, > or >="
	case ';':
		return "; give each equation a text of its own"
	}
	return ""
}
