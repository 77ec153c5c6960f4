package units

import (
	"math"
	"strings"
)

// definition is a multiple of other units. One with none is a dimension.
type definition struct {
	symbols, words string // A word is read in any letter case, and with an s for the plural.
	factor         float64
	of             string
	prefixed       bool
}

// The factors are those of the SI Brochure and of NIST's Special Publication 811.
var definitions = []definition{
	{"m", "metre meter", 1, "", true},
	{"g", "gram gramme", 1, "", true},
	{"s", "sec second", 1, "", true},
	{"A", "amp ampere", 1, "", true},
	{"K", "kelvin °k degk", 1, "", true},
	{"mol", "mole", 1, "", true},
	{"rad", "radian", 1, "", true}, // A dimension, so that Hz is not taken for rad/s.

	{"", "min minute", 60, "s", false},
	{"h", "hr hour", 3600, "s", false},
	{"d", "day", 24, "h", false},
	{"", "wk week", 7, "d", false},
	{"a y", "yr year", 365.25, "d", false},
	{"Hz", "hertz", 1, "1/s", true},
	{"°", "deg degree", math.Pi / 180, "rad", false},
	{"", "rev revolution", 360, "deg", false},
	{"", "rpm", 1, "rev/min", false},

	{"", "micron", 1, "um", false},
	{"Å", "angstrom", 0.1, "nm", false},
	{`"`, "in inch inches", 0.0254, "m", false},
	{"", "ft foot feet", 0.3048, "m", false},
	{"", "yd yard", 0.9144, "m", false},
	{"mi", "mile", 1609.344, "m", false},
	{"", "mph", 1, "mi/h", false},
	{"ha", "hectare", 1e4, "m2", false},
	{"L l", "litre liter", 1e-3, "m3", true},
	{"cc", "", 1, "cm3", false},
	{"t", "tonne", 1000, "kg", false},
	{"", "lb lbm", 0.45359237, "kg", false},
	{"M", "molar", 1, "mol/L", true},

	{"N", "newton", 1, "kg m/s2", true},
	{"", "lbf", 9.80665, "lb m/s2", false},
	{"Pa", "pascal", 1, "N/m2", true},
	{"bar", "bar", 1e5, "Pa", true},
	{"", "atm", 101325, "Pa", false},
	{"", "torr", 1.0 / 760, "atm", false},
	{"mmHg", "", 133.322387415, "Pa", false},
	{"", "psi", 1, "lbf/in2", false},
	{"", "ksi", 1000, "psi", false},
	{"P", "poise", 0.1, "Pa s", true},
	{"St", "", 1, "cm2/s", true},
	{"J", "joule", 1, "N m", true},
	{"cal", "calorie", 4.184, "J", true},
	{"eV", "", 1.602176634e-19, "J", true},
	{"W", "watt", 1, "J/s", true},
	{"Wh", "", 1, "W h", true},

	{"C", "coulomb", 1, "A s", true},
	{"Ah", "", 1, "A h", true},
	{"V", "volt", 1, "W/A", true},
	{"Ω Ω Ohm", "ohm", 1, "V/A", true}, // The Greek letter, and the sign.
	{"S", "siemens", 1, "A/V", true},
	{"F", "farad", 1, "C/V", true},
	{"H", "henry", 1, "V s/A", true},
	{"Wb", "weber", 1, "V s", true},
	{"T", "tesla", 1, "Wb/m2", true},

	{"", "°c degc celsius", 1, "K", false},
	{"", "°f degf fahrenheit", 5.0 / 9, "K", false},
	{"", "°r degr rankine", 5.0 / 9, "K", false},

	{"", "dimensionless", 1, "1", false},
	{"%", "percent", 1e-2, "1", false},
	{"‰", "", 1e-3, "1", false},
	{"", "ppm", 1e-6, "1", false},
	{"", "ppb", 1e-9, "1", false},
	{"", "thousand", 1e3, "1", false},
	{"", "million", 1e6, "1", false},
}

var prefixes = []struct {
	symbols, word string
	factor        float64
}{
	{"T", "tera", 1e12}, {"G", "giga", 1e9}, {"M", "mega", 1e6}, {"k", "kilo", 1e3}, {"h", "hecto", 1e2},
	{"d", "deci", 1e-1}, {"c", "centi", 1e-2}, {"m", "milli", 1e-3}, {"u µ μ", "micro", 1e-6}, {"n", "nano", 1e-9},
	{"p", "pico", 1e-12}, {"f", "femto", 1e-15},
}

// zeroOf returns the temperature in kelvins at which a scale reads zero.
func zeroOf(scale string) float64 {
	switch strings.ToLower(scale) {
	case "°c", "degc", "celsius":
		return 273.15
	case "°f", "degf", "fahrenheit":
		return 459.67 * 5 / 9
	}
	return 0
}

// common lists the units that a coordinate is likely to have.
const common = "ns us ms s min h d wk yr nm um mm cm m km in ft rad deg"
