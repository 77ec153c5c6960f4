package units

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// unit is a factor times a product of powers of dimensions.
type unit struct {
	factor  float64
	powers  map[string]float64
	unknown bool // Some of it is a word that has no definition.
}

func number(v float64) unit { return unit{factor: v, powers: map[string]float64{}} }

func dimension(name string, unknown bool) unit { return unit{1, map[string]float64{name: 1}, unknown} }

// times returns u times a power of v.
func (u unit) times(v unit, power float64) unit {
	w := unit{u.factor * math.Pow(v.factor, power), maps.Clone(u.powers), u.unknown || v.unknown}
	for name, p := range v.powers {
		if w.powers[name] += p * power; w.powers[name] == 0 {
			delete(w.powers, name)
		}
	}
	return w
}

// named looks up one word, whole before it tries a prefix, so that min is no milli-inch.
func named(word string) unit {
	if u, ok := lookUp(word, false); ok {
		return u
	}
	for _, p := range prefixes {
		for _, prefix := range append(strings.Fields(p.symbols), p.word, strings.ToUpper(p.word[:1])+p.word[1:]) {
			if rest, ok := strings.CutPrefix(word, prefix); ok {
				if u, ok := lookUp(rest, true); ok {
					return number(p.factor).times(u, 1)
				}
			}
		}
	}
	return dimension(word, true)
}

func lookUp(word string, prefixed bool) (unit, bool) {
	lower := strings.ToLower(word)
	for _, d := range definitions {
		words := strings.Fields(d.words)
		matches := slices.Contains(strings.Fields(d.symbols), word) || slices.Contains(words, lower) || slices.Contains(words, strings.TrimSuffix(lower, "s"))
		switch {
		case !matches || prefixed && !d.prefixed:
		case d.of == "":
			return dimension(d.symbols, false), true
		default:
			return number(d.factor).times(parse(d.of), 1), true
		}
	}
	return unit{}, false
}

var spellings = strings.NewReplacer("**", "^", "−", "-", "⁻", "^-", "¹", "^1", "²", "^2", "³", "^3", "⁴", "^4", "⁵", "^5", "⁶", "^6",
	"º", "°", "˚", "°", "℃", "°C", "℉", "°F", "\u00a0", " ", " per ", "/", "{", "(", "}", ")", "[", "(", "]", ")")

var (
	degrees = regexp.MustCompile(`(?i)(°|\bdeg(?:rees?)?\.?)[ _]*([CFKR])(?:elsius|ahrenheit|elvin)?\b`)
	// A piece is a number, a word or a bracket, with any power; or a sign of a product or a quotient.
	piece = regexp.MustCompile(`^ *(?:(x?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[\pL°%‰"_]+|\))(?:\^\(([-+]?[\d.]+)\)|\^([-+]?\d+(?:\.\d+)?)|(-?\d+))?|([(/*·⋅×.]))`)
)

func tidy(text string) string {
	text = strings.ReplaceAll(spellings.Replace(strings.TrimSpace(text)), "^-^", "^-")
	return degrees.ReplaceAllString(text, "°$2")
}

// parse reads a unit. All that follows a slash divides, as people mean by W/m K. Text of no such form is a dimension.
func parse(text string) unit {
	const longest = 100
	type level struct {
		unit
		sign float64
	}
	rest, open := tidy(text), []level{{number(1), 1}}
	if rest == "-" {
		return number(1)
	}
	for rest != "" {
		m, top := piece.FindStringSubmatch(rest), &open[len(open)-1]
		if m == nil || m[1] == ")" && len(open) == 1 || len(text) > longest {
			return dimension(text, true)
		}
		rest = rest[len(m[0]):]
		power, err := strconv.ParseFloat(m[2]+m[3]+m[4], 64)
		if err != nil {
			power = 1
		}
		switch v, err := strconv.ParseFloat(strings.TrimPrefix(m[1], "x"), 64); {
		case m[5] == "(":
			open = append(open, level{number(1), 1})
		case m[5] == "/":
			top.sign = -1
		case m[5] != "":
		case m[1] == ")":
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			outer.unit = outer.times(top.unit, outer.sign*power)
		case err == nil && strings.ContainsAny(m[1], "0123456789"):
			top.unit = top.times(number(v), top.sign*power)
		default:
			top.unit = top.times(named(m[1]), top.sign*power)
		}
	}
	if u := open[0].unit; len(open) == 1 && u.factor > 0 && !math.IsInf(u.factor, 0) {
		return u
	}
	return dimension(text, true)
}

// Known reports whether a text is a unit whose every part has a definition.
func Known(text string) bool { return text != "" && !parse(text).unknown }

// Conversion takes a value in one unit to Scale times it plus Shift, in another.
type Conversion struct{ Scale, Shift float64 }

// Same is the conversion between two spellings of one unit.
func Same() Conversion { return Conversion{Scale: 1} }

// Convert returns the conversion between two units, if they measure the same thing. A temperature has its offset
// where it stands alone, unless either unit is a difference, such as ΔK.
func Convert(from, to string) (Conversion, bool) {
	from, fromDifference := difference(tidy(from))
	to, toDifference := difference(tidy(to))
	from, to = asTemperature(from, to), asTemperature(to, from)
	a, b := parse(from), parse(to)
	if !maps.Equal(a.powers, b.powers) {
		return Conversion{}, false
	}
	c := Conversion{Scale: rounded(a.factor / b.factor)}
	if !fromDifference && !toDifference {
		c.Shift = rounded((zeroOf(from) - zeroOf(to)) / b.factor)
	}
	return c, true
}

func difference(text string) (string, bool) {
	for _, prefix := range []string{"Δ", "∆", "delta_", "delta "} {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return strings.TrimSpace(rest), true
		}
	}
	return text, false
}

// asTemperature reads a bare C or F as degrees where the other unit is a temperature, or the other of those letters.
func asTemperature(text, other string) string {
	bare := func(s string) bool { return s == "C" || s == "F" }
	if bare(text) && (bare(other) || maps.Equal(parse(other).powers, parse("K").powers)) {
		return "°" + text
	}
	return text
}

// rounded drops the rounding of a chain of factors, so that a millilitre is exactly a cubic centimetre.
func rounded(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 9, 64), 64)
	if math.Abs(short-v) <= 1e-14*math.Abs(v) {
		return short
	}
	return v
}

// Of returns converted values.
func (c Conversion) Of(values []float64) []float64 {
	times, over := c.Scale, 1.0
	if inverse := rounded(1 / c.Scale); inverse == math.Round(inverse) { // 9/1000 is the 0.009 that would be typed, and 9*0.001 is not.
		times, over = 1, inverse
	}
	converted := make([]float64, len(values))
	for i, v := range values {
		converted[i] = v*times/over + c.Shift
	}
	return converted
}
