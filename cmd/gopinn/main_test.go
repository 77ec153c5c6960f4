package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed/platform"
)

// TestMain lets the test binary stand in for gopinn, so that tests run the real main in a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("GOPINN_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// outcome is what a user sees of a command.
type outcome struct {
	status         int
	stdout, stderr string
}

// process is gopinn, ready to start in dir.
func process(t *testing.T, dir string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPINN_TEST_MAIN=1")
	cmd.Stdout, cmd.Stderr = new(bytes.Buffer), new(bytes.Buffer)
	return cmd
}

// await starts a process if need be, and waits for its end.
func await(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	if cmd.Process == nil {
		require.NoError(t, cmd.Start())
	}
	_ = cmd.Wait() // The status says it all.
	o := outcome{cmd.ProcessState.ExitCode(), cmd.Stdout.(*bytes.Buffer).String(), cmd.Stderr.(*bytes.Buffer).String()}
	require.NotRegexp(t, `goroutine \d+|\.go:\d+`, o.stderr, "no user sees a stack trace")
	return o
}

func gopinnIn(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	return await(t, process(t, dir, args...))
}

// expect checks the status, and that standard error has these words.
func (o outcome) expect(t *testing.T, status int, words ...string) outcome {
	t.Helper()
	require.Equal(t, status, o.status, o.stderr)
	for _, word := range words {
		assert.Contains(t, o.stderr, word)
	}
	return o
}

func contents(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

// workspace returns a new folder that holds the files of testdata that are named.
func workspace(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(contents(t, "../../testdata", name)), 0o644))
	}
	return dir
}

func TestRunAndPredict(t *testing.T) {
	dir := workspace(t, "heat.toml")
	run := gopinnIn(t, dir, "run", "heat.toml", "--seed", "2").expect(t, 0, "backend ", "early ", "step 1 ")
	assert.Regexp(t, `(?s)early +pretrain.*whole +adapt.*polish +finetune.*verdict +passed.*relative L2.*runs/heat`, run.stdout)
	assert.NotContains(t, run.stderr, "\r", "a pipe gets plain lines")
	assert.Contains(t, contents(t, dir, "runs/heat/experiment.toml"), "seed = 2")

	again := gopinnIn(t, dir, "run", "runs/heat/experiment.toml", "--out", "runs/heat").expect(t, 0, "nothing to train")
	assert.Equal(t, run.stdout, again.stdout)
	gopinnIn(t, dir, "run", "heat.toml").expect(t, 2, "seed: was 2, is now 0")

	predict := process(t, dir, "predict", "runs/heat", "--at", "-", "--expr", "max(x, t)")
	predict.Stdin = strings.NewReader("t,x\n0,0.5\n2,0\n")
	assert.Regexp(t, `^x,t,u,"max\(x, t\)"\n0.5,0,(0\.99|1\.00)\d{9,},0.5\n0,2,NaN,NaN\n$`,
		await(t, predict).expect(t, 0, "1 of 2 points").stdout)

	for range 2 {
		failed := gopinnIn(t, dir, "run", "heat.toml", "--seed", "2", "--set", "accept=1e-12").expect(t, 3, "fails its verdict")
		assert.Contains(t, failed.stdout, "FAILED")
	}
}

