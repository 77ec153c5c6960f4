package rundir

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
)

// EncodeJSON writes null for a number that JSON cannot hold.
func EncodeJSON(value any) ([]byte, error) {
	numbers := json.MarshalToFunc(func(e *jsontext.Encoder, v float64) error {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return e.WriteToken(jsontext.Null)
		}
		return e.WriteToken(jsontext.Float(v))
	})
	text, err := json.Marshal(value, json.WithMarshalers(numbers), json.Deterministic(true),
		jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(text, '\n'), err
}
