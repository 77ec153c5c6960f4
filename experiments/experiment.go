package experiments

import (
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/units"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// Experiment is a problem and the stages that solve it.
type Experiment struct {
	Name, Title string
	Statement   pde.Statement // The problem as it was typed at the top of the file,
	Problem     *pde.Problem  // and as it was understood.
	Reference   *Reference    // Nil if there is none.
	Stages      []Stage
	Units       units.System // Those of [units], and of the files' headers.

	root  *node
	files map[string][]byte
}

// Stage is one stage of an experiment, and where its weights come from.
type Stage struct {
	stages.Stage
	From    string // The name of an earlier stage,
	FromRun string // or the absolute path of a run directory. Both are empty for a pretrain stage.
	// Choice says which kind of model a pretrain stage takes, and why.
	Choice string
	// Unused says which of the file's settings a stage of patches does not use, if any.
	Unused string
	// Reference has this stage's constants. It is nil if there is none, or if it is a file and the constants differ.
	Reference *Reference
	// Settings holds every key that the stage's training depends on, each in one spelling, with data files as their
	// SHA-256. Two stages with equal Settings that start from equal weights end with equal weights.
	Settings map[string]string
}

// Load reads a shipped experiment or a file. Each of sets overrides one key, as in "constants.lambda=0.64".
func Load(nameOrPath string, sets ...string) (*Experiment, error) {
	s, err := find(nameOrPath, "")
	if err != nil {
		return nil, err
	}
	return Parse(s.name, s.text, s.dir, sets...)
}

// Parse reads the text of an experiment file whose paths are relative to dir. Messages call it by name, and the
// experiment's Name is that without its folder and extension.
func Parse(name string, text []byte, dir string, sets ...string) (*Experiment, error) {
	root, err := source{name, text, dir}.tree()
	if err != nil {
		return nil, err
	}
	for i, set := range sets {
		if err := override(root, set, i+1); err != nil {
			return nil, err
		}
	}
	l := loader{root: root, files: map[string][]byte{}, digests: map[*node]string{}, converted: map[string]string{}}
	e := l.experiment()
	if l.err != nil {
		return nil, l.err
	}
	// The name becomes a folder, so it may not be "..".
	e.Name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	if strings.Trim(e.Name, "./") == "" {
		e.Name = "experiment"
	}
	if e.Title == "" {
		e.Title = strings.ToValidUTF8(e.Name, "?")
		root.put("title", &node{value: e.Title, origin: root.origin})
	}
	return e, nil
}

// Files returns experiment.toml, which extends nothing and has the overrides and defaults filled in, and the copies
// of the data files that it names. Written to one folder, they load as an experiment with the same Settings.
func (e *Experiment) Files() map[string][]byte {
	files := maps.Clone(e.files)
	files["experiment.toml"] = encode(e.root)
	return files
}

// settings are the keys at the top of a file, and sections are its tables, both in the order that they are written.
func settings() []string {
	return []string{"extends", "title", "seed", "precision", "tolerance", "accept", "fields", "complex", "resample", "keep_teacher",
		"points", "weights", "optimizer"}
}

func sections() []string {
	return []string{"shapes", "domain", "units", "constants", "unknowns", "define", "tables", "equations", "conditions", "data",
		"outputs", "reference", "model", "stages"}
}

func topKeys() []string { return slices.Concat(settings(), sections()) }

// loader reads one experiment from its tree.
type loader struct {
	reader
	root    *node
	files   map[string][]byte // The data files, by the names of their copies.
	digests map[*node]string  // The SHA-256 of the file that each file key names.

	units      units.System
	symbols    []string          // The names that the problem gives a meaning.
	measurable []string          // Those of them that a column of data can have.
	time       string            // The name of time, if there is one.
	converted  map[string]string // The columns that training sees converted, and how.

	synthetic int // How many numbers of synthetic data have been made.
}

func (l *loader) experiment() *Experiment {
	l.only(l.root, topKeys()...)
	e := &Experiment{Title: l.root.get("title").string(), root: l.root, files: l.files}
	if title := l.root.get("title"); title != nil && title.value != "" {
		l.text(title)
	}
	base := l.commonSettings()
	e.Statement = l.statement(base.Seed)
	if e.Problem = l.problem(e.Statement, nil); l.err != nil {
		return nil
	}
	if !math.IsInf(base.Accept, 1) {
		l.locate(e.Problem.Determined())
	}
	base.Model = l.model(l.root.get("model"), e.Problem)
	e.Reference = l.reference(e.Statement, e.Problem)
	l.stages(e, base)
	e.Units = l.units
	return e
}

// commonSettings reads what every stage has in common.
func (l *loader) commonSettings() stages.Stage {
	seed := l.root.ensure("seed", int64(0))
	whole, ok := seed.value.(int64)
	if !ok || whole < 0 {
		l.expected(seed, "a whole number, 0 or above")
	}
	return stages.Stage{
		Seed:    uint64(whole),
		AnyKind: l.networkKey() == "",
		Float32: l.choice(l.root.get("precision"), "float64", "float32") == "float32",
		Accept:  l.number(l.root.ensure("accept", 1e-2), "a number above 0, or inf", func(v float64) bool { return v > 0 }),
	}
}

// problem understands a statement. A fault is put down to changed, if that is what a stage has changed in it.
func (l *loader) problem(s pde.Statement, changed *node) *pde.Problem {
	before := l.synthetic
	for _, d := range s.Data {
		n, numbers := l.root.get("data", d.Name), d.Points*(len(s.AxisNames())+len(d.Values))
		if l.synthetic += numbers; l.synthetic > maxSynthetic {
			l.fail(n, "the synthetic data of all sets and stages pass the limit of %d numbers; use fewer points", maxSynthetic)
		}
		l.needs(n, 3*8*(l.synthetic-before)) // Drawing points takes twice as much again.
	}
	if l.err != nil {
		return nil
	}
	p, err := s.Problem()
	if input, ok := errors.AsType[*pde.InputError](err); ok && strings.HasSuffix(input.Message, "[domain]") {
		input.Message += l.unitsHint(s)
	}
	if err != nil && changed != nil {
		l.fail(changed, "with these constants, %v", err)
	}
	l.locate(err)
	return p
}

// locate records an error from pde at the key that it names.
func (l *loader) locate(err error) {
	n := l.root
	if input, ok := errors.AsType[*pde.InputError](err); ok {
		if n = n.nearest(input.Key); n == l.root {
			err = pde.Invalid("%v", err) // The file lacks the key, so keep it in the message.
		}
	}
	l.check(n, err)
}