func TestBadInputExitsTwo(t *testing.T) {
	dir := workspace(t, "heat.toml")
	heat := contents(t, dir, "heat.toml")
	for name, text := range map[string]string{
		"key.toml":        strings.Replace(heat, "hidden", "hiden", 1),
		"expression.toml": strings.Replace(heat, "k*u_xx", "k*u_xx)", 1),
		"undefined.toml":  strings.Replace(heat, "k*u_xx", "k*u_xx + log(x - 2)", 1),
		"walls.toml":      strings.NewReplacer(", walls = 32", "", "\nwalls", "\n# walls").Replace(heat),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for line, words := range map[string][]string{
		"run key.toml":                   {"key.toml", "hiden", "hidden"},
		"run expression.toml":            {"expression.toml", "equations.heat", "^"},
		"run undefined.toml":             {"undefined.toml", "heat", "not defined at x = "},
		"check undefined.toml":           {"not defined at x = "},
		"run walls.toml":                 {"condition"},
		"run fw-longtim":                 {"fw-longtime"},
		"run":                            {"gopinn list"},
		"run heat.toml more":             {`"more"`},
		"run heat.toml --bakend go":      {"--backend"},
		"run heat.toml --backend tpu":    {"tpu", "auto, cpu, gpu or go"},
		"run heat.toml --seed x":         {"seed"},
		"run heat.toml --seed=":          {"--seed is empty"},
		"run heat.toml --out=":           {"--out is empty"},
		"run heat --checkpoint-every 0":  {"above 0"},
		"run heat.toml --set k":          {"k"},
		"run heat.toml --redo --fresh":   {"redo", "fresh"},
		"run heat.toml --out heat.toml":  {"is a file"},
		"predict nowhere --grid x=3":     {"no such run"},
		"verify .":                       {"not a run directory"},
		"predcit":                        {"predict"},
		"new heat":                       {"exists"},
		"new mine --from fw-longtim":     {"fw-longtime"},
		"backends install gpu --cuda 11": {"12 or 13"},
		"backends install cpu --cuda 12": {"only with gpu"},
		"backends install tpu":           {"cpu or gpu"},
		"backends instal":                {"instal"},
	} {
		t.Run(line, func(t *testing.T) {
			assert.Empty(t, gopinnIn(t, dir, strings.Fields(line)...).expect(t, 2, words...).stdout)
		})
	}
	assert.NoDirExists(t, filepath.Join(dir, "runs"))
}

func TestWithoutAPlugin(t *testing.T) {
	platform.NeedXLA(t)
	dir := workspace(t, "heat.toml")
	bare := func(args ...string) outcome {
		cmd := process(t, dir, args...)
		cmd.Env = append(cmd.Env, "HOME="+dir, "PATH=", "GOPINN_PLUGINS=", "PJRT_PLUGIN_LIBRARY_PATH=")
		return await(t, cmd)
	}
	for _, backend := range []string{"cpu", "gpu"} {
		bare("run", "heat.toml", "--backend", backend).expect(t, 1, "gopinn backends install "+backend)
	}
	assert.NoDirExists(t, filepath.Join(dir, "runs"))
	bare("backends", "install", "cpu").expect(t, 1, "no pip")
	assert.Regexp(t, `gpu +unavailable.*\ncpu +unavailable.*\ngo +ready, and chosen`, bare("backends").expect(t, 0).stdout)
	bare("run", "heat.toml").expect(t, 0, "cannot use backend cpu", "backend go")
}

func TestCommandsThatOnlyTell(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ line, want string }{
		{"list", "fw-longtime"},
		{"new mine --from fw-longtime", "mine.toml"},
		{"check mine.toml --set constants.lambda=0.64", "0.64"},
		{"--version", "gopinn version"},
		{"", "Examples:"},
		{"help run", "--redo"},
		{"completion bash", "complete "},
		{"__complete run fw-l", "fw-longtime"},
	} {
		assert.Contains(t, gopinnIn(t, dir, strings.Fields(c.line)...).expect(t, 0).stdout, c.want)
	}
	for _, cmd := range rootCommand().Commands() {
		if !cmd.Hidden {
			assert.Contains(t, cmd.Example, "gopinn "+cmd.Name())
		}
	}
}

func TestTheSummarySaysWhatDecided(t *testing.T) {
	dir := workspace(t, "decay.toml", "heat.toml")
	for tolerance, met := range map[string]bool{"0.005": true, "1e-15": false} {
		out := gopinnIn(t, dir, "run", "decay.toml", "--backend", "go", "--set", "tolerance="+tolerance, "--out", tolerance).expect(t, 0).stdout
		assert.NotContains(t, out, "is below", "training's own estimate may be smaller than the verdict's")
		assert.Equal(t, !met, strings.Contains(out, "NOT MET: "+tolerance+" was asked for"), out)
		assert.Equal(t, !met, strings.Contains(contents(t, dir, tolerance, "report.html"), "The tolerance of "+tolerance+" was not met"))
		assert.Contains(t, contents(t, dir, tolerance, "result.json"), fmt.Sprint(`"tolerance_met": `, met))
	}

	// One member of a family fails, and the last passes with a small error.
	const member = "\n[[stages]]\nname = '%s'\nkind = 'finetune'\nfrom = 'polish'\ntrain = 'sigma'\nconstants = { k = %g }\noptimizer = { steps = 1 }\n"
	family := contents(t, dir, "heat.toml") + fmt.Sprintf(member, "far", 0.2) + fmt.Sprintf(member, "near", 0.1)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "family.toml"), []byte(family), 0o644))
	assert.Regexp(t, `verdict +FAILED: stage far: `, gopinnIn(t, dir, "run", "family.toml", "--backend", "go").expect(t, 3).stdout)
	assert.NotContains(t, contents(t, dir, "runs/family/result.json"), `"tolerance`)
}

func TestATimeLimitGivesAnAnswerAndGoesOn(t *testing.T) {
	dir := workspace(t, "decay.toml")
	run := []string{"run", "decay.toml", "--backend", "go", "--set", "model.kind=mscale"}
	gopinnIn(t, dir, append(run, "--time-limit", "0s")...).expect(t, 2, "--time-limit", "above 0")
	gopinnIn(t, dir, append(run, "--time-limit", "30")...).expect(t, 2, "--time-limit")

	out := gopinnIn(t, dir, append(run, "--time-limit", "1ns")...).expect(t, 3, "run it again to go on").stdout
	assert.Contains(t, out, "the time limit was reached")
	assert.Regexp(t, `model +mscale, with \d+ parameters`, out)
	assert.Contains(t, contents(t, dir, "runs/decay/result.json"), `"time_limit_reached": true`)
	gopinnIn(t, dir, "predict", "runs/decay", "--grid", "t=3").expect(t, 0, "fails its verdict")

	out = gopinnIn(t, dir, append(run, "--time-limit", "1h")...).expect(t, 0, "resuming from step 1").stdout
	assert.NotContains(t, out+contents(t, dir, "runs/decay/result.json"), "time limit")
	assert.Contains(t, contents(t, dir, "runs/decay/result.json"), `"model": "mscale"`)
}
