package units_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/units"
)

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		value    float64
		from, to string
		want     float64
	}{
		{2, "min", "s", 120}, {2, "Minutes", "sec", 120}, {5, "ms", "s", 0.005}, {5, "msec", "seconds", 0.005}, {36, "hrs", "days", 1.5},
		{1, "year", "d", 365.25}, {3, "µm", "mm", 0.003}, {3, "μm", "um", 3}, {1, "ft", "in", 12}, {1, "Kilometres", "m", 1000},
		{36, "km/h", "m s^-1", 10}, {1, "m·s⁻²", "cm/s2", 100}, {1, "g/cm³", "kg m-3", 1000}, {60, "L/min", "m**3/s", 1e-3},
		{1, "W/(m K)", "mW/mm/°C", 1}, {1, "kJ/kg K", "J/(kg*K)", 1000}, {1, "kWh", "MJ", 3.6}, {1, "cP", "Pa.s", 1e-3},
		{1, "psi", "kPa", 6.894757293168}, {1, "atm", "mbar", 1013.25}, {1, "mM", "mol/m^3", 1}, {1, "kΩ", "V/mA", 1},
		{1, "1/min", "Hz", 1.0 / 60}, {60, "rpm", "rad/s", 2 * math.Pi}, {180, "°", "rad", math.Pi}, {5, "%", "-", 0.05},
		{2, "thousands", "1", 2000}, {2, "10^3 m", "m", 2000}, {2, "x1000", "1", 2000}, {2, "cells/mL", "cells per litre", 2000},
		{7, "a.u.", "a.u.", 7}, {7, "$", "$", 7}, {1, "mm/s^0.5", "m s^(-0.5)", 1e-3},
		{20, "°C", "K", 293.15}, {212, "deg F", "degC", 100}, {20, "C", "K", 293.15}, {-40, "F", "C", -40}, {300, "K", "℃", 26.85},
		{20, "degrees Celsius", "mK", 293150}, {9, "°F", "ΔK", 5}, {60, "°C/min", "K/s", 1}, {1, "mC", "C", 1e-3},
	} {
		if conversion, ok := units.Convert(c.from, c.to); assert.True(t, ok, c) {
			assert.InEpsilon(t, c.want, conversion.Of([]float64{c.value})[0], 1e-12, c)
		}
	}
}

func TestNothingIsConvertedByAGuess(t *testing.T) {
	for _, pair := range [][2]string{{"m", "s"}, {"S", "s"}, {"month", "d"}, {"Hz", "rad/s"}, {"W/mK", "W/(m K)"}, {"counts", "1"}, {"m)", "m"}, {"0 m", "m"}} {
		_, ok := units.Convert(pair[0], pair[1])
		assert.False(t, ok, pair)
	}
}

func TestRoundNumbersStayRound(t *testing.T) {
	conversion, _ := units.Convert("mm", "m")
	assert.Equal(t, []float64{0.009}, conversion.Of([]float64{9}))
	conversion, _ = units.Convert("mL", "cm3")
	assert.Equal(t, units.Same(), conversion)
}
