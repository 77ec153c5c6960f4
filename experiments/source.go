package experiments

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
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

// tree parses the source and lays it over what it extends. The chain holds the files that extend it in turn.
func (s source) tree(chain ...string) (*node, error) {
	root, err := decode(s.text, &origin{name: s.name, dir: s.dir, layer: -len(chain)})
	extends := root.get("extends")
	if err != nil || extends == nil {
		return root, err
	}
	var r reader
	name := r.text(extends)
	base, err := find(name, s.dir)
	r.check(extends, err)
	chain = append(chain, s.name)
	if slices.Contains(chain, base.name) {
		r.fail(extends, "the files extend each other in a circle: %s, %s; remove one extends", strings.Join(chain, ", "), base.name)
	}
	if len(chain) > maxExtends {
		r.fail(extends, "the chain of files is circular, or longer than the limit of %d", maxExtends)
	}
	if r.err != nil {
		return nil, r.err
	}
	under, err := base.tree(chain...)
	if err != nil {
		return nil, err
	}
	root.remove("extends")
	supersede(under, root)
	overlay(under, root)
	under.origin = root.origin
	return under, nil
}

// supersede lets a file declare a name anew, as when a constant of the file that it extends becomes an unknown.
func supersede(under, over *node) {
	declaring := []string{"domain", "constants", "unknowns", "define", "tables"}
	for _, section := range declaring {
		for _, name := range over.get(section).keys() {
			for _, other := range declaring {
				if other != section && over.get(other, name) == nil && !slices.Contains(domainKeys(), name) {
					under.get(other).remove(name)
				}
			}
		}
	}
}

// overlay lays one table over another, key by key.
func overlay(under, over *node) {
	for _, child := range over.children {
		old := under.get(child.key)
		// One method's settings mean nothing to another.
		otherMethod := child.get("method") != nil && child.get("method").string() != old.get("method").string()
		if old.isTable() && child.isTable() && (child.key != "optimizer" || !otherMethod) {
			overlay(old, child)
		} else {
			assign(under, child.key, child)
		}
	}
}

// assign sets a key, except that false takes away a key that is not a flag. A key that is not there, and is none of
// the file format's own, is set all the same, so that it is refused as the typo that it is.
func assign(table *node, key string, value *node) {
	isFlag := slices.Contains([]string{"resample", "keep_teacher", "train_scales"}, key)
	isKnown := table.get(key) != nil || slices.Contains(slices.Concat(topKeys(), stageKeys(), modelKeys(), domainKeys()), key)
	if value.value == false && isKnown && !isFlag {
		table.remove(key)
		return
	}
	table.put(key, value)
}
