package rundir

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gopinn/gopinn/models"
)

// The windows of a model lie in a file of their own, which only grows, so that each is written once. It stands beside
// model.safetensors, since a finished run predicts without its checkpoints.
var windowsName = regexp.MustCompile(`^model-[0-9a-f]{16}\.windows$`)

// extent is the part of such a file, from its start, that is a model's. With no windows it is zero.
type extent struct {
	File    string `json:"file"`
	Windows int    `json:"count"`
	Bytes   int64  `json:"bytes"`
	SHA256  string `json:"sha256"`
}

// mark is an extent that is on the disk, and what it takes to go on from there.
type mark struct {
	extent
	sum hash.Cloner // Of its bytes.
	end float64     // Of its last window.
}

// usage holds, by file, the most bytes that some models need.
type usage map[string]int64

func (u usage) add(file string, bytes int64) {
	if file != "" {
		u[file] = max(u[file], bytes)
	}
}

// keepWindows makes sure that a model's windows are on the disk. The owner tells them from those of other stages.
func (d *Dir) keepWindows(owner string, e *models.Evolution) (extent, error) {
	if e == nil || len(e.Windows) == 0 {
		return extent{}, nil
	}
	name := "model-" + Digest(fmt.Appendf(nil, "%s\n%d", owner, e.Pass))[:16] + ".windows"
	from, written := mark{extent: extent{File: name}, sum: sha256.New().(hash.Cloner)}, 0
	for _, m := range d.marks[name] {
		if written = max(written, m.Windows); from.Windows < m.Windows && m.Windows <= len(e.Windows) {
			from = m
		}
	}
	if from.Windows > 0 && from.end != e.Windows[from.Windows-1].Span.High {
		return extent{}, fmt.Errorf("cannot add to %s: the windows that it holds have changed", d.file(name))
	}
	if from.Windows == len(e.Windows) {
		return from.extent, nil
	}
	var to mark
	var err error
	if len(e.Windows) < written { // A longer model has written them.
		to, err = from.advance(e, io.Discard)
	} else {
		to, err = from.appendTo(d.file(name), e)
	}
	if err != nil {
		return extent{}, cannotWrite(d.file(name), err)
	}
	d.marks[name] = append(d.marks[name], to)
	return to.extent, nil
}

// advance writes the windows that follow a mark, and returns the mark after them.
func (m mark) advance(e *models.Evolution, to io.Writer) (_ mark, err error) {
	if m.sum, err = m.sum.Clone(); err != nil {
		return m, err
	}
	w := bufio.NewWriterSize(io.MultiWriter(to, m.sum), 1<<16)
	for ; m.Windows < len(e.Windows); m.Windows++ {
		record := e.Record(m.Windows)
		if err := binary.Write(w, binary.LittleEndian, record); err != nil {
			return m, err
		}
		m.Bytes += 8 * int64(len(record))
	}
	err = w.Flush()
	m.SHA256, m.end = hex.EncodeToString(m.sum.Sum(nil)), e.Windows[m.Windows-1].Span.High
	return m, err
}

// appendTo is advance on a file. It first cuts off whatever a killed run has left after the mark.
func (m mark) appendTo(path string, e *models.Evolution) (to mark, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info, err := file.Stat(); err != nil {
		return m, err
	} else if info.Size() < m.Bytes {
		return m, errors.New("it has lost windows since this run began")
	}
	if err := file.Truncate(m.Bytes); err != nil {
		return m, err
	}
	if to, err = m.advance(e, file); err != nil {
		return m, err
	}
	if m.Windows == 0 {
		syncFolder(path)
	}
	return to, file.Sync()
}

// read gives an assembled model its windows from the run directory dir. It needs memory only for bytes that are there.
func (x extent) read(dir string, m *models.Model) (mark, error) {
	if x == (extent{}) {
		return mark{}, nil
	}
	if m.Evolution() == nil || !windowsName.MatchString(x.File) || x.Bytes <= 0 || x.Bytes%8 != 0 {
		return mark{}, fmt.Errorf("the model cannot have its windows in %d bytes of %.40q", x.Bytes, x.File)
	}
	path, sum := filepath.Join(dir, x.File), sha256.New().(hash.Cloner)
	records, err := readFloats(path, x.Bytes, sum)
	if err != nil {
		return mark{}, err
	}
	if hex.EncodeToString(sum.Sum(nil)) != x.SHA256 {
		return mark{}, damaged(path, errChecksum)
	}
	if err := m.Patches.ReadRecords(records); err != nil {
		return mark{}, damaged(path, err)
	}
	if n := len(m.Evolution().Windows); n != x.Windows {
		return mark{}, damaged(path, fmt.Errorf("it has %d of the model's windows, and there should be %d", n, x.Windows))
	}
	span, _ := m.Evolution().Span()
	return mark{x, sum, span.High}, nil
}

// readFloats reads the numbers in the first bytes of a file, and adds those bytes to a checksum.
func readFloats(path string, bytes int64, sum io.Writer) ([]float64, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing", path)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil {
		return nil, err
	} else if info.Size() < bytes {
		return nil, damaged(path, fmt.Errorf("it has %d bytes, and the model needs %d", info.Size(), bytes))
	}
	const block = 1 << 13
	floats, buffer, r := make([]float64, bytes/8), make([]byte, 8*block), io.TeeReader(file, sum)
	for part := range slices.Chunk(floats, block) {
		if _, err := io.ReadFull(r, buffer[:8*len(part)]); err != nil {
			return nil, damaged(path, err)
		}
		for i := range part {
			part[i] = math.Float64frombits(binary.LittleEndian.Uint64(buffer[8*i:]))
		}
	}
	return floats, nil
}

// pruneWindows removes the files of windows that are in none of these uses, and cuts off what none needs of the others.
func (d *Dir) pruneWindows(uses ...usage) error {
	entries, err := os.ReadDir(d.Path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, needed := entry.Name(), int64(0)
		if !windowsName.MatchString(name) {
			continue
		}
		for _, u := range uses {
			needed = max(needed, u[name])
		}
		d.marks[name] = slices.DeleteFunc(d.marks[name], func(m mark) bool { return m.Bytes > needed })
		if needed == 0 {
			err = errors.Join(err, d.Remove(name))
		} else if info, fault := entry.Info(); fault == nil && info.Size() > needed {
			err = errors.Join(err, os.Truncate(d.file(name), needed))
		}
	}
	return err
}
