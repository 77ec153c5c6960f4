package experiments_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/pde"
)

// refused checks that an error is bad input, and holds the parts of want between " ~ ", in order.
func refused(t *testing.T, err error, want string) {
	t.Helper()
	if assert.ErrorAs(t, err, new(*pde.InputError), want) {
		assert.Regexp(t, "(?s)"+strings.ReplaceAll(regexp.QuoteMeta(want), " ~ ", ".*"), err.Error())
	}
}

func TestFaultsInAFile(t *testing.T) {
	edit := func(old, with string) string { return strings.Replace(heat, old, with, 1) }
	const stage = heat + "[[stages]]\nname = \"a\"\n"
	dir := folder(t, map[string]string{"gap.csv": "x,t,u\n0,0,1\n0,,1\n", "far.csv": "x,t,u\n9,0,1\n", "bare.csv": "x,t,w\n0,0,1\n", "large.csv": ""})
	require.NoError(t, os.Truncate(filepath.Join(dir, "large.csv"), 129<<20))
	for _, c := range [][2]string{
		{"", "f.toml: domain is missing"},
		{"tolerence = 1\n" + heat, "f.toml:1: tolerence: unknown key; did you mean ~ tolerance"},
		{edit("[equations]", "[equation]"), "f.toml:6: equation: unknown key ~ equations"},
		{edit("{ at =", "{ att ="), "f.toml:9: conditions.walls.att: unknown key"},
		{edit("t = [0, 1]", "t = [0, 1]\nperiodc = [\"x\"]"), "f.toml:4: domain.periodc: unknown key ~ periodic"},
		{edit("[-1, 1]", "[-1, 0, 1]"), "f.toml:2: domain.x: expected an interval"},
		{edit("[-1, 1]", "{ ball = 1 }"), "f.toml:2: domain.x: dim is missing"},
		{edit("t = [0, 1]", "time = [0, 1]"), "f.toml:3: domain.time: ~ call the interval t"},
		{edit("alpha =", "λ ="), `f.toml:5: ~ start of key; write ~ "λ" in straight quotes`},
		{edit("0.1", "nan"), "f.toml:5: constants.alpha: expected a finite number"},
		{edit("alpha*u_xx", "alpa*u_xx"), "f.toml:7: equations.heat: column 7 ~ alpha ~ u_t = alpa*u_xx\n          ^"},
		{edit(`"u = 0"`, "[\n\"u = 0\",\n\"u = (\"]"), "f.toml:11: conditions.walls.equation: column"},
		{edit(`"u_t = alpha*u_xx"`, "u_t = u_xx"), "f.toml:7: ~ not valid TOML ~ in straight quotes ~ ^"},
		{edit("alpha = 0.1", "alpha = 0.1\nalpha = 2"), "f.toml:6: ~ already"},
		{edit("alpha = 0.1", "alpha\u00a0= 0.1"), "f.toml:5: ~ non-breaking spaces"},
		{edit("walls =", "#"), "f.toml:7: equations.heat: ~ accept = inf"},
		{edit("t = 0", "t = 2"), "f.toml:10: conditions.initial.at ~ no point"},
		{edit("walls", "heat"), "f.toml:9: conditions.heat: the name is already that of equations.heat"},
		{edit("walls", "teacher"), "the teacher term"},
		{edit("walls", "loss"), "history.csv"},
		{edit("walls", `"=1+1"`), "a name begins with a letter"},
		{heat + "accept = 0.1\n", "f.toml:12: conditions.accept ~ move it above the first [table]"},
		{"seed = -1\n" + heat, "seed: expected a whole number"},
		{"accept = \"x\"\n" + heat, `accept: expected a number above 0, or inf, but found "x"`},
		{"precision = \"float16\"\n" + heat, `precision: "float16" is unknown`},
		{"fields = []\n" + heat, "fields: expected one name or more"},
		{"extends = \"haet\"\n", "f.toml:1: extends: ~ did you mean ~ heat"},
		{"weights = { wall = 1 }\n" + heat, "weights.wall: no equation, condition or data set ~ walls"},
		{"weights = { walls = -1 }\n" + heat, "weights.walls: expected a finite number above 0"},
		{"weights = { teacher = 1 }\n" + heat, "weights.teacher: this would be ignored"},
		{"keep_teacher = true\n" + heat, "keep_teacher: this would be ignored"},
		{"points = { heat = 1e9 }\n" + heat, "points.heat ~ limit of 10000000"},
		{"optimizer = \"adam\"\n" + heat, "optimizer: expected a table with some of the keys method, steps"},
		{"optimizer = { method = \"lbfgs\", rate = 0.1 }\n" + heat, "optimizer.rate: rate is not a setting of lbfgs"},
		{"optimizer = [{ method = \"adam\", step = 1 }]\n" + heat, "optimizer.adam.step: unknown key ~ steps"},
		{"optimizer = { steps = 0 }\n" + heat, "optimizer.steps: expected a whole number from 1"},
		{"optimizer = { method = \"adam\", sigma.rate = 1 }\n" + heat, "optimizer.sigma: this would be ignored"},
		{"optimizer = { stepz = 1 }\n" + stage + "optimizer = { steps = 1 }", "f.toml:1: optimizer.stepz: unknown key"},
		{heat + "[model]\nkind = \"mlp\"\nscales = [1, 2]", "f.toml:14: model.scales: ~ mscale"},
		{heat + "[model]\nactivation = \"relu\"", "f.toml:13: model.activation"},
		{heat + "[model]\nhidden = [1e5, 1e5]", "model.hidden ~ the limits are"},
		{heat + "[model]\nfeatures = [\"u\"]", "model.features: a feature is a function of the coordinates"},
		{heat + "[reference]\nv = \"x\"", "f.toml:13: reference.v: unknown key"},
		{heat + "[reference]\nu = \"u\"", "cannot depend on a field"},
		{heat + "[reference]\nu = \"sqrt(x)\"", "reference.u: it is NaN at x = -"},
		{heat + "[reference]\nu = \"x\"\nfile = \"far.csv\"", "reference.u: this would be ignored"},
		{heat + "[reference]\nfile = \"far.csv\"", "no row of far.csv lies inside"},
		{heat + "[data]\np = { file = \"gap.csv\" }", "f.toml:13: data.p: gap.csv, line 3: u is measured, but the coordinate t has a gap"},
		{heat + "[data]\np = { file = \"far.csv\" }", "far.csv, line 2 ~ outside the domain"},
		{heat + "[data]\np = { file = \"bare.csv\" }", "no column for any field"},
		{heat + "[data]\np = { file = \"none.csv\" }", "none.csv: there is no such file"},
		{heat + "[data]\np = { file = \"large.csv\" }", "past the limit of 128 MiB"},
		{heat + "[data]\np = { file = \"far.csv\", noise = 1 }", "data.p.noise: this would be ignored"},
		{heat + "[data]\np = { u = \"x\" }", "points is missing"},
		{"points.p = 9\n" + heat + "[data]\np = { u = \"x\", points = 3 }", "only 3 points"},
		{heat + "[stages]\nname = \"a\"", "[[stages]]"},
		{heat + "[[stages]]\nname = \"../a\"", "a stage's name"},
		{heat + strings.Repeat("[[stages]]\n", 257), "the limit is 256"},
		{stage + "train = \"svd\"", "f.toml:14: stages.a.train: only a finetune stage"},
		{stage + "weights.teacher = 1", "only an adapt stage has a teacher"},
		{stage + "kind = \"pretrain\"\nfrom = \"b\"", "starts from fresh weights"},
		{stage + "kind = \"adapt\"", "nothing to start from"},
		{stage + "seed = 1", "stages.a.seed: unknown key ~ move it above"},
		{stage + "constants.alfa = 1", "no such constant ~ alpha"},
		{stage + "constants.alpha = \"1/\"", "stages.a.constants: with these constants"},
		{stage + "domain.t = [0, 2]", "reaches outside the experiment's [0, 1]"},
		{stage + "domain.t = [1, 0]", "is empty"},
		{stage + "domain.y = [0, 1]", "stages.a.domain.y: a stage can narrow only"},
		{strings.NewReplacer("[constants]", "periodic = [\"x\"]\n[constants]", "walls =", "#").Replace(stage) + "domain.x = [0, 1]", "x is periodic"},
		{stage + "[[stages]]\nname = \"b\"", "kind is missing"},
		{stage + "[[stages]]\nname = \"A\"\nkind = \"adapt\"", "an earlier stage is called a"},
		{stage + "[[stages]]\nkind = \"adapt\"\nfrom = \"b\"", "neither an earlier stage nor a run directory"},
		{heat + "[model]\nkind = \"mscale\"\nscales = [" + strings.Repeat("1,", 1001) + "]", "model.scales: there are 1001 scales"},
		{edit("[-1, 1]", "{ ball = 1, dim = 10 }") + "[data]\na = { u = 1, points = 1e6 }\nb = { u = 1, points = 1e6 }", "data.b: ~ limit of 20000000 numbers"},
		{"a = " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "nested 32 deep"},
		{strings.Repeat("a.", 100_000) + "a = 1", "past the limit"},
		{strings.Repeat("#", 1<<20+1), "past the limit of 1 MiB"},
	} {
		_, err := experiments.Parse("f.toml", []byte(c[0]), dir)
		refused(t, err, c[1])
	}
}

