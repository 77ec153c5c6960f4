//go:build integration

package main

import (
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func slurmCommand(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// startSlurm gives the test a Slurm of its own, on two free ports.
func startSlurm(t *testing.T) {
	dir, port := t.TempDir(), 16817
	for free := 0; free < 2; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err != nil {
			free = 0
		} else {
			free++
			require.NoError(t, listener.Close())
		}
	}
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))
	slurmCommand(t, "../../scripts/slurm", "start", dir, strconv.Itoa(port-2))
	t.Cleanup(func() { slurmCommand(t, "../../scripts/slurm", "stop", dir) })
}

func TestASweepOnSlurmEqualsALocalOne(t *testing.T) {
	startSlurm(t)
	dir := workspace(t, "decay.toml", "layer.toml")
	sweep := []string{"sweep", "decay.toml", "--over", "seed=0,1,2", "--backend", "go",
		"--set", `optimizer=[{method="adam",steps=6000},{method="lm",steps=20}]`}
	gopinnIn(t, dir, slices.Concat(sweep, []string{"--out", "local"})...).expect(t, 0)

	const out = `it's 100%j $(so) "odd"`
	submit := func(options ...string) outcome {
		return gopinnIn(t, dir, slices.Concat(sweep, []string{"--out", out, "--slurm"}, options)...)
	}
	submit("--", "--partition=none").expect(t, 1, "sbatch", "partition")
	first := submit("--", "--hold", "--comment=two words").expect(t, 0)
	job := regexp.MustCompile(`3 of 3 members, as job (\d+)`).FindStringSubmatch(first.stdout)[1]
	assert.NotContains(t, submit().expect(t, 0, "Slurm has 3 of the members").stdout, "submitted")
	submit("--set", "constants.c=2", "--redo").expect(t, 2, "scancel "+job)
	assert.Equal(t, strings.Repeat("two words\n", 3), slurmCommand(t, "squeue", "--array", "--noheader", "--format=%k"))

	// The first is pre-empted, the second is warned of its time limit, and the third is cancelled.
	folders := []string{"000-seed-0", "001-seed-1", "002-seed-2"}
	for i, stop := range [][]string{{"scontrol", "requeue"}, {"scancel", "--batch", "--signal=USR1"}, {"scancel"}} {
		task := job + "_" + strconv.Itoa(i)
		slurmCommand(t, "scontrol", "release", task)
		awaitTraining(t, dir, out, folders[i])
		slurmCommand(t, stop[0], append(stop[1:], task)...)
	}
	require.Eventually(t, func() bool {
		queue, err := exec.Command("squeue", "--noheader").Output()
		return err == nil && len(queue) == 0
	}, 5*time.Minute, 300*time.Millisecond)
	assert.Regexp(t, `\n0,finished,0,.*\n1,finished,0,.*\n2,interrupted,,`, contents(t, dir, out, "sweep.csv"))
	assert.Contains(t, submit("--", "--wait").expect(t, 0).stdout, "1 of 3 members")
	assert.NotContains(t, submit().expect(t, 0, "0 of 3 members to run").stdout, "submitted")

	for i, folder := range folders {
		assert.Contains(t, contents(t, dir, out, "slurm", strconv.Itoa(i)+".log"), "resuming from step")
		assert.True(t, contents(t, dir, "local", folder, "model.safetensors") == contents(t, dir, out, folder, "model.safetensors"), folder)
	}
	table := func(out string) string {
		return regexp.MustCompile(`,[\d.]+,(\d+-[a-z])`).ReplaceAllString(contents(t, dir, out, "sweep.csv"), ",$1")
	}
	assert.Equal(t, table("local"), table(out))

	patches := []string{"sweep", "layer.toml", "--over", "tolerance=1e-4,1e-7"}
	gopinnIn(t, dir, slices.Concat(patches, []string{"--out", "patches-here"})...).expect(t, 0)
	gopinnIn(t, dir, slices.Concat(patches, []string{"--out", "patches-there", "--slurm", "--", "--wait"})...).expect(t, 0)
	assert.Equal(t, table("patches-here"), table("patches-there"))

	manual := shellBlocks(t, "docs/commands.md", "sh slurm")
	assert.Regexp(t, `\n0,finished,0,.*\n1,finished,0,`, contents(t, manual, "runs/seeds/sweep.csv"))
}
