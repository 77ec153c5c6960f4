package rundir

import (
	"bytes"
	"encoding/binary"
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
	checksumKey     = "sha256"
	checksumLength  = 64
)

// checksumIn returns the part of a model file that holds its checksum, or nil.
func checksumIn(data []byte) []byte {
	// Quotes inside the architecture are escaped, so this finds the key itself.
	_, after, found := bytes.Cut(data, []byte(`"`+checksumKey+`":"`))
	if !found || len(after) < checksumLength {
		return nil
	}
	return after[:checksumLength]
}

// encodeTensors returns a safetensors file and its checksum. Equal arguments give equal bytes.
func encodeTensors(header string, tensors []models.Tensor) (data []byte, checksum string, err error) {
	views := map[string]safetensors.TensorView{}
	for _, t := range tensors {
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
	if header != "" {
		metadata[architectureKey] = header
	}
	if data, err = safetensors.Serialize(views, metadata); err != nil {
		return nil, "", err
	}
	checksum = Digest(data)
	copy(checksumIn(data), checksum)
	return data, checksum, nil
}

// readTensors reads a file of encodeTensors whose checksum should begin with want.
func readTensors(path, want string) (header string, tensors []models.Tensor, err error) {
	data, err := readFile(path)
	if err != nil {
		return "", nil, err
	}
	checksum := string(checksumIn(data))
	copy(checksumIn(data), strings.Repeat("0", checksumLength))
	if Digest(data) != checksum {
		return "", nil, damaged(path, errChecksum)
	}
	if !strings.HasPrefix(checksum, want) {
		return "", nil, fmt.Errorf("%s is not the model that this run trained", path)
	}
	_, metadata, err := safetensors.ReadMetadata(data)
	if err != nil {
		return "", nil, damaged(path, err)
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return "", nil, damaged(path, err)
	}
	for _, named := range file.Tensors() {
		raw := named.TensorView.Data()
		t := models.Tensor{Name: named.Name, Data: make([]float64, len(raw)/8)}
		if _, err := binary.Decode(raw, binary.LittleEndian, t.Data); err != nil {
			return "", nil, damaged(path, err)
		}
		for _, n := range named.TensorView.Shape() {
			t.Shape = append(t.Shape, int(n))
		}
		tensors = append(tensors, t)
	}
	return metadata.Metadata()[architectureKey], tensors, nil
}

// EncodeModel returns the content of model.safetensors, which is m as plain weights and biases, and its checksum.
func EncodeModel(m *models.Model) (data []byte, checksum string, err error) {
	dense := m.Dense()
	return encodeTensors(dense.Header(), dense.Tensors())
}

// ReadModel reads the model.safetensors in dir, which must have this checksum.
func ReadModel(dir, checksum string) (*models.Model, error) {
	path := filepath.Join(dir, ModelFile)
	header, tensors, err := readTensors(path, checksum)
	if err != nil {
		return nil, err
	}
	return assemble(path, header, tensors)
}

// assemble puts a model's faults down to its file.
func assemble(path, header string, tensors []models.Tensor) (*models.Model, error) {
	m, err := models.Assemble(header, tensors)
	if err != nil {
		return nil, damaged(path, err)
	}
	return m, nil
}

// Stored is a model kept among the checkpoints, in files that are named by their checksums. So the members of a family
// share the file of what they did not train.
type Stored struct {
	Trained string // The architecture and the tensors that were trained.
	Fixed   string // The rest, if there are any.
	Bytes   int    // The size of Trained.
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

// Store keeps a model.
func (d *Dir) Store(m *models.Model) (s Stored, err error) {
	parts := map[bool][]models.Tensor{}
	for _, t := range m.Tensors() {
		parts[t.Trained] = append(parts[t.Trained], t)
	}
	if len(parts[false]) > 0 {
		if s.Fixed, _, err = d.store("", parts[false]); err != nil {
			return Stored{}, err
		}
	}
	if s.Trained, s.Bytes, err = d.store(m.Header(), parts[true]); err != nil {
		return Stored{}, err
	}
	return s, nil
}

func (d *Dir) store(header string, tensors []models.Tensor) (name string, size int, err error) {
	data, checksum, err := encodeTensors(header, tensors)
	if err != nil {
		return "", 0, err
	}
	name = checksum[:24]
	return name, len(data), d.Write(StoredPath(name), data)
}

// Load reads the model back from the run directory dir.
func (s Stored) Load(dir string) (*models.Model, error) {
	header, tensors, err := readTensors(filepath.Join(dir, StoredPath(s.Trained)), s.Trained)
	if err != nil {
		return nil, err
	}
	if s.Fixed != "" {
		_, fixed, err := readTensors(filepath.Join(dir, StoredPath(s.Fixed)), s.Fixed)
		if err != nil {
			return nil, err
		}
		tensors = append(tensors, fixed...)
	}
	return assemble(filepath.Join(dir, StoredPath(s.Trained)), header, tensors)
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
