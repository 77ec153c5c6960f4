package rundir

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/stages"
)

// filler gives every field of a value a content of its own.
type filler struct {
	model *models.Model
	count int
}

func (f *filler) fill(v reflect.Value) {
	f.count++
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			f.fill(field)
		}
	case reflect.Pointer:
		if v.Type() == reflect.TypeOf(f.model) {
			v.Set(reflect.ValueOf(f.model))
			return
		}
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[[]models.Patch]() { // Reading checks that these make sense.
			box := expr.Box{{Low: 0, High: float64(f.count)}}
			v.Set(reflect.ValueOf([]models.Patch{{Box: box, Frame: box, Degrees: legendre.Index{3}}}))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		f.fill(v.Index(0))
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		f.fill(key)
		f.fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Bool:
		v.SetBool(true)
	default: // A number, or a string of one letter.
		v.Set(reflect.ValueOf('a' + f.count).Convert(v.Type()))
	}
}

// A field that is added to the state, and not to what is stored of it, would be lost in a resume.
func TestACheckpointKeepsEveryFieldOfTheState(t *testing.T) {
	m, err := models.New(testbed.Rod(t, "u_x = u", []string{"x = 0", "u = 1"}), models.Spec{Hidden: []int{2}, Activation: "sin"}, 0)
	require.NoError(t, err)
	want, f := stages.State{Model: m}, filler{model: m}
	for _, part := range []any{&want.Sizes, &want.Step, &want.Reported, &want.Network, &want.Windows, &want.Outcome} {
		f.fill(reflect.ValueOf(part).Elem())
	}
	for _, measured := range []*estimate.Measurements{&want.Windows.Memory.Measured, &want.Windows.March.Worst, want.Outcome.Measured} {
		measured.Findings, measured.Outputs = nil, nil // A march has no data, and its verdict finds the outputs anew.
	}
	data, _, err := claimed(t).encode(&Checkpoint{Stages: []*Stage{{State: want}}})
	require.NoError(t, err)
	got, err := decodeCheckpoint("", "", data)
	require.NoError(t, err)
	assert.Equal(t, want, got.Stages[0].State)
}
