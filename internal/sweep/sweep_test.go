package sweep_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

// sweepIn sweeps testdata/decay.toml, and returns the folders of the members that took steps.
func sweepIn(t *testing.T, dir string, o gopinn.SweepOptions) (trained []string, err error) {
	o.Out, o.Backend = dir, "go"
	o.Progress = func(folder string, _ gopinn.Progress) {
		if !slices.Contains(trained, folder) {
			trained = append(trained, folder)
		}
	}
	_, err = gopinn.Sweep(t.Context(), "../../testdata/decay.toml", o)
	return trained, err
}

// sweepColumns returns sweep.csv by column.
func sweepColumns(t *testing.T, dir string) map[string][]string {
	rows, err := csv.NewReader(strings.NewReader(runtest.Read(t, dir, "sweep.csv"))).ReadAll()
	require.NoError(t, err)
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for j, name := range rows[0] {
			columns[name] = append(columns[name], row[j])
		}
	}
	return columns
}

func TestASweepRunsEachCombinationOnce(t *testing.T) {
	dir := t.TempDir()
	trained, err := sweepIn(t, dir, gopinn.SweepOptions{Over: []string{"constants.c=-1, max(1, 2)", "model.hidden=[5],[4, 4]"}, Sets: []string{"seed=1"}, Jobs: 3})
	require.NoError(t, err)
	table := sweepColumns(t, dir)
	assert.ElementsMatch(t, table["folder"], trained)
	assert.Equal(t, []string{"-1", "-1", "max(1, 2)", "max(1, 2)"}, table["constants.c"])
	assert.Equal(t, []string{"[5]", "[4, 4]", "[5]", "[4, 4]"}, table["model.hidden"])
	assert.Equal(t, []string{"0", "0", "0", "0"}, table["exit_status"])
	for i, want := range []float64{-1, -1, 2, 2} {
		k, err := strconv.ParseFloat(table["k"][i], 64)
		require.NoError(t, err)
		assert.InDelta(t, want, k, 1e-2)
	}
	page, titles := runtest.ReadReport(t, dir)
	assert.Subset(t, titles, []string{"k against constants.c", "Error against model.hidden", "Error against steps"})
	assert.Contains(t, page, "error over variation (NRMSE)</text>", "members are compared by a figure that no offset changes")
	assert.Contains(t, page, `href="./`+table["folder"][3]+`/report.html"`)

	e, err := gopinn.Load("../../testdata/decay.toml", "seed=1", "constants.c=-1", "model.hidden=[4, 4]")
	require.NoError(t, err)
	runtest.RequireSameRun(t, runtest.Finish(t, e, t.TempDir()).Dir, filepath.Join(dir, table["folder"][1]))

	more := gopinn.SweepOptions{Over: []string{"model.hidden=[5]", "constants.c=3,-1"}, Sets: []string{"seed=1"}}
	trained, err = sweepIn(t, dir, more)
	require.NoError(t, err)
	assert.Equal(t, []string{"004-hidden-5-c-3"}, trained)
	assert.Equal(t, []string{"004-hidden-5-c-3", table["folder"][0]}, sweepColumns(t, dir)["folder"])

	before := runtest.Snapshot(t, dir)
	more.Sets = []string{"seed=2"}
	_, err = sweepIn(t, dir, more)
	runtest.RequireStatus(t, 2, err, "constants.c=3", "seed: was 1, is now 2", "--redo")
	assert.True(t, assert.ObjectsAreEqual(before, runtest.Snapshot(t, dir)), "a refusal changes nothing")
	more.Redo = true
	trained, err = sweepIn(t, dir, more)
	require.NoError(t, err)
	assert.Len(t, trained, 2)
}

func TestASweepGoesOnPastFailures(t *testing.T) {
	dir := t.TempDir()
	o := gopinn.SweepOptions{Over: []string{"accept=1e-15,0.1,0.2"}}
	for _, want := range []int{3, 0} {
		trained, err := sweepIn(t, dir, o)
		runtest.RequireStatus(t, 3, err, "1 of 3 members", "000-accept-1e-15 (exit 3)")
		assert.Len(t, trained, want)
	}
	for _, name := range []string{"latest.ckpt", "previous.ckpt"} {
		runtest.Write(t, "damaged", dir, "001-accept-0.1/checkpoints", name)
	}
	_, err := sweepIn(t, dir, o)
	runtest.RequireStatus(t, 3, err, "2 of 3 members", "latest.ckpt is damaged")
	table := sweepColumns(t, dir)
	assert.Equal(t, []string{"3", "1", "0"}, table["exit_status"])
	assert.Equal(t, []string{"finished", "failed", "finished"}, table["status"])
	assert.Equal(t, []string{"false", "false", "true"}, table["converged"])
	assert.Empty(t, table["k"][1], "a member that cannot be read back has no answer")
	page, _ := runtest.ReadReport(t, dir)
	assert.Contains(t, page, "pass their verdict: 1 of 3")
}

