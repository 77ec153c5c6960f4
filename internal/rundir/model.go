package rundir

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/gopinn/gopinn/models"
)

// The keys of a model file's metadata. The checksum is that of the whole file with zeros in its own place.
const (
	architectureKey = "architecture"
	windowsKey      = "windows"
	checksumKey     = "sha256"
	checksumLength  = 64
)

// checksumIn returns the part of a model file that holds its checksum, or nil.
func checksumIn(data []byte) []byte {
	// Quotes inside the other values are escaped, so this finds the key itself.
	_, after, found := bytes.Cut(data, []byte(`"`+checksumKey+`":"`))
	if !found || len(after) < checksumLength {
		return nil
	}
	return after[:checksumLength]
}

// modelFile is what a safetensors file holds of a model.
type modelFile struct {
	header  string
	tensors []models.Tensor
	windows extent
}

// encode returns the file and its checksum. Equal contents give equal bytes.
func (f modelFile) encode() (data []byte, checksum string, err error) {
	views := map[string]safetensors.TensorView{}
	for _, t := range f.tensors {
		shape := make([]uint64, len(t.Shape))
		for i, n := range t.Shape {
			shape[i] = uint64(n)
		}
		raw, err := binary.Append(nil, binary.LittleEndian, t.Data)
		if err != nil {
			return nil, "", err
		}
		if views[t.Name], err = safetensors.NewTensorView(safetensors.F64, shape, raw); err != nil {
			return nil, "", err
		}
	}
	metadata := map[string]string{checksumKey: strings.Repeat("0", checksumLength)}
	if f.header != "" {
		metadata[architectureKey] = f.header
	}
	if f.windows != (extent{}) {
		text, err := json.Marshal(f.windows)
		if err != nil {
			return nil, "", err
		}
		metadata[windowsKey] = string(text)
	}
	if data, err = safetensors.Serialize(views, metadata); err != nil {
		return nil, "", err
	}
	checksum = Digest(data)
	copy(checksumIn(data), checksum)
	return data, checksum, nil
}

// readModelFile reads one whose checksum should begin with want.
func readModelFile(path, want string) (f modelFile, err error) {
	data, err := readFile(path)
	if err != nil {
		return f, err
	}
	checksum := string(checksumIn(data))
	copy(checksumIn(data), strings.Repeat("0", checksumLength))
	if Digest(data) != checksum {
		return f, damaged(path, errChecksum)
	}
	if !strings.HasPrefix(checksum, want) {
		return f, fmt.Errorf("%s is not the model that this run trained", path)
	}
	_, metadata, err := safetensors.ReadMetadata(data)
	if err != nil {
		return f, damaged(path, err)
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return f, damaged(path, err)
	}
	for _, named := range file.Tensors() {
		raw := named.TensorView.Data()
		t := models.Tensor{Name: named.Name, Data: make([]float64, len(raw)/8)}
		if _, err := binary.Decode(raw, binary.LittleEndian, t.Data); err != nil {
			return f, damaged(path, err)
		}
		for _, n := range named.TensorView.Shape() {
			t.Shape = append(t.Shape, int(n))
		}
		f.tensors = append(f.tensors, t)
	}
	f.header = metadata.Metadata()[architectureKey]
	if text, found := metadata.Metadata()[windowsKey]; found {
		if err := json.Unmarshal([]byte(text), &f.windows); err != nil {
			return f, damaged(path, err)
		}
	}
	return f, nil
}

// ReadModel reads the model.safetensors in dir, which must have this checksum.
func ReadModel(dir, checksum string) (*models.Model, error) {
	f, err := readModelFile(filepath.Join(dir, ModelFile), checksum)
	if err != nil {
		return nil, err
	}
	return f.load(dir, ModelFile)
}

// assemble returns the model without its windows, and puts its faults down to its file in the run directory dir.
func (f modelFile) assemble(dir, name string) (*models.Model, error) {
	m, err := models.Assemble(f.header, f.tensors)
	if err != nil {
		return nil, damaged(filepath.Join(dir, name), err)
	}
	return m, nil
}

