package pde

import "slices"

// syntax is a parsed text: a token and its operands. A name with brackets after it has the kind "call" or "index".
type syntax struct {
	token
	args  []*syntax
	known *value // For the kind "known".
}

type parser struct {
	source
	rest  []token
	depth int
}

// binding is how tightly each operator holds its operands. A sign binds between * and ^.
func binding(kind string) int {
	switch kind {
	case "or":
		return 1
	case "and":
		return 2
	case "=", "<", "<=", ">", ">=":
		return comparisonBinding
	case "+", "-":
		return 4
	case "*", "/":
		return signBinding
	case "^":
		return 6
	}
	return 0
}

const (
	comparisonBinding = 3
	signBinding       = 5
)

func (s source) parse() (*syntax, error) {
	tokens, err := s.tokens()
	if err != nil {
		return nil, err
	}
	p := &parser{source: s, rest: tokens}
	tree, err := p.expression(0)
	if err != nil {
		return nil, err
	}
	switch t := p.rest[0]; t.kind {
	case "":
		return tree, nil
	case ")", "]":
		return nil, p.errorAt(t.column, "this bracket closes nothing")
	default:
		return nil, p.errorAt(t.column, "a comma belongs between a function's arguments; write decimals with a point, and join places with \"and\"")
	}
}

func (p *parser) take() token {
	t := p.rest[0]
	if t.kind != "" {
		p.rest = p.rest[1:]
	}
	return t
}

// expression reads operands joined by operators that bind more tightly than floor.
func (p *parser) expression(floor int) (*syntax, error) {
	if p.depth++; p.depth > MaxNesting {
		return nil, p.errorAt(p.rest[0].column, "the expression is nested more than %d deep; name its parts in [define]", MaxNesting)
	}
	defer func() { p.depth-- }()
	left, err := p.operand()
	var compared *syntax // The right side of the comparison just read, so that 0 < x < 1 is two of them.
	for err == nil && binding(p.rest[0].kind) > floor {
		operator := p.take()
		strength := binding(operator.kind)
		if operator.kind == "^" {
			strength = signBinding // So that powers group to the right.
		}
		var right *syntax
		if right, err = p.expression(strength); err != nil {
			break
		}
		if strength == comparisonBinding && compared != nil {
			second := &syntax{token: operator, args: []*syntax{compared, right}}
			left = &syntax{token: token{kind: "and", column: operator.column}, args: []*syntax{left, second}}
		} else {
			left = &syntax{token: operator, args: []*syntax{left, right}}
		}
		if strength == comparisonBinding {
			compared = right
		}
	}
	return left, err
}

func (p *parser) operand() (tree *syntax, err error) {
	t := p.take()
	tree = &syntax{token: t}
	switch t.kind {
	case "-", "+":
		operand, err := p.expression(signBinding)
		return &syntax{token: t, args: []*syntax{{token: token{"number", "0", t.column}}, operand}}, err
	case "(":
		if tree, err = p.expression(0); err == nil {
			err = p.close(t)
		}
	case "name":
		if t.text == "not" && slices.Contains([]string{"name", "number", "(", "-"}, p.rest[0].kind) {
			test, err := p.expression(binding("and"))
			if err != nil {
				return nil, err
			}
			return negated(token{"not", t.text, t.column}, test), nil
		} else if p.rest[0].kind == "(" {
			tree.kind = "call"
			tree.args, err = p.arguments()
		} else if p.rest[0].kind == "[" && !isFunction(t.text) {
			tree.kind = "index"
			tree.args, err = p.index()
		} else if r := p.rest; isFunction(t.text) && r[0].kind == "^" && r[1].kind == "number" && r[2].kind == "(" {
			return nil, p.errorAt(r[0].column, "a function's power comes after its brackets: write %s(x)^%s", t.text, r[1].text)
		}
	case "number":
	case "[":
		return nil, p.errorAt(t.column, squareBracket)
	case "":
		return nil, p.errorAt(t.column, "the text ends where a number, a name or a bracket should come")
	default:
		return nil, p.errorAt(t.column, "%q stands where a number, a name or a bracket should come", t.text)
	}
	if next := p.rest[0]; err == nil && next.kind == "[" {
		return nil, p.errorAt(next.column, squareBracket)
	}
	if next := p.rest[0]; err == nil && slices.Contains([]string{"number", "name", "("}, next.kind) {
		return nil, p.missingOperator(tree, next)
	}
	return tree, err
}

func (p *parser) missingOperator(before *syntax, next token) error {
	switch {
	case before.kind == "name" && isFunction(before.text):
		return p.errorAt(next.column, "a function needs brackets: write %s(%s)", before.text, next.text)
	case next.text == "if":
		return p.errorAt(next.column, "write a choice as if(x < 0, 1, 10)")
	case before.kind == "number" && next.kind == "(":
		return p.errorAt(next.column, "an operator is missing: for a product write %s*(...)", before.text)
	case before.kind == "name" || before.kind == "number":
		return p.errorAt(next.column, "an operator is missing: for a product write %s*%s", before.text, next.text)
	}
	return p.errorAt(next.column, "an operator is missing: for a product write * before %s", next.text)
}

func (p *parser) arguments() ([]*syntax, error) {
	open := p.take()
	var args []*syntax
	for {
		arg, err := p.expression(0)
		if err != nil {
			return nil, err
		}
		if args = append(args, arg); p.rest[0].kind != "," {
			return args, p.close(open)
		}
		p.take()
	}
}

const squareBracket = "square brackets hold only an index, as in x[k]; use round brackets"

func (p *parser) index() ([]*syntax, error) {
	open := p.take()
	arg, err := p.expression(0)
	if err == nil && p.take().kind != "]" {
		err = p.errorAt(open.column, "this bracket is never closed; an index is one number, as in x[k + 1]")
	}
	return []*syntax{arg}, err
}

func (p *parser) close(open token) error {
	switch t := p.take(); t.kind {
	case ")":
		return nil
	case ",":
		return p.errorAt(t.column, "a comma belongs between a function's arguments; write decimals with a point")
	}
	return p.errorAt(open.column, "this bracket is never closed")
}
