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
	"syscall"

	"github.com/gopinn/gopinn/pde"
)

// MaxRestarts limits how often a task requeues itself, in case its time limit is too short for any progress.
const MaxRestarts = 100

// Array is a job array. Each task runs a script, and its output goes to INDEX.log beside it.
type Array struct {
	Name    string
	Script  string   // An absolute path.
	Limit   int      // How many tasks may run at once; 0 for any number.
	Options []string // The user's, for sbatch. They override the array's name and its logs.
}

// Script returns a batch script that runs a command with the task's index as one more argument.
// The command takes the shell's place, and so receives Slurm's signals.
func Script(command ...string) []byte {
	text := "#!/bin/sh\nexec"
	for _, word := range command {
		text += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return []byte(text + ` "$SLURM_ARRAY_TASK_ID"` + "\n")
}

// Check refuses an array that could not be submitted as it is meant.
func (a Array) Check() error {
	for _, option := range a.Options {
		if name, _, _ := strings.Cut(option, "="); name == "--array" || name == "--wrap" || strings.HasPrefix(name, "-a") {
			return pde.Invalid("%s: gopinn chooses the job's tasks and its script; to limit how many run at once, use --jobs", option)
		}
	}
	if strings.Contains(a.Script, `\`) {
		return pde.Invalid("Slurm cannot write logs under %s, which has a backslash: choose another --out", filepath.Dir(a.Script))
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("there is no sbatch on the PATH: submit from a cluster's login node, or leave out --slurm")
	}
	return nil
}

// Submit queues these tasks, and returns the job's number. That is empty if an option such as --test-only queues nothing.
func (a Array) Submit(ctx context.Context, tasks []int) (job, remarks string, err error) {
	array := ranges(tasks)
	if a.Limit > 0 {
		array += "%" + strconv.Itoa(a.Limit)
	}
	logs := filepath.Join(strings.ReplaceAll(filepath.Dir(a.Script), "%", "%%"), "%a.log")
	out, remarks, err := run(ctx, "sbatch", slices.Concat(
		[]string{"--job-name=" + a.Name, "--output=" + logs, "--open-mode=append", "--requeue", "--signal=B:USR1@10"},
		a.Options, []string{"--parsable", "--array=" + array, a.Script})...)
	switch job = regexp.MustCompile(`(?m)^\d+`).FindString(out); {
	case job == "":
		return "", remarks, err
	case err != nil && ctx.Err() != nil:
		return job, remarks, fmt.Errorf("%w while waiting for job %s, which stays in Slurm's queue", err, job)
	}
	return job, remarks, nil // With --wait, sbatch exits as its tasks did.
}

// Active returns, for each task of the array that is queued or running, the number of its job.
func (a Array) Active(ctx context.Context) (map[int]string, error) {
	out, _, err := run(ctx, "squeue", "--me", "--all", "--array", "--noheader", "--format=%F %K %o")
	if err != nil {
		return nil, err
	}
	active := map[int]string{}
	for line := range strings.SplitSeq(strings.ReplaceAll(out, " "+a.Script+"\n", " ours\n"), "\n") {
		var job, task int
		if _, err := fmt.Sscanf(line, "%d %d ours\n", &job, &task); err == nil {
			active[task] = strconv.Itoa(job)
		}
	}
	return active, nil
}

// RequeueOnWarning has a task of an Array go back to the queue when Slurm warns that its time is nearly up.
// Slurm then stops it with SIGTERM, as it does to pre-empt it. The watch ends with ctx.
func RequeueOnWarning(ctx context.Context, note func(string)) {
	warnings := make(chan os.Signal, 1)
	signal.Notify(warnings, syscall.SIGUSR1)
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
