package gopinn

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/pde"
)

// Experiment is a problem and the stages that solve it. Its Explain method shows how it was understood.
type Experiment = experiments.Experiment

// Load reads a shipped experiment or a file. Each of sets overrides a key, as in "constants.lambda=0.64" or "seed=3".
func Load(nameOrPath string, sets ...string) (*Experiment, error) {
	return experiments.Load(nameOrPath, sets...)
}

// Parse reads an experiment from TOML text. Paths in it are relative to the working directory.
func Parse(name, text string, sets ...string) (*Experiment, error) {
	return experiments.Parse(name, []byte(text), ".", sets...)
}

// List returns the shipped experiments.
func List() []experiments.Entry { return experiments.Shipped() }

// Check makes, without training, each check that [Run] makes of an experiment before it begins.
func Check(e *Experiment) error { return run.Check(e) }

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
