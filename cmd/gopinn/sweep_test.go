package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shellBlocks runs in order, in an empty folder that it returns, the blocks of a page of the manual that are fenced
// with this language.
func shellBlocks(t *testing.T, page, language string) string {
	t.Helper()
	dir, bin := t.TempDir(), t.TempDir()
	self := process(t, dir)
	require.NoError(t, os.Symlink(self.Path, filepath.Join(bin, "gopinn")))
	blocks := regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(contents(t, "../..", page), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		shell := exec.Command("sh", "-ec", block[1])
		shell.Dir, shell.Env = dir, append(self.Env, "PATH="+bin+":"+os.Getenv("PATH"))
		out, err := shell.CombinedOutput()
		require.NoError(t, err, "%s\n%s", block[1], out)
	}
	return dir
}

func TestTheManualsExports(t *testing.T) {
	assert.FileExists(t, filepath.Join(shellBlocks(t, "docs/reports.md", "sh"), "heat.vtk"))
}

// awaitTraining waits until the run in a folder has written some of its history.
func awaitTraining(t *testing.T, path ...string) {
	t.Helper()
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(append(path, "history.csv")...))
		return strings.Count(string(text), "\n") > 2
	}, 2*time.Minute, 5*time.Millisecond)
}

func TestSweepAndReport(t *testing.T) {
	dir := workspace(t, "decay.toml")
	done := gopinnIn(t, dir, "sweep", "decay.toml", "--over", "constants.c=1,2", "--over", "accept=0.1,1e-15", "--jobs", "2").
		expect(t, 3, "4 members", "[4/4]", "2 of 4 members did not pass")
	assert.Regexp(t, `(?s)constants.c +accept +outcome.* k .*2 +0.1 +passed .* (2\.00|1\.99).*FAILED.*runs/decay-sweep/sweep.csv`, done.stdout)
	for _, run := range []string{"runs/decay-sweep", "runs/decay-sweep/000-c-1-accept-0.1"} {
		require.NoError(t, os.Remove(filepath.Join(dir, run, "report.html")))
		assert.Equal(t, run+"/report.html\n", gopinnIn(t, dir, "report", run).expect(t, 0).stdout)
		assert.Contains(t, contents(t, dir, run, "report.html"), "<svg")
	}
	gopinnIn(t, dir, "report", "runs").expect(t, 2, "not a run directory")
	gopinnIn(t, dir, "sweep", "decay.toml", "--over", "seed=0", "--", "--time=5").expect(t, 2, "needs --slurm")
	gopinnIn(t, dir, "sweep", "decay.toml", "--over", "seed=0", "--jobs", "0").expect(t, 2, "1 or more")
	gopinnIn(t, dir, "sweep", "decay.toml", "--over", "seed=0", "--slurm", "--", "--array=1").expect(t, 2, "--jobs")
}

func TestASignalStopsASweep(t *testing.T) {
	dir := workspace(t, "decay.toml")
	cmd := process(t, dir, "sweep", "decay.toml", "--over", "seed=0,1", "--backend", "go", "--set", `optimizer={method="adam",steps=1000000}`)
	require.NoError(t, cmd.Start())
	awaitTraining(t, dir, "runs/decay-sweep/000-seed-0")
	require.NoError(t, cmd.Process.Signal(syscall.SIGINT))
	await(t, cmd).expect(t, 130, "the same command resumes the sweep")
	assert.Regexp(t, `\n0,interrupted,.*\n1,pending,`, contents(t, dir, "runs/decay-sweep/sweep.csv"))
}
