package slurm

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAScriptKeepsItsWordsWhole(t *testing.T) {
	words := []string{"two words", "it's", `"$HOME" $(echo x) ; *`, "a\n#SBATCH b", `\`, ""}
	cmd := exec.Command("sh", "-c", string(Script(append([]string{"printf", "%s|"}, words...)...)))
	cmd.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=7")
	out, err := cmd.Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|7|", string(out))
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
