package experiments

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
)

// source is an experiment's text, before what it extends is laid under it.
type source struct {
	name string // A shipped name, or the path as it was given.
	text []byte
	dir  string
}

// find reads a shipped experiment or else a file, whose path is relative to dir.
func find(nameOrPath, dir string) (source, error) {
	if text, err := shipped.ReadFile("shipped/" + nameOrPath + ".toml"); err == nil {
		return source{name: nameOrPath, text: text}, nil
	}
	path := resolve(dir, nameOrPath)
	if _, err := os.Stat(path); err != nil && !strings.ContainsAny(nameOrPath, `/\`) {
		hint := pde.Suggest(strings.TrimSuffix(nameOrPath, ".toml"), shippedNames())
		if _, err := os.Stat(path + ".toml"); err == nil {
			hint = "; did you mean " + nameOrPath + ".toml?"
		}
		return source{}, pde.Invalid("%q is neither a file nor one of the experiments that `gopinn list` shows%s", nameOrPath, hint)
	}
	text, err := readFile(path, maxFileBytes)
	return source{name: path, text: text, dir: filepath.Dir(path)}, err
}

// resolve makes a path relative to the file that names it.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func readFile(path string, limit int) ([]byte, error) {
	size := limit // A pipe has no size to ask for.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		size = int(info.Size())
	}
	if size > limit {
		return nil, tooLarge(path, limit)
	}
	file, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if err := memory.Check(size); err != nil {
		return nil, pde.Invalid("reading %s %v; name the right file, or thin this one", path, err)
	}
	// With its room made beforehand, the buffer is never held twice while it grows.
	text := bytes.NewBuffer(make([]byte, 0, size+1+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(file, int64(limit)+1)); err != nil {
		return nil, pde.Invalid("%v", err)
	}
	switch {
	case text.Len() > limit:
		return nil, tooLarge(path, limit)
	case text.Len() < size/2: // The rest of the room is not kept.
		return bytes.Clone(text.Bytes()), nil
	}
	return text.Bytes(), nil
}
