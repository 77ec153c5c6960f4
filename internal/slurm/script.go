package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/internal/rundir"
)

const (
	scriptFile = "task.sh"
	// listStart begins a script that lists the jobs' numbers, one for each index of a task.
	listStart = "#!/bin/sh\nset -- "
)

// writeScript writes the batch script for the jobs with these numbers, and returns its path and their tasks' indices.
// A task's index is its job's number if all of those are small enough. Otherwise the tasks count from 0, and the script
// lists the numbers. It then has a folder of its own, since Slurm names the logs by index.
func (a Array) writeScript(numbers []int) (path string, tasks []int, err error) {
	dir, text := a.Dir, "#!/bin/sh\n"+execLine(a.Command, "$SLURM_ARRAY_TASK_ID")
	listed := slices.Max(numbers) >= maxArraySize
	if listed {
		list := strings.Trim(fmt.Sprint(numbers), "[]")
		dir = filepath.Join(a.Dir, "array-"+rundir.Digest([]byte(list))[:12])
		text = listStart + list + "\nshift \"$SLURM_ARRAY_TASK_ID\"\n" + execLine(a.Command, "$1")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", nil, err
	}
	tasks = slices.Clone(numbers)
	if listed {
		for i, number := range numbers {
			tasks[i] = i
			// Where there are no links, the log lies in this folder.
			_ = os.Symlink(fmt.Sprintf("../%d.log", number), filepath.Join(dir, fmt.Sprintf("%d.log", i)))
		}
	}
	path = filepath.Join(dir, scriptFile)
	return path, tasks, rundir.WriteFile(path, []byte(text))
}

// numberOf returns the number of the job that a task of a script runs, if the script is one of the array's.
func (a Array) numberOf(script string, index int) (number int, ok bool) {
	if script == filepath.Join(a.Dir, scriptFile) {
		return index, true
	}
	text, _ := os.ReadFile(script)
	line, _, _ := strings.Cut(strings.TrimPrefix(string(text), listStart), "\n")
	if list := strings.Fields(line); filepath.Dir(filepath.Dir(script)) == a.Dir && index < len(list) {
		number, err := strconv.Atoi(list[index])
		return number, err == nil
	}
	return 0, false
}

// execLine runs a command with a shell variable as one more argument. The command takes the shell's place, and so
// receives Slurm's signals.
func execLine(command []string, variable string) string {
	text := "exec"
	for _, word := range command {
		text += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return text + ` "` + variable + `"` + "\n"
}
