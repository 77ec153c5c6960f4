package rundir

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/gopinn/gopinn/pde"
)

// Format numbers the layout of a run directory and of its checkpoints. A release reads every format up to its own.
const Format = 2

// The files of a run directory.
const (
	ExperimentFile = "experiment.toml"
	ResultFile     = "result.json"
	HistoryFile    = "history.csv"
	LogFile        = "log.txt"
	ModelFile      = "model.safetensors"
	ReportFile     = "report.html"

	SweepFile = "gopinn-sweep.json" // A sweep's manifest. Its presence marks the files beside it as gopinn's.

	manifestFile = "gopinn-manifest.json"
	lockFile     = ".gopinn.lock"
	checkpoints  = "checkpoints"
	modelsFolder = checkpoints + "/models"
)

// outputs are gopinn's own in every directory that has a manifest.
func outputs() []string {
	return []string{ResultFile, HistoryFile, LogFile, ModelFile, ReportFile, checkpoints}
}

type manifest struct {
	Format int `json:"format"`
	// Inputs holds the SHA-256 of each version that gopinn has written of experiment.toml and the data files.
	// People edit those, and an edited one is theirs.
	Inputs map[string][]string `json:"inputs"`
}

// Dir is a run directory that this process has locked, and so may write to.
type Dir struct {
	Path string

	lock       *flock.Flock
	manifest   manifest
	started    bool // The manifest is on the disk.
	latestGood bool // The latest checkpoint is known to be whole.

	marks  map[string][]mark // By file of windows.
	latest usage             // Of the latest checkpoint.
	stored usage             // Of the models that have been stored since the last Reset, which no checkpoint need hold.
}

// Lock creates a run directory or takes hold of one.
func Lock(path string) (*Dir, error) {
	lock, err := Hold(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{Path: path, lock: lock, marks: map[string][]mark{}, stored: usage{}}
	if err := d.inspect(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Dir) inspect() (err error) {
	d.manifest, err = readManifest(d.Path)
	if d.started = !errors.Is(err, fs.ErrNotExist); d.started {
		return err
	}
	for _, name := range outputs() {
		if exists(d.file(name)) {
			return notOurs(d.file(name))
		}
	}
	return nil
}

func notOurs(path string) error {
	return pde.Invalid("%s was not written by gopinn, or has been edited since, and this run would replace it: "+
		"move it, or choose another --out", path)
}

// readManifest takes a damaged manifest for one that lists no inputs, which errs on the side of leaving files alone.
func readManifest(dir string) (manifest, error) {
	m := manifest{Inputs: map[string][]string{}}
	path := filepath.Join(dir, manifestFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if json.Unmarshal(text, &m) != nil || m.Inputs == nil {
		m.Inputs = map[string][]string{}
	}
	return m, CheckFormat(path, m.Format)
}

// LaterFormat reports a file that only a later release can read.
type LaterFormat struct {
	Path   string
	Format int
}

// Error names the file and its format.
func (e *LaterFormat) Error() string {
	return fmt.Sprintf("%s has format %d, from a later release of gopinn; this one reads up to format %d: upgrade gopinn",
		e.Path, e.Format, Format)
}

// CheckFormat refuses the format of a later release.
func CheckFormat(path string, format int) error {
	if format > Format {
		return &LaterFormat{path, format}
	}
	return nil
}

// Check says whether dir is a run directory that this release can read.
func Check(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return pde.Invalid("%s: there is no such run directory; `gopinn run NAME` writes runs/NAME", dir)
	}
	if !exists(filepath.Join(dir, manifestFile)) {
		return pde.Invalid("%s is not a run directory: it holds no %s", dir, manifestFile)
	}
	_, err := readManifest(dir)
	return err
}

// IsSweep reports whether dir is a sweep's directory.
func IsSweep(dir string) bool { return exists(filepath.Join(dir, SweepFile)) }

// Newest reports whether a file of dir exists and is no older than the others.
func Newest(dir, name string, others ...string) bool {
	file, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	for _, name := range others {
		if other, err := os.Stat(filepath.Join(dir, name)); err != nil || other.ModTime().After(file.ModTime()) {
			return false
		}
	}
	return true
}

// Close releases the lock. A folder in which no run began is left as it was found.
func (d *Dir) Close() error {
	if !d.started {
		_ = os.Remove(d.file(lockFile))
	}
	return d.lock.Unlock()
}

// HasInputs reports whether the directory holds an experiment, or ever has.
func (d *Dir) HasInputs() bool { return len(d.manifest.Inputs) > 0 || exists(d.file(ExperimentFile)) }

// Claim makes the directory a run's, with room for these inputs. It refuses, with nothing changed, if one would
// replace a file that gopinn did not write. It returns those that have yet to be written.
func (d *Dir) Claim(inputs map[string][]byte) (missing []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if filepath.Base(name) != name || !filepath.IsLocal(name) || windowsName.MatchString(name) ||
			slices.Contains(append(outputs(), manifestFile, lockFile), name) {
			return nil, pde.Invalid("a data file cannot be called %q in a run directory: rename it", name)
		}
		if exists(d.file(name)) {
			old, err := os.ReadFile(d.file(name))
			if err == nil && bytes.Equal(old, inputs[name]) {
				continue
			}
			if err != nil || !slices.Contains(d.manifest.Inputs[name], Digest(old)) {
				return nil, notOurs(d.file(name))
			}
		}
		missing = append(missing, name)
	}
	for _, name := range missing {
		if sum := Digest(inputs[name]); !slices.Contains(d.manifest.Inputs[name], sum) {
			d.manifest.Inputs[name] = append(d.manifest.Inputs[name], sum)
		}
	}
	d.manifest.Format = Format
	text, err := json.MarshalIndent(d.manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	// The manifest comes before any other file or folder, since it is what marks them as gopinn's.
	if err := WriteFile(d.file(manifestFile), append(text, '\n')); err != nil {
		return nil, err
	}
	d.started = true
	if err := os.MkdirAll(d.file(modelsFolder), 0o777); err != nil {
		return nil, err
	}
	return missing, errors.Join(removePartial(d.Path), removePartial(d.file(checkpoints)), removePartial(d.file(modelsFolder)))
}

// Write replaces an output, or an input that Claim has made room for.
func (d *Dir) Write(name string, data []byte) error {
	return writeFile(d.file(name), lockedPrefix, data)
}

// replace removes the stale outputs and writes the files. Nothing changes until all of them are safe on the disk.
func (d *Dir) replace(stale []string, files map[string][]byte) error {
	var all []pending
	// The checkpoints come first: an experiment.toml that is ahead of them would be refused as a change.
	for _, name := range slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(a, b))
	}) {
		file, err := newPending(d.file(name), lockedPrefix, files[name])
		if err != nil {
			return err
		}
		defer file.discard()
		all = append(all, file)
	}
	if err := d.Remove(stale...); err != nil {
		return err
	}
	for _, file := range all {
		if err := file.commit(); err != nil {
			return err
		}
	}
	return nil
}

// Remove removes those of these outputs that exist.
func (d *Dir) Remove(names ...string) error {
	for _, name := range names {
		if err := os.Remove(d.file(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Log adds a line to the run's log.
func (d *Dir) Log(line string) error {
	file, err := os.OpenFile(d.file(LogFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}

func (d *Dir) file(name string) string { return filepath.Join(d.Path, name) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Digest returns the SHA-256 of data in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
