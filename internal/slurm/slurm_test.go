package slurm

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAScriptKeepsItsWordsWhole(t *testing.T) {
	words := []string{"two words", "it's", `"$HOME" $(echo x) ; *`, "a\n#SBATCH b", `\`, ""}
	cmd := exec.Command("sh", "-c", execLine(append([]string{"printf", "%s|"}, words...), "$SLURM_ARRAY_TASK_ID"))
	cmd.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=7")
	out, err := cmd.Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|7|", string(out))
}

func TestAStopWhileWaitingIsReportedWithTheJob(t *testing.T) {
	dir := t.TempDir()
	queued := filepath.Join(dir, "queued")
	sbatch := "#!/bin/sh\necho 17\n: >'" + queued + "'\nexec sleep 600\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sbatch"), []byte(sbatch), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		assert.Eventually(t, func() bool { _, err := os.Stat(queued); return err == nil }, time.Minute, time.Millisecond)
	}()
	job, _, err := Array{Dir: dir, Options: []string{"--wait"}}.Submit(ctx, []int{0})
	assert.Equal(t, "17", job)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRanges(t *testing.T) {
	assert.Equal(t, "0-2,5,7-8", ranges([]int{7, 0, 1, 2, 5, 8}))
}

func TestCheck(t *testing.T) {
	for _, option := range []string{"--array=0-3", "-a", "-a0", "--wrap"} {
		assert.ErrorContains(t, Array{Options: []string{"--time=5", option}}.Check(), "--jobs")
	}
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, Array{Options: []string{"--account=a", "-A", "a"}}.Check(), "no sbatch")
}