func TestFaultsInAnOverride(t *testing.T) {
	for set, want := range map[string]string{
		"seed":                            "--set seed: write KEY=VALUE",
		"modle=false":                     "modle: unknown key ~ model",
		"sed=1":                           "--set sed=1: sed: unknown key ~ seed",
		"seed=one":                        `--set seed=one: seed: expected a whole number, 0 or above, but found "one"`,
		"constants.alpha.x=1":             "constants.alpha is not a table",
		"constants.alpah=1":               "no alpah in [constants] ~ alpha",
		"define.f=1":                      "no f in [define]",
		"domain.y=[0, 1]":                 "no y in [domain]",
		"domain.x.1=0":                    "set it as a whole",
		"constants.alpha=1 +":             "--set constants.alpha=1 +: constants.alpha: column",
		"stages.erly.points.heat=1":       "stages has none called erly ~ early",
		"stages.whole.optimizer.steps=":   "stages.whole.optimizer has none called steps; the choices are adam, lbfgs",
		"stages.early.train=svd":          "only a finetune stage",
		"stages.1.optimizer.sigma.rate=1": "trains no singular values",
		"extends=heat":                    "only in a file",
	} {
		_, err := experiments.Parse("f.toml", []byte(staged), "", set)
		refused(t, err, want)
	}
	_, err := experiments.Parse("f.toml", []byte(heat+"[[stages]]\nname = \"a\"\noptimizer.steps = 1"), "", "optimizer.steps=5")
	refused(t, err, "this would be ignored ~ stages.a.optimizer")
}

