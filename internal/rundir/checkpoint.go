package rundir

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
)

const (
	latestFile   = checkpoints + "/latest.ckpt"
	previousFile = checkpoints + "/previous.ckpt"

	// A checkpoint is this line, its content, and the SHA-256 of both. That much is the same in every format.
	heading = "gopinn checkpoint, format %d\n"
)

// Checkpoint is the state of a whole run.
type Checkpoint struct {
	Stages  []*Stage // Those that have begun.
	Seconds float64  // Wall time, summed over resumes.
	Backend string   // The last that trained.

	marks []mark // Of the windows that were read with it.
}

// Stage is a stage that has begun, with what it was computed from.
type Stage struct {
	Name     string
	Settings map[string]string
	Source   string // The key of the stage that it began from, or the checksum of another run's model.
	Imported Stored // A copy of that other run's model.

	State   stages.State      // Once the stage has finished, its Model is nil,
	Stored  Stored            // and is here.
	Accept  float64           // What its verdict was judged by,
	Outputs map[string]string // and the text of each output that it has.

	Rows    int // How many it has in the history.
	Loss    float64
	Seconds float64
}

// Finished reports whether the stage has trained to its end.
func (s *Stage) Finished() bool { return s.Stored.Trained != "" }

// Model returns the stage's model in the run directory dir: the latest, if it has not finished.
func (s *Stage) Model(dir string) (*models.Model, error) {
	if s.Finished() {
		return s.Stored.Load(dir)
	}
	return s.State.Model, nil
}

// addUsage adds the windows of the stage's stored models.
func (s *Stage) addUsage(u usage) {
	u.add(s.Stored.Windows, s.Stored.WindowsBytes)
	u.add(s.Imported.Windows, s.Imported.WindowsBytes)
}

// Find returns the stage of that name, or nil.
func (c *Checkpoint) Find(name string) *Stage {
	if i := slices.IndexFunc(c.Stages, func(s *Stage) bool { return s.Name == name }); i >= 0 {
		return c.Stages[i]
	}
	return nil
}

// encode puts a checkpoint's new windows on the disk. It returns the rest, and the windows that this needs.
func (d *Dir) encode(c *Checkpoint) ([]byte, usage, error) {
	data, w := bytes.NewBufferString(fmt.Sprintf(heading, Format)), &storer{dir: d, used: usage{}}
	if err := gob.NewEncoder(data).Encode(w.checkpoint(c)); err != nil {
		return nil, nil, err
	}
	return seal(data.Bytes()), w.used, w.err
}

func seal(data []byte) []byte {
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

func decodeCheckpoint(dir, name string, data []byte) (*Checkpoint, error) {
	path, end := filepath.Join(dir, name), max(0, len(data)-sha256.Size)
	if sum := sha256.Sum256(data[:end]); !bytes.Equal(sum[:], data[end:]) {
		return nil, damaged(path, errChecksum)
	}
	content := bytes.NewReader(data[:end])
	var format int
	if _, err := fmt.Fscanf(content, heading, &format); err != nil {
		return nil, damaged(path, err)
	}
	if err := CheckFormat(path, format); err != nil {
		return nil, err
	}
	stored, err := decodeFormat(format, gob.NewDecoder(content))
	if err != nil {
		return nil, damaged(path, err)
	}
	c, err := stored.load(dir)
	if err != nil {
		return nil, damaged(path, err)
	}
	return c, nil
}

// decodeFormat reads a checkpoint's content, and migrates it to the present format.
func decodeFormat(format int, d *gob.Decoder) (stored checkpoint2, err error) {
	if format == 1 {
		var old checkpoint1
		if err := d.Decode(&old); err != nil {
			return stored, err
		}
		return old.migrate()
	}
	err = d.Decode(&stored)
	return stored, err
}

var errChecksum = errors.New("its checksum does not match")

func damaged(path string, cause error) error { return fmt.Errorf("%s is damaged: %w", path, cause) }

// readFile reads a file that should be there.
func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing", path)
	}
	return data, err
}

func readCheckpoint(dir, name string) (*Checkpoint, error) {
	data, err := readFile(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	return decodeCheckpoint(dir, name, data)
}

// ReadCheckpoint returns the latest checkpoint of the run in dir or, with a warning, the one before.
func ReadCheckpoint(dir string) (c *Checkpoint, warning string, err error) {
	c, latest := readCheckpoint(dir, latestFile)
	if _, later := errors.AsType[*LaterFormat](latest); latest == nil || later {
		return c, "", latest
	}
	c, previous := readCheckpoint(dir, previousFile)
	if previous != nil {
		return nil, "", fmt.Errorf("no checkpoint is usable: %w; %w. Restore one from a copy, or run with --fresh to start again",
			latest, previous)
	}
	return c, fmt.Sprintf("%v; falling back to the checkpoint before it, %s", latest, filepath.Join(dir, previousFile)), nil
}

// Checkpoint is ReadCheckpoint, but returns nil for a run that has not yet saved one.
func (d *Dir) Checkpoint() (c *Checkpoint, warning string, err error) {
	// The outputs are written after the first checkpoint, so each shows that there has been one.
	signs := []string{latestFile, previousFile, HistoryFile, ResultFile, ModelFile}
	if !slices.ContainsFunc(signs, func(name string) bool { return exists(d.file(name)) }) {
		return nil, "", nil
	}
	if c, warning, err = ReadCheckpoint(d.Path); err != nil {
		d.latestGood = false
		return nil, "", err
	}
	d.latestGood, d.latest = warning == "", usage{}
	for _, s := range c.Stages {
		s.addUsage(d.latest)
	}
	for _, m := range c.marks {
		d.marks[m.File] = append(d.marks[m.File], m)
		d.latest.add(m.File, m.Bytes)
	}
	return c, warning, nil
}

// Save writes a checkpoint, and keeps the last good one as the one before. It removes the windows that only older ones had.
func (d *Dir) Save(c *Checkpoint) error {
	data, used, err := d.encode(c)
	if err != nil {
		return err
	}
	file, err := newPending(d.file(latestFile), lockedPrefix, data)
	if err != nil {
		return err
	}
	defer file.discard()
	if d.latestGood {
		if err := os.Rename(file.path, d.file(previousFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return cannotWrite(file.path, err)
		}
	}
	if err := file.commit(); err != nil {
		return err
	}
	previous := d.latest
	d.latestGood, d.latest = true, used
	return d.pruneWindows(used, previous, d.stored)
}

// Settle makes c both the latest checkpoint and the one before, and removes the stored models that it does not use.
func (d *Dir) Settle(c *Checkpoint) error { return d.Reset(c, nil, nil) }

// Reset removes the stale outputs, writes the inputs that Claim has made room for, and settles on c unless it is nil.
// If one of the new files cannot be written, it has changed nothing.
func (d *Dir) Reset(c *Checkpoint, stale []string, inputs map[string][]byte) error {
	if c == nil {
		return d.replace(stale, inputs)
	}
	data, windows, err := d.encode(c)
	if err != nil {
		return err
	}
	files := map[string][]byte{latestFile: data, previousFile: data}
	maps.Copy(files, inputs)
	if err := d.replace(stale, files); err != nil {
		return err
	}
	d.latestGood, d.latest, d.stored = true, windows, usage{}
	var used []string
	for _, s := range c.Stages {
		used = append(used, s.Stored.Trained, s.Stored.Fixed, s.Imported.Trained, s.Imported.Fixed)
	}
	return errors.Join(d.prune(used), d.pruneWindows(windows))
}
