package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/testbed/platform"
)

var (
	kills    = flag.Int("kills", 14, "the least number of times that TestKills kills a run")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of the moments at which it does")
)

// begin starts a run that writes a checkpoint at every row, and returns once it has saved this step of a stage, or has gone past.
func begin(t *testing.T, dir, out string, stage, step int, args ...string) *exec.Cmd {
	cmd := process(t, dir, append(args, "--out", out, "--checkpoint-every", "1ns")...)
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool {
		r, err := gopinn.ReadResult(filepath.Join(dir, out))
		return step == 0 || err == nil && (r.Stages[stage].Steps >= step || r.Stages[stage].Status == gopinn.Finished)
	}, 2*time.Minute, 2*time.Millisecond)
	return cmd
}

var secondsColumn = regexp.MustCompile(`(?m)^([^,]*,[^,]*),[^,]*`)

// requireSameRun compares two runs' models byte for byte, and their histories but for the times.
func requireSameRun(t *testing.T, dir, want, got string) {
	t.Helper()
	history := func(run string) string {
		return secondsColumn.ReplaceAllString(contents(t, dir, run, "history.csv"), "$1")
	}
	require.Equal(t, history(want), history(got))
	require.True(t, contents(t, dir, want, "model.safetensors") == contents(t, dir, got, "model.safetensors"), "the models differ")
}

// TestKills kills a run as it starts and then in each of its stages, over and over. As every row has its checkpoint,
// many of the kills land inside a write.
func TestKills(t *testing.T) {
	dir := workspace(t, "every-method.toml", "inclusion.toml", "layer.toml", "hand-over.toml", "swings.toml", "front.toml", "unstable.toml")
	random := rand.New(rand.NewPCG(*killSeed, 0))
	jobs := [][]string{
		{"run", "every-method.toml", "--backend", "go"},
		{"run", "every-method.toml", "--backend", "cpu"},
		{"run", "heat", "--backend", "go", "--set", "tolerance=1e-3", "--set", "model.kind=mlp"}, // The search for a network.
		// Patches: linear, on the way through a homotopy, and before and after a network takes over.
		{"run", "inclusion.toml"}, {"run", "layer.toml"}, {"run", "hand-over.toml"},
		// Windows: with tests that switch, with boxes that change, and in a second pass.
		{"run", "swings.toml"}, {"run", "front.toml"}, {"run", "unstable.toml"},
	}
	if !platform.HasXLA() {
		jobs = slices.DeleteFunc(jobs, func(job []string) bool { return slices.Contains(job, "cpu") })
	}
	count := 0
	for round := 0; count < *kills || round < len(jobs); round++ {
		job, unbroken, out := jobs[round%len(jobs)], fmt.Sprint("unbroken", round%len(jobs)), fmt.Sprint("killed", round)
		gopinnIn(t, dir, append(job, "--out", unbroken)...).expect(t, 0)
		want, err := gopinn.ReadResult(filepath.Join(dir, unbroken))
		require.NoError(t, err)
		kill := func(stage, step int, within time.Duration) {
			cmd := begin(t, dir, out, stage, step, job...)
			time.Sleep(time.Duration(random.Int64N(int64(within))))
			_ = cmd.Process.Kill() // It may have finished.
			if o := await(t, cmd); o.status != 0 {
				o.expect(t, -1)
				count++
			}
		}
		kill(0, 0, 60*time.Millisecond)
		for i, stage := range want.Stages {
			kill(i, 1+random.IntN(stage.Steps), 10*time.Millisecond)
		}
		gopinnIn(t, dir, append(job, "--out", out)...).expect(t, 0)
		requireSameRun(t, dir, unbroken, out)
	}
	t.Logf("%d kills", count)
}

func TestStopsAndResumes(t *testing.T) {
	dir := workspace(t, "every-method.toml")
	job := []string{"run", "every-method.toml", "--backend", "go"}
	gopinnIn(t, dir, append(job, "--out", "unbroken")...).expect(t, 0)
	status := func(run string) gopinn.Status {
		r, err := gopinn.ReadResult(filepath.Join(dir, run))
		require.NoError(t, err)
		return r.Status
	}

	t.Run("signals", func(t *testing.T) {
		for stage, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			cmd := begin(t, dir, "signals", stage, 1, job...)
			require.NoError(t, cmd.Process.Signal(syscall.SIGSTOP)) // It keeps the lock, and cannot finish meanwhile.
			gopinnIn(t, dir, append(job, "--out", "signals")...).expect(t, 1, "in use")
			require.NoError(t, cmd.Process.Signal(signal))
			require.NoError(t, cmd.Process.Signal(syscall.SIGCONT))
			await(t, cmd).expect(t, 128+int(signal), "the same command resumes it")
			assert.Equal(t, gopinn.Interrupted, status("signals"))
		}
		gopinnIn(t, dir, append(job, "--out", "signals")...).expect(t, 0, "resuming from step")
		requireSameRun(t, dir, "unbroken", "signals")
	})
	t.Run("a full disk", func(t *testing.T) {
		// A limit on the size of files fails writes as a full disk does, and needs no privilege.
		for _, kibibytes := range []string{"0", "6", "12"} {
			cmd := process(t, dir, append(job, "--out", "full", "--checkpoint-every", "1ns")...)
			cmd.Args = append([]string{"bash", "-c", `ulimit -f "$0" && exec "$@"`, kibibytes}, cmd.Args...)
			cmd.Path, cmd.Err = exec.LookPath("bash")
			await(t, cmd).expect(t, 1, "cannot write full/", "file too large")
		}
		assert.Equal(t, gopinn.Failed, status("full"))
		assert.NotContains(t, gopinnIn(t, dir, append(job, "--out", "full")...).expect(t, 0).stderr, "warning")
		requireSameRun(t, dir, "unbroken", "full")
	})
	t.Run("a folder that cannot be made", func(t *testing.T) {
		gopinnIn(t, dir, append(job, "--out", "every-method.toml/run")...).expect(t, 1, "every-method.toml")
	})
}

func TestASignalStopsPatches(t *testing.T) {
	dir := workspace(t, "inclusion.toml")
	cmd := begin(t, dir, "run", 0, 1, "run", "inclusion.toml", "--set", "tolerance=1e-14")
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	await(t, cmd).expect(t, 143, "the same command resumes it")
	gopinnIn(t, dir, "predict", "run", "--grid", "x=2,y=2").expect(t, 0, "has not finished")
}

func TestARedoThatCannotWriteRemovesNothing(t *testing.T) {
	dir := workspace(t, "heat.toml")
	gopinnIn(t, dir, "run", "heat.toml", "--backend", "go").expect(t, 0)
	predict := []string{"predict", "runs/heat", "--grid", "x=3,t=3"}
	want := gopinnIn(t, dir, predict...).expect(t, 0).stdout
	for _, flag := range []string{"--redo", "--fresh"} {
		cmd := process(t, dir, "run", "heat.toml", "--backend", "go", "--set", "stages.polish.optimizer.steps=4", flag)
		// The manifest fits in this limit on a file's size, and what follows it does not.
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 1; exec "$@"`, "sh"}, cmd.Args...)
		await(t, cmd).expect(t, 1, "cannot write")
		assert.Equal(t, want, gopinnIn(t, dir, predict...).expect(t, 0).stdout)
		gopinnIn(t, dir, "run", "heat.toml", "--backend", "go").expect(t, 0, "nothing to train")
	}
}