func TestASweepStopsAndResumes(t *testing.T) {
	dir, whole := t.TempDir(), t.TempDir()
	o := gopinn.SweepOptions{Over: []string{"seed=0,1,2"}, Out: dir, Backend: "go"}
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	o.Progress = func(folder string, p gopinn.Progress) {
		if folder == "001-seed-1" && p.Step == 4 {
			_, err := sweepIn(t, dir, gopinn.SweepOptions{Over: o.Over})
			assert.ErrorIs(t, err, gopinn.ErrInUse)
			cancel(gopinn.Interrupt{Signal: syscall.SIGTERM})
		}
	}
	result, err := gopinn.Sweep(ctx, "../../testdata/decay.toml", o)
	runtest.RequireStatus(t, 143, err)
	assert.Equal(t, 2, result.Unfinished())
	assert.Equal(t, []string{"finished", "interrupted", "pending"}, sweepColumns(t, dir)["status"])
	page, _ := runtest.ReadReport(t, dir)
	assert.Contains(t, page, "Unfinished: 2")

	trained, err := sweepIn(t, dir, o)
	require.NoError(t, err)
	assert.Equal(t, []string{"001-seed-1", "002-seed-2"}, trained)
	_, err = sweepIn(t, whole, o)
	require.NoError(t, err)
	for _, folder := range trained {
		runtest.RequireSameRun(t, filepath.Join(whole, folder), filepath.Join(dir, folder))
	}
}

func TestASweepRefusesBadInputBeforeItWrites(t *testing.T) {
	var many []string
	for i := range 32 {
		many = append(many, strconv.Itoa(i))
	}
	for words, over := range map[string][]string{
		"something to vary":             nil,
		"KEY=A,B,C":                     {"seed"},
		"is empty":                      {"seed=0,,1"},
		"0 is there twice":              {"seed=0,0"},
		"swept twice":                   {"seed=0", "seed=1"},
		"also set":                      {"accept=1,2"},
		"do not pair up":                {"model.hidden=[4],[5"},
		"limit of 1000":                 {"seed=" + strings.Join(many, ","), "constants.c=" + strings.Join(many, ",")},
		"has no cc":                     {"constants.cc=1,2"},
		"member with seed=-1":           {"seed=0,1,-1"},
		"equations.decay=u_t = log(-t)": {"equations.decay=u_t = -k*u,u_t = log(-t)*k"},
	} {
		dir := filepath.Join(t.TempDir(), "sweep")
		_, err := sweepIn(t, dir, gopinn.SweepOptions{Over: over, Sets: []string{"accept=0.1"}})
		runtest.RequireStatus(t, 2, err, words)
		assert.NoDirExists(t, dir)
	}
}

func TestASweepReplacesNothingOfTheUsers(t *testing.T) {
	o := gopinn.SweepOptions{Over: []string{"seed=0"}, Fresh: true}
	for _, name := range []string{"sweep.csv", "report.html", "slurm/task.sh", "000-seed-0/result.json"} {
		dir := t.TempDir()
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		path := runtest.Write(t, "mine", dir, name)
		_, err := sweepIn(t, dir, o)
		runtest.RequireStatus(t, 2, err, "was not written by")
		assert.Equal(t, "mine", runtest.Read(t, path))
	}
	_, err := sweepIn(t, runtest.RunBriefly(t, t.TempDir(), "../../testdata/decay.toml"), o)
	runtest.RequireStatus(t, 2, err, "holds a run")
}

func TestARunLeavesASweepsFolderAlone(t *testing.T) {
	dir := t.TempDir()
	_, err := sweepIn(t, dir, gopinn.SweepOptions{Over: []string{"seed=0"}})
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(dir, "report.html"))) // A sweep that is killed has none.
	runtest.RequireStatus(t, 2, runtest.Attempt(t, runtest.Heat(t, ""), gopinn.Options{Out: dir}, nil).Outcome, "holds a sweep")
}

func TestSweptTextStaysText(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "sweep")
	_, err := sweepIn(t, dir, gopinn.SweepOptions{Over: []string{`title==1+1,../../up,"a, \"b\"",<i>$(x)</i>`, "constants.c=-pi/4"}})
	require.NoError(t, err)
	table := sweepColumns(t, dir)
	assert.Equal(t, []string{"'=1+1", "../../up", `"a, \"b\""`, "<i>$(x)</i>"}, table["title"])
	assert.Equal(t, "'-pi/4", table["constants.c"][0])
	for i, folder := range table["folder"] {
		assert.Regexp(t, fmt.Sprintf(`^00%d-[\w.-]+$`, i), folder)
		assert.FileExists(t, filepath.Join(dir, folder, "model.safetensors"))
	}
	entries, err := os.ReadDir(parent)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	page, _ := runtest.ReadReport(t, dir)
	assert.NotContains(t, page, "<i>")
}

