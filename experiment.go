package gopinn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// Experiment is a problem and the stages that solve it. Its Explain method shows how it was understood.
type Experiment = experiments.Experiment

// Load reads a shipped experiment or a file. Each of sets overrides a key, as in "constants.lambda=0.64" or "seed=3".
func Load(nameOrPath string, sets ...string) (e *Experiment, err error) {
	defer xla.Recover(&err)
	return experiments.Load(nameOrPath, sets...)
}

// Parse reads an experiment from TOML text. Paths in it are relative to the working directory.
func Parse(name, text string, sets ...string) (e *Experiment, err error) {
	defer xla.Recover(&err)
	return experiments.Parse(name, []byte(text), ".", sets...)
}

// List returns the shipped experiments.
func List() []experiments.Entry { return experiments.Shipped() }

// Check makes, without training, each check that Run makes of an experiment before it begins.
func Check(e *Experiment) (err error) {
	defer xla.Recover(&err)
	if err := checkStages(e); err != nil {
		return err
	}
	for i := range e.Stages {
		if e.Stages[i].FromRun != "" {
			if _, err := importModel(&e.Stages[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkStages(e *Experiment) error {
	for i := range e.Stages {
		if err := stages.Check(&e.Stages[i].Stage); err != nil {
			return inStage(e, &e.Stages[i], err)
		}
	}
	return nil
}

// inStage says which stage an error belongs to, if there is more than one.
func inStage(e *Experiment, s *experiments.Stage, err error) error {
	if len(e.Stages) == 1 || strings.HasPrefix(err.Error(), "stage "+s.Name+":") {
		return err
	}
	return fmt.Errorf("stage %s: %w", s.Name, err)
}

// New writes NAME.toml, a commented file to start from or a copy of the shipped experiment from, and returns its path.
// It never replaces a file.
func New(name, from string) (path string, err error) {
	if name == "" || strings.HasSuffix(name, "/") {
		return "", pde.Invalid("%q is no name for an experiment: give one such as my-problem", name)
	}
	text, err := experiments.Template(from)
	if err != nil {
		return "", err
	}
	path = strings.TrimSuffix(name, ".toml") + ".toml"
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", pde.Invalid("%s exists already: choose another name", path)
	} else if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}
