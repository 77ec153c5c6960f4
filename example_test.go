package gopinn_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gopinn/gopinn"
)

// scratch returns a new run directory, and a function that removes it.
func scratch() (string, func()) {
	dir, err := os.MkdirTemp("", "gopinn")
	if err != nil {
		log.Fatal(err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

// State a problem, solve it, and evaluate the solution.
func Example() {
	dir, remove := scratch()
	defer remove()

	e, err := gopinn.Parse("oscillator", `
		tolerance = 1e-6
		domain.t = [0, 3]
		equations.motion = "u_tt = -u"
		conditions.start = { at = "t = 0", equation = ["u = 0", "u_t = 1"] }`)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := gopinn.Run(context.Background(), e, gopinn.Options{Out: dir}); err != nil {
		log.Fatal(err)
	}
	solution, err := gopinn.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	p, err := solution.Predict(gopinn.Query{Points: map[string][]float64{"t": {1, 2}}, Expressions: []string{"u_t"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("u = %.3f, u_t = %.3f\n", p.Column("u"), p.Column("u_t"))
	// Output: u = [0.841 0.909], u_t = [0.540 -0.416]
}

// Follow a run, stop it, and take it up again.
func ExampleRun() {
	dir, remove := scratch()
	defer remove()

	e, err := gopinn.Load("testdata/heat.toml", "constants.k=0.05")
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	result, err := gopinn.Run(ctx, e, gopinn.Options{Out: dir, Backend: "go", Progress: func(p gopinn.Progress) {
		if p.Step == 10 {
			cancel()
		}
	}})
	fmt.Println(result.Status, "at step", result.Stages[0].Steps, "-", err)

	result, err = gopinn.Run(context.Background(), e, gopinn.Options{Out: dir, Backend: "go"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Converged)
	// Output:
	// interrupted at step 10 - context canceled
	// finished true
}

// Tell bad input from other errors.
func ExampleInputError() {
	_, err := gopinn.Parse("typo", `
		domain.t = [0, 1]
		equations.decay = "u_t = -2u"`)
	_, bad := errors.AsType[*gopinn.InputError](err)
	fmt.Println(bad, gopinn.ExitStatus(err))
	// Output: true 2
}