func TestWhatAUserAddsToTheTableIsKept(t *testing.T) {
	dir, notes := t.TempDir(), ""
	sweep := func(over string) {
		_, err := sweepIn(t, dir, gopinn.SweepOptions{Over: []string{over}, Note: func(text string) { notes += text + "\n" }})
		require.NoError(t, err)
	}
	sweep("seed=0,1")
	sweep("seed=0,1")
	assert.NotContains(t, notes, "edited")

	lines := strings.Split(runtest.Read(t, dir, "sweep.csv"), "\n")
	edited := "remark," + lines[0] + "\n=2*3," + lines[2] + "\n\"good, I think\"," + lines[1] + "\nchecked by me\n"
	runtest.Write(t, edited, dir, "sweep.csv")
	for range 2 {
		sweep("seed=0,1,2")
		table := sweepColumns(t, dir)
		assert.Equal(t, []string{"good, I think", "=2*3", ""}, table["remark"], "a remark stays with its member")
		assert.Equal(t, []string{"0", "0", "0"}, table["exit_status"])
	}
	assert.Equal(t, edited, runtest.Read(t, dir, "sweep-edited-1.csv"))
	assert.Equal(t, 1, strings.Count(notes, "sweep-edited-"))

	runtest.Write(t, "a;b\n\"", dir, "sweep.csv")
	sweep("seed=2")
	assert.Equal(t, edited, runtest.Read(t, dir, "sweep-edited-1.csv"))
	assert.Equal(t, "a;b\n\"", runtest.Read(t, dir, "sweep-edited-2.csv"))
}

// mockSlurm puts on the PATH an sbatch that has Slurm's default MaxArraySize, an squeue that lists all that it has
// accepted, and a gopinn that prints its arguments. It returns the queue, which has a line for each task.
func mockSlurm(t *testing.T) (queue string) {
	bin := t.TempDir()
	queue = runtest.Write(t, "", bin, "queue")
	for name, script := range map[string]string{
		"gopinn": `echo "$@"`,
		"squeue": `cat "$QUEUE"`,
		"sbatch": `for word; do case $word in --array=*) array=${word#*=};; esac; done
for part in $(echo "$array" | tr , ' '); do
	[ "${part#*-}" -lt 1001 ] || { echo "Invalid job array specification" >&2; exit 1; }
	for task in $(seq "${part%-*}" "${part#*-}"); do echo "17 $task $word" >>"$QUEUE"; done
done
echo 17`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	t.Setenv("QUEUE", queue)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	return queue
}

func TestLaterMembersFitAJobArray(t *testing.T) {
	queue, dir := mockSlurm(t), t.TempDir()
	var earlier []string
	for i := range gopinn.MaxMembers {
		earlier = append(earlier, fmt.Sprintf(`{"folder": "%03[1]d-seed-%[1]d", "values": {"seed": "%[1]d"}}`, i))
	}
	runtest.Write(t, `{"format": 1, "members": [`+strings.Join(earlier, ",")+`]}`, dir, "gopinn-sweep.json")
	submit := func(over string) []string {
		result, err := gopinn.Sweep(t.Context(), "../../testdata/decay.toml", gopinn.SweepOptions{Over: []string{over}, Out: dir, Slurm: &gopinn.Slurm{}})
		require.NoError(t, err)
		return result.Submitted
	}
	assert.Len(t, submit("seed=1"), 1)
	assert.Len(t, submit("seed=1,7,5000,5001,5002"), 4)
	assert.Equal(t, []string{"000-seed-0", "1003-seed-5003"}, submit("seed=0,1,7,5000,5002,5003"), "the rest are in the queue")

	var members []string
	for line := range strings.Lines(runtest.Read(t, queue)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		task := exec.Command("sh", words[2])
		task.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID="+words[1])
		out, err := task.Output()
		require.NoError(t, err)
		member := strings.TrimSpace(string(out[strings.LastIndexByte(string(out), ' '):]))
		members = append(members, member)

		runtest.Write(t, member, filepath.Dir(words[2]), words[1]+".log") // As Slurm does.
		assert.Equal(t, member, runtest.Read(t, dir, "slurm", member+".log"))
	}
	assert.Equal(t, []string{"1", "7", "1000", "1001", "1002", "0", "1003"}, members)
}

func TestASweepHasItsMembersOutputs(t *testing.T) {
	dir := t.TempDir()
	file := runtest.Write(t, `
		domain.t = [0, 1]
		constants.k = 1
		equations.decay = "u_t = -k*u"
		conditions.start = { at = "t = 0", equation = "u = 1" }
		outputs = { left = "minimum(u)", seconds = "1/k", curve = "u" }`, dir, "decay.toml")
	o := gopinn.SweepOptions{Over: []string{"constants.k=1,2"}, Out: filepath.Join(dir, "sweep")}
	_, err := gopinn.Sweep(t.Context(), file, o)
	require.NoError(t, err)
	table := sweepColumns(t, o.Out)
	assert.Equal(t, []string{"1", "0.5"}, table["output seconds"])
	assert.Regexp(t, `^0\.1353352832`, table["left"][1])
	assert.Len(t, table["left_error"], 2)
	assert.NotContains(t, table, "curve")
	_, titles := runtest.ReadReport(t, o.Out)
	assert.Contains(t, titles, "left against constants.k")

	o.Sets = []string{"outputs.left=false"}
	_, err = gopinn.Sweep(t.Context(), file, o)
	require.NoError(t, err)
	assert.NotContains(t, sweepColumns(t, o.Out), "left")
}
