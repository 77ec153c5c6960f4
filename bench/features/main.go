// Command features times each feature of a problem file on a small and a large input, with every default, through
// the Go API and through the command. It prints a Markdown table.
//
//	features GOPINN [FEATURE...]
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gopinn/gopinn"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: features GOPINN [FEATURE...]")
	}
	command, names := os.Args[1], os.Args[2:]
	fmt.Println("| Feature | Size | `Load`, s | `Run`, s | The command, s | Estimated error |\n|---|---|---|---|---|---|")
	for _, f := range features() {
		if len(names) > 0 && !slices.Contains(names, f.name) {
			continue
		}
		for _, size := range []int{f.small, f.large} {
			cells, err := measure(command, f.input(size))
			if err != nil {
				log.Fatalf("%s with %d %s: %v", f.name, size, f.unit, err)
			}
			fmt.Printf("| %s | %d %s | %s |\n", f.name, size, f.unit, cells)
		}
	}
}

// measure solves an input both ways, and returns its cells of the table.
func measure(command string, input files) (string, error) {
	dir, err := os.MkdirTemp("", "features")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, text := range input {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	source := filepath.Join(dir, "input.toml")

	start := time.Now()
	e, err := gopinn.Load(source)
	if err != nil {
		return "", err
	}
	loaded := time.Now()
	result, err := gopinn.Run(context.Background(), e, gopinn.Options{Out: filepath.Join(dir, "api")})
	if err != nil {
		return "", err
	}
	solved := time.Now()
	if output, err := exec.Command(command, "run", source, "--out", filepath.Join(dir, "command")).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return fmt.Sprintf("%.2f | %.2f | %.2f | %.1e",
		loaded.Sub(start).Seconds(), solved.Sub(loaded).Seconds(), time.Since(solved).Seconds(), result.EstimatedError), nil
}
