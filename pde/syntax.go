package pde

// Syntax is a text as it was typed, before its names have meanings. It is for typesetting.
type Syntax struct {
	Kind string // "number", "name", "call", "index", or an operator: + - * / ^ = < <= > >= and or not.
	Text string
	Args []*Syntax // A sign has one, and so has not.
}

// ParseSyntax returns the tree of an expression, an equation or a place.
func ParseSyntax(text string) (*Syntax, error) {
	tree, err := source{text: text}.parse()
	if err != nil {
		return nil, err
	}
	return tree.export(), nil
}

func (s *syntax) export() *Syntax {
	out := &Syntax{Kind: s.kind, Text: s.text}
	for i, arg := range s.args {
		// The parser reads a sign as a sum with a 0 that stands in the sign's own column.
		if i > 0 || arg.column != s.column {
			out.Args = append(out.Args, arg.export())
		}
	}
	return out
}

// Letter returns the Greek letter that a name spells out, or else the name.
func Letter(name string) string {
	for i := 0; i < len(greekLetters); i += 2 {
		if greekLetters[i+1] == name {
			return greekLetters[i]
		}
	}
	return name
}
