package report

import (
	"image/color"

	"gonum.org/v1/plot/palette/moreland"
)

func grey(level uint8) color.Color { return color.Gray{Y: level} }

func rgb(hex uint32) color.Color {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// deformedColour is that of a deformed outline. It shows on white, and on all of the sequential colours.
var deformedColour = rgb(0xe4301a)

// sequential returns n colours from dark to light, evenly spaced in lightness, along the path of viridis.
func sequential(n int) []color.Color {
	colours, err := moreland.NewLuminance([]color.Color{rgb(0x440154), rgb(0x3b528b), rgb(0x21918c), rgb(0x5ec962), rgb(0xfde725)})
	if err != nil { // Only if those do not grow lighter.
		panic(err.Error())
	}
	return colours.Palette(n).Colors()
}

// diverging returns n colours from blue through grey to red. The grey tells zero from the white of a hole.
func diverging(n int) []color.Color {
	colours := moreland.SmoothBlueRed()
	colours.SetMin(0)
	colours.SetMax(float64(n - 1))
	return colours.Palette(n).Colors()
}

// ordered returns colours for n curves that have an order, leaving out the yellow that is lost on white.
func ordered(n int) []color.Color { return sequential(n + 1 + n/6)[:n] }

// distinct returns colours for n curves that have none. The first seven are Okabe and Ito's, for colour-blind readers.
func distinct(n int) []color.Color {
	var colours []color.Color
	for _, hex := range []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x888888} {
		colours = append(colours, rgb(hex))
	}
	if n > len(colours) {
		return ordered(n)
	}
	return colours[:n]
}