// A value of any shape at any key is refused as bad input, or else is understood well enough to be saved.
func TestAnyValueAtAnyKey(t *testing.T) {
	text := staged + `[unknowns]
c = { start = 1 }
[define]
f = "c*wall(t)"
[tables]
wall = { file = "shipped:wall.csv", of = "t", column = "temperature" }
[data]
made = { u = "x", points = 5 }
read = { file = "shipped:sensors.csv" }
`
	const keys = `title seed accept fields fields.u points points.made weights weights.teacher optimizer optimizer.method
		optimizer.sigma optimizer.sigma.rate domain domain.x domain.time domain.periodic domain.inside domain.parameters
		constants constants.alpha unknowns unknowns.c unknowns.c.min define define.f tables tables.wall tables.wall.of
		equations equations.heat conditions conditions.walls conditions.walls.at conditions.walls.equation data data.made
		data.made.u data.read.file reference reference.u reference.c reference.file model model.hidden model.features
		stages stages.1.name stages.1.domain stages.1.domain.t stages.2.kind stages.2.from stages.2.optimizer
		stages.2.points stages.3.train stages.3.constants stages.3.constants.alpha`
	for key := range strings.FieldsSeq(keys) {
		for _, value := range []string{"true", "false", "0", "0.5", "nan", "-inf", `""`, "x", "[]", "[[]]", "[0, 1]", `["x"]`,
			"[{}]", "{}", "{ a = {} }", "2020-01-01"} {
			t.Run(key+"="+value, func(t *testing.T) {
				e, err := experiments.Parse("f.toml", []byte(text), "", "equations.heat=u_t = alpha*u_xx + f", key+"="+value)
				if err != nil {
					require.ErrorAs(t, err, new(*pde.InputError))
					return
				}
				requireReloads(t, e)
			})
		}
	}
}

func TestLoadSuggestsAName(t *testing.T) {
	_, err := experiments.Load("fw-longtme")
	refused(t, err, "did you mean ~ fw-longtime")
	_, err = experiments.Load(t.TempDir())
	refused(t, err, "is a folder")
}

// Whatever loads must save as the same experiment, and whatever does not must be called bad input.
func FuzzParse(f *testing.F) {
	f.Add(staged, "stages.early.optimizer.steps=5")
	for _, name := range []string{"measured-wall", "conductivity", "disc-eigenvalue", "fw-inverse", "soliton"} {
		text, err := experiments.Template(name)
		require.NoError(f, err)
		f.Add(string(text), "seed=1")
	}
	dir := f.TempDir()
	f.Chdir(dir)
	leavesFolder := regexp.MustCompile(`["'=]\s*/|\.\.|\\`)
	f.Fuzz(func(t *testing.T, text, set string) {
		if leavesFolder.MatchString(text + set) {
			return // It could name any file on the machine.
		}
		e, err := experiments.Parse("f.toml", []byte(text), dir, set)
		if err != nil {
			require.ErrorAs(t, err, new(*pde.InputError))
			return
		}
		requireReloads(t, e)
	})
}
