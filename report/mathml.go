package report

import (
	"html"
	"html/template"
	"slices"
	"strings"
	"unicode"

	"github.com/gopinn/gopinn/pde"
)

// markup is MathML in which every text has been escaped.
type markup string

func leaf(tag, text string) markup { return element(tag, markup(html.EscapeString(text))) }

func element(tag string, children ...markup) markup {
	var b strings.Builder
	for _, child := range children {
		b.WriteString(string(child))
	}
	return markup("<" + tag + ">" + b.String() + "</" + tag + ">")
}

func row(children ...markup) markup { return element("mrow", children...) }
func operator(text string) markup   { return leaf("mo", text) }

const thinSpace markup = `<mspace width="0.17em"></mspace>`

// words sets text between formulas.
func words(text string) markup { return leaf("mtext", "\u00a0"+text+"\u00a0") }

func fence(open, shut string, items ...markup) markup {
	inside := list(items)
	if strings.Contains(string(inside), "<mfrac>") || strings.Contains(string(inside), "<mtable>") {
		const tall = `<mo maxsize="2.6em">` // Without a font for mathematics, each pair would outgrow the one within it.
		return row(markup(tall+open+`</mo>`), inside, markup(tall+shut+`</mo>`))
	}
	// A bracket that may stretch takes room on both sides even when it does not.
	return row(markup(`<mo stretchy="false">`+open+`</mo>`), inside, markup(`<mo stretchy="false">`+shut+`</mo>`))
}

func list(items []markup) markup {
	var parts []markup
	for i, item := range items {
		if i > 0 {
			parts = append(parts, operator(","))
		}
		parts = append(parts, item)
	}
	return row(parts...)
}

func display(parts ...markup) template.HTML { return template.HTML(element("math", parts...)) }

// formula typesets an expression, an equation or a place as it was typed. A very long one stays text.
func formula(text string) markup {
	const longest = 1000
	tree, err := pde.ParseSyntax(text)
	if err != nil || len(text) > longest {
		return leaf("mtext", text)
	}
	return bracket(tree, 0)
}

// How tightly each kind of formula holds together on the page, where a fraction needs no brackets.
const (
	either = iota + 1
	both
	relation
	sum
	product
	raised
	atom
)

// bracket typesets a tree, in brackets if it holds together less tightly than least.
func bracket(s *pde.Syntax, least int) markup {
	m, strength := typeset(s)
	if strength < least {
		return fence("(", ")", m)
	}
	return m
}

func typeset(s *pde.Syntax) (m markup, strength int) {
	infix := func(sign markup, strength, right int) (markup, int) {
		return row(bracket(s.Args[0], strength), sign, bracket(s.Args[1], right)), strength
	}
	switch s.Kind {
	case "number":
		return numeral(s.Text)
	case "name":
		return symbol(s.Text), atom
	case "call":
		return call(s)
	case "index":
		return element("msub", symbol(s.Text), bracket(s.Args[0], 0)), atom
	case "not":
		return row(words(s.Kind), bracket(s.Args[0], relation)), relation
	case "or":
		return infix(words(s.Kind), either, either)
	case "and":
		return infix(words(s.Kind), both, both)
	case "+", "-":
		sign := operator(strings.ReplaceAll(s.Kind, "-", "−"))
		if len(s.Args) == 1 {
			return row(sign, bracket(s.Args[0], product)), sum
		}
		return infix(sign, sum, product)
	case "*":
		// -a*b is parsed as (-a)*b, and reads better without the brackets.
		left, strength := typeset(s.Args[0])
		if strength < product && !signed(s.Args[0]) || endsInDerivative(s.Args[0]) {
			left, strength = fence("(", ")", left), product
		}
		sign := thinSpace
		if first := leftmost(s.Args[1]); first.Kind == "number" || first.Kind == "/" && s.Args[0].Kind == "number" {
			sign = operator("⋅")
		}
		return row(left, sign, bracket(s.Args[1], product)), min(strength, product)
	case "/":
		return element("mfrac", bracket(s.Args[0], 0), bracket(s.Args[1], 0)), raised
	case "^":
		return element("msup", bracket(s.Args[0], atom), bracket(s.Args[1], 0)), raised
	}
	return infix(operator(strings.NewReplacer("<=", "≤", ">=", "≥").Replace(s.Kind)), relation, sum)
}