// load returns the whole model.
func (f modelFile) load(dir, name string) (*models.Model, error) {
	m, err := f.assemble(dir, name)
	if err != nil {
		return nil, err
	}
	if _, err := f.windows.read(dir, m); err != nil {
		return nil, err
	}
	return m, nil
}

// Stored is a model kept among the checkpoints, in files that are named by their checksums. So the members of a family
// share the file of what they did not train.
type Stored struct {
	Trained string // The architecture and the tensors that were trained.
	Fixed   string // The rest, if there are any.
	Bytes   int    // The size of Trained.

	Windows      string // The file of its windows in the run directory, if it has any,
	WindowsBytes int64  // and how much of that is its own.
}

// StoredPath returns the place in a run directory of one of a Stored's files, or "" for none.
func StoredPath(name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(modelsFolder, name+".safetensors")
}

// StoredAt returns the Stored whose files have these places. It undoes StoredPath.
func StoredAt(trained, fixed string) Stored {
	name := func(path string) string {
		_, file := filepath.Split(path)
		return strings.TrimSuffix(file, ".safetensors")
	}
	return Stored{Trained: name(trained), Fixed: name(fixed)}
}

// Store keeps the model that a stage has trained.
func (d *Dir) Store(stage string, m *models.Model) (s Stored, err error) {
	trained, fixed := modelFile{header: m.Header()}, modelFile{}
	if trained.windows, err = d.keepWindows(stage, m.Evolution()); err != nil {
		return Stored{}, err
	}
	s.Windows, s.WindowsBytes = trained.windows.File, trained.windows.Bytes
	d.stored.add(s.Windows, s.WindowsBytes)
	for _, t := range m.Tensors() {
		if t.Trained {
			trained.tensors = append(trained.tensors, t)
		} else {
			fixed.tensors = append(fixed.tensors, t)
		}
	}
	if len(fixed.tensors) > 0 {
		if s.Fixed, _, err = d.store(fixed); err != nil {
			return Stored{}, err
		}
	}
	if s.Trained, s.Bytes, err = d.store(trained); err != nil {
		return Stored{}, err
	}
	return s, nil
}

// Import keeps a copy of another run's model, from which a stage starts.
func (d *Dir) Import(stage string, m *models.Model) (Stored, error) {
	return d.Store(stage+"\nimported", m)
}

func (d *Dir) store(f modelFile) (name string, size int, err error) {
	data, checksum, err := f.encode()
	if err != nil {
		return "", 0, err
	}
	name = checksum[:24]
	return name, len(data), d.Write(StoredPath(name), data)
}

// read returns its two files as one.
func (s Stored) read(dir string) (modelFile, error) {
	f, err := readModelFile(filepath.Join(dir, StoredPath(s.Trained)), s.Trained)
	if err != nil || s.Fixed == "" {
		return f, err
	}
	fixed, err := readModelFile(filepath.Join(dir, StoredPath(s.Fixed)), s.Fixed)
	f.tensors = append(f.tensors, fixed.tensors...)
	return f, err
}

// Load reads the model back from the run directory dir.
func (s Stored) Load(dir string) (*models.Model, error) {
	f, err := s.read(dir)
	if err != nil {
		return nil, err
	}
	return f.load(dir, StoredPath(s.Trained))
}

// Encode returns the content of model.safetensors, which is the model as plain weights and biases, and its checksum.
// Any windows stay where they are.
func (s Stored) Encode(dir string) (data []byte, checksum string, err error) {
	f, err := s.read(dir)
	if err != nil {
		return nil, "", err
	}
	m, err := f.assemble(dir, StoredPath(s.Trained))
	if err != nil {
		return nil, "", err
	}
	dense := m.Dense()
	return modelFile{dense.Header(), dense.Tensors(), f.windows}.encode()
}

var storedName = regexp.MustCompile(`^([0-9a-f]{24})\.safetensors$`)

// prune removes the stored files that are not in used.
func (d *Dir) prune(used []string) error {
	entries, err := os.ReadDir(d.file(modelsFolder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if m := storedName.FindStringSubmatch(entry.Name()); m != nil && !slices.Contains(used, m[1]) {
			if err := d.Remove(StoredPath(m[1])); err != nil {
				return err
			}
		}
	}
	return nil
}
