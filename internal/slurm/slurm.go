package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// MaxRestarts limits how often a task requeues itself, in case its time limit is too short for any progress.
const MaxRestarts = 100

// maxArraySize is Slurm's default MaxArraySize: the index of a task must be below it.
const maxArraySize = 1001

// Array is a numbered set of jobs, which go to Slurm as job arrays. Each runs the Command with its number as one more
// argument, and its output goes to NUMBER.log in Dir.
type Array struct {
	Name    string
	Dir     string // An absolute path. It holds the scripts too.
	Command []string
	Limit   int      // How many tasks may run at once; 0 for any number.
	Options []string // The user's, for sbatch. They override the array's name and its logs.
}

// Check refuses an array that could not be submitted as it is meant.
func (a Array) Check() error {
	for _, option := range a.Options {
		if name, _, _ := strings.Cut(option, "="); name == "--array" || name == "--wrap" || strings.HasPrefix(name, "-a") {
			return pde.Invalid("%s: gopinn chooses the job's tasks and its script; to limit how many run at once, use --jobs", option)
		}
	}
	if strings.Contains(a.Dir, `\`) {
		return pde.Invalid("Slurm cannot write logs under %s, which has a backslash: choose another --out", a.Dir)
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("there is no sbatch on the PATH: submit from a cluster's login node, or leave out --slurm")
	}
	return nil
}

// Submit queues the jobs with these numbers, and returns the job array's own. That is empty if an option such as
// --test-only queues nothing.
func (a Array) Submit(ctx context.Context, numbers []int) (job, remarks string, err error) {
	script, tasks, err := a.writeScript(numbers)
	if err != nil {
		return "", "", err
	}
	array := ranges(tasks)
	if a.Limit > 0 {
		array += "%" + strconv.Itoa(a.Limit)
	}
	logs := filepath.Join(strings.ReplaceAll(filepath.Dir(script), "%", "%%"), "%a.log")
	out, remarks, err := run(ctx, "sbatch", slices.Concat(
		[]string{"--job-name=" + a.Name, "--output=" + logs, "--open-mode=append", "--requeue", "--signal=B:USR1@10"},
		a.Options, []string{"--parsable", "--array=" + array, script})...)
	switch job = regexp.MustCompile(`(?m)^\d+`).FindString(out); {
	case job == "":
		return "", remarks, err
	case err != nil && ctx.Err() != nil:
		return job, remarks, fmt.Errorf("%w while waiting for job %s, which stays in Slurm's queue", err, job)
	}
	return job, remarks, nil // With --wait, sbatch exits as its tasks did.
}

// Active returns, for the number of each job that is queued or running, that of its job array.
func (a Array) Active(ctx context.Context) (map[int]string, error) {
	out, _, err := run(ctx, "squeue", "--me", "--all", "--array", "--noheader", "--format=%F %K %o")
	if err != nil {
		return nil, err
	}
	active := map[int]string{}
	for _, task := range regexp.MustCompile(`(?m)^(\d+) (\d+) (`+regexp.QuoteMeta(a.Dir)+`/.*)$`).FindAllStringSubmatch(out, -1) {
		index, _ := strconv.Atoi(task[2])
		if number, ok := a.numberOf(task[3], index); ok {
			active[number] = task[1]
		}
	}
	return active, nil
}

// RequeueOnWarning has a task of an Array go back to the queue when Slurm warns that its time is nearly up.
// Slurm then stops it with SIGTERM, as it does to pre-empt it. The watch ends with ctx.
func RequeueOnWarning(ctx context.Context, note func(string)) {
	warnings := make(chan os.Signal, 1)
	signal.Notify(warnings, warning)
	go func() {
		defer signal.Stop(warnings)
		select {
		case <-ctx.Done():
			return
		case <-warnings:
		}
		if restarts, _ := strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT")); restarts >= MaxRestarts {
			note(fmt.Sprintf("the time limit is near, and this task has been requeued %d times: run the sweep again to go on", restarts))
			return
		}
		note("the time limit is near: going back to the queue")
		// Not SLURM_JOB_ID, which for one of the tasks names the whole array.
		task := os.Getenv("SLURM_ARRAY_JOB_ID") + "_" + os.Getenv("SLURM_ARRAY_TASK_ID")
		if _, _, err := run(ctx, "scontrol", "requeue", task); err != nil && ctx.Err() == nil {
			note(err.Error() + "; run the sweep again to go on")
		}
	}()
}

func run(ctx context.Context, program string, args ...string) (out, remarks string, err error) {
	cmd := exec.CommandContext(ctx, program, args...)
	// A user's defaults for squeue could hide a job.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SQUEUE_") })
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()
	remarks = strings.TrimSpace(stderr.String())
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err != nil {
		err = fmt.Errorf("%s failed (%w): %s", program, err, remarks)
	}
	return stdout.String(), remarks, err
}

// ranges writes indices as sbatch reads them, such as 0-3,7.
func ranges(indices []int) string {
	indices = slices.Sorted(slices.Values(indices))
	var parts []string
	for i := 0; i < len(indices); i++ {
		first := indices[i]
		for i+1 < len(indices) && indices[i+1] == indices[i]+1 {
			i++
		}
		part := strconv.Itoa(first)
		if indices[i] > first {
			part += "-" + strconv.Itoa(indices[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}