func signed(s *pde.Syntax) bool {
	return len(s.Args) == 1 && s.Kind != "call" || s.Kind == "*" && signed(s.Args[0])
}

// endsInDerivative reports whether a factor that came next would seem to be differentiated too.
func endsInDerivative(s *pde.Syntax) bool {
	if s.Kind == "*" || s.Kind == "-" && len(s.Args) == 1 {
		return endsInDerivative(s.Args[len(s.Args)-1])
	}
	return s.Kind == "call" && slices.Contains([]string{"diff", "laplace", "laplacian", "grad", "div"}, s.Text)
}

func leftmost(s *pde.Syntax) *pde.Syntax {
	for s.Kind == "*" || s.Kind == "^" {
		s = s.Args[0]
	}
	return s
}

func numeral(text string) (markup, int) {
	digits, exponent, found := strings.Cut(shortExponent(strings.ToLower(text)), "e")
	if !found || exponent == "" {
		return leaf("mn", strings.ReplaceAll(digits, "-", "−")), atom
	}
	ten := element("msup", leaf("mn", "10"), leaf("mn", strings.ReplaceAll(exponent, "-", "−")))
	if digits == "1" {
		return ten, raised
	}
	return row(leaf("mn", digits), operator("×"), ten), product
}

// symbol typesets a name, such as lambda, x1 or u_xx.
func symbol(name string) markup {
	base, below, _ := strings.Cut(name, "_")
	m := leaf("mi", pde.Letter(base))
	if stem := strings.TrimRightFunc(base, unicode.IsDigit); stem != base && len([]rune(pde.Letter(stem))) == 1 {
		m = element("msub", leaf("mi", pde.Letter(stem)), leaf("mn", base[len(stem):]))
	}
	if below == "" {
		return m
	}
	var parts []markup
	for _, r := range pde.Letter(below) {
		parts = append(parts, leaf(map[bool]string{true: "mi", false: "mn"}[unicode.IsLetter(r)], string(r)))
	}
	return element("msub", m, row(parts...))
}

func call(s *pde.Syntax) (markup, int) {
	args := make([]markup, len(s.Args))
	strength := 0 // Of the first.
	for i := len(args) - 1; i >= 0; i-- {
		args[i], strength = typeset(s.Args[i])
	}
	operand := args[0]
	if strength < atom {
		operand = fence("(", ")", operand)
	}
	const nabla, delta markup = `<mi mathvariant="normal">∇</mi>`, `<mi mathvariant="normal">Δ</mi>`
	switch name := s.Text; {
	case name == "sqrt":
		return element("msqrt", args...), atom
	case name == "abs":
		return fence("|", "|", args...), atom
	case name == "norm":
		return fence("‖", "‖", args...), atom
	case name == "laplace" || name == "laplacian":
		return row(delta, operand), product
	case name == "grad":
		return row(nabla, operand), product
	case name == "div":
		return row(nabla, operator("⋅"), operand), product
	case name == "dot" && len(args) == 2:
		return fence("⟨", "⟩", args...), atom
	case name == "diff":
		return row(element("msub", leaf("mi", "∂"), row(args[1:]...)), operand), product
	case name == "integral":
		if strength >= product {
			operand = args[0]
		}
		return row(operator("∫"), operand, thinSpace, leaf("mtext", "d"), leaf("mi", "V")), product
	case (name == "sum" || name == "product") && (len(args) == 2 || len(args) == 4):
		if strength >= product {
			operand = args[0]
		}
		sign := operator(map[string]string{"sum": "∑", "product": "∏"}[name])
		if len(args) == 2 {
			return row(element("munder", sign, args[1]), operand), sum
		}
		return row(element("munderover", sign, row(args[1], operator("="), args[2]), args[3]), operand), sum
	case name == "if" && len(args) == 3:
		return row(operator("{"), element("mtable",
			element("mtr", element("mtd", args[1]), element("mtd", words("if"), args[0])),
			element("mtr", element("mtd", args[2]), element("mtd", words("otherwise"))))), sum
	}
	return row(symbol(s.Text), fence("(", ")", args...)), atom
}
