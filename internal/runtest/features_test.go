package runtest_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/testbed/platform"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/stages"
)

var everyCombination = flag.Bool("every-combination", false, "train every feature with every optimiser, kind of stage and backend")

// diffusion is a problem to which features are added.
const diffusion = `
accept = inf
domain.x = [0, 1]
domain.t = [0, 1]
constants.a = 1
equations.heat = "u_t = 0.1*laplace(u)"
conditions.initial = { at = "t = 0", equation = "u = 1 + a*cos(2*pi*x)" }
points.heat = 32
points.initial = 16
model.hidden = [4, 4]
`

func features() map[string]string {
	return map[string]string{
		"system":    `fields = ["u", "v"]; equations.flux = "v = -u_x"; points.flux = 16`,
		"periodic":  `domain.periodic = ["x"]`,
		"hole":      `domain.y = [0, 1]; domain.inside = ["(x - 0.5)^2 + (y - 0.5)^2 >= 0.04"]; conditions.walls = { at = "boundary", equation = "u_n + u = n_x" }; points.walls = 16`,
		"integral":  `conditions.mass = { at = "t = 1", equation = "integral(u) = a" }`,
		"unknown":   `unknowns.c = { start = 0.2, min = 0.199, max = 0.201 }; conditions.level = { at = "x = 0.5 and t = 0", equation = "c = a*u" }`,
		"function":  `fields = { u = ["x", "t"], k = ["x"] }; equations.source = "diff(k*u_x, x) = a"; points.source = 16`,
		"data":      `data.sensors.file = "shipped:sensors.csv"; points.sensors = 16`,
		"table":     `tables.wall = { file = "shipped:wall.csv", of = "t", column = "temperature" }; conditions.heated = { at = "x = 0.25", equation = "u = wall(t)" }; points.heated = 16`,
		"parameter": `domain.nu = [1, 2]; domain.parameters = ["nu"]; conditions.side = { at = "x = 1", equation = "u = nu" }; points.side = 16`,
		"ball":      `domain.r = { ball = 1, dim = 3 }`,
		"resample":  `resample = true`,
		"mscale":    `model.kind = "mscale"; model.scales = [1, 2]; model.train_scales = true`,
		"float32":   `precision = "float32"`,
	}
}

// TestEveryFeatureTrainsAndResumes covers each pair of a feature, an optimiser and a kind of stage on go, and each of
// them once on XLA, where every graph has to be compiled. With -every-combination it covers their product on both.
func TestEveryFeatureTrainsAndResumes(t *testing.T) {
	chain := func(backend string, first, length int, names ...string) {
		t.Run(fmt.Sprint(backend, "/", strings.Join(names, "+"), "/from ", methods()[first]), func(t *testing.T) {
			if backend != "go" {
				platform.NeedXLA(t)
			}
			trainAndResume(t, backend, names, slices.Repeat(methods(), 2)[first:first+length])
		})
	}
	for i, name := range slices.Sorted(maps.Keys(features())) {
		if !*everyCombination {
			chain("go", i%5, 5, name)
			continue
		}
		for first := range methods() {
			chain("go", first, 3, name)
			chain("cpu", first, 3, name)
		}
	}
	chain("cpu", 0, 3, "function", "periodic", "integral", "unknown", "data", "table", "mscale")
	chain("cpu", 3, 2, "system", "hole", "parameter", "float32")
	chain("cpu", 0, 1, "ball", "resample")
}

// trainAndResume runs a stage for each of some methods: pretrain, then adapt and finetune in turn. Each changes a
// constant, so that it has something to learn. One run is unbroken, and the other is stopped in every stage.
func trainAndResume(t *testing.T, backend string, names, methods []string) {
	text, stopAt := diffusion, map[string]int{}
	for _, name := range names {
		text += strings.ReplaceAll(features()[name], "; ", "\n") + "\n"
	}
	for i, method := range methods {
		kind, steps := []stages.Kind{stages.Finetune, stages.Adapt}[i%2], 40
		if i == 0 {
			kind = stages.Pretrain
		}
		switch resample := slices.Contains(names, "resample"); { // Long enough for the points to have moved by the stop.
		case method == optim.LM && resample:
			steps, stopAt[method] = 32, 28
		case method == optim.LM:
			steps, stopAt[method] = 8, 4
		case resample:
			steps, stopAt[method] = 1020, 1010
		default:
			stopAt[method] = 20
		}
		settings := optimizer(method, steps)
		if method == optim.SGD && steps > 1000 { // A long L-BFGS run leaves curvature on which the default rate diverges.
			settings = strings.Replace(settings, " }", ", rate = 1e-4 }", 1)
		}
		text += fmt.Sprintf("[[stages]]\nname = %q\nkind = %q\nconstants.a = %g\n%s\n", method, kind, 1+0.3*float64(i), settings)
	}
	e, dir := runtest.Parse(t, text), t.TempDir()

	unbroken := runtest.Attempt(t, e, gopinn.Options{Out: t.TempDir(), Backend: backend}, func(p gopinn.Progress) bool {
		if c, bounded := p.Unknowns["c"]; bounded {
			assert.True(t, 0.199 <= c && c <= 0.201, "%s, step %d: c is %v", p.Stage, p.Step, c)
		}
		return false
	})
	require.NoError(t, unbroken.Outcome)
	o := gopinn.Options{Out: dir, Backend: backend}
	for _, method := range methods {
		rows := rowsOf(t, unbroken, method)
		first, last := rows[0], rows[len(rows)-1]
		assert.Less(t, last.Loss-last.Terms[stages.Teacher], first.Loss-first.Terms[stages.Teacher], method)
		runtest.InterruptAt(t, e, o, method, min(stopAt[method], rows[len(rows)-2].Step))
	}
	require.NoError(t, runtest.Attempt(t, e, o, nil).Outcome)
	runtest.RequireSameRun(t, unbroken.Dir, dir)
}
