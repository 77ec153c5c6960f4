package experiments

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// curves reads one of the [tables]. A complex one gives its two parts.
func (l *loader) curves(n *node) []pde.TableStatement {
	const example = `{ file = "inflow.csv", of = "t", column = "q" }`
	l.only(n, "file", "of", "column")
	of, column := l.texts(l.need(n, "of", example)), l.text(l.need(n, "column", example))
	switch {
	case len(of) != 1 && len(of) != 2:
		l.fail(n, `a table has one argument or two, as in of = "t" or of = ["x", "y"]; for more, multiply or add tables`)
	case slices.Contains(of, column) || len(of) == 2 && of[0] == of[1]:
		l.fail(n, "of and column are the same; name the argument's column and the value's, as in %s", example)
	}
	if l.err != nil {
		return nil
	}
	columns, parts := table.Columns{Required: append(of, column), Gaps: len(of) == 2}, pde.PartsOf(column)
	if l.root.get("complex") != nil {
		columns.Required, columns.Optional = of, append(parts, column)
	}
	file := l.need(n, "file", example)
	path, t := file.string(), l.table(file, columns)
	l.needs(n, 320*t.Len()) // The cubics, and their derivatives.
	for _, name := range of {
		if i := slices.IndexFunc(t.Values[name], math.IsNaN); i >= 0 {
			l.fail(file, "%s, line %d: the argument %s has a gap; fill it, or delete the row", path, t.Lines[i], name)
		}
	}
	if t.Values[column] != nil || l.err != nil {
		return []pde.TableStatement{curve(n.key, t, of, column)}
	}
	if t.Values[parts[0]] == nil || t.Values[parts[1]] == nil {
		l.fail(file, "%s has no column called %s, nor the pair %s and %s", path, column, parts[0], parts[1])
		return nil
	}
	names := pde.PartsOf(n.key)
	return []pde.TableStatement{curve(names[0], t, of, parts[0]), curve(names[1], t, of, parts[1])}
}

func curve(name string, t *table.Table, of []string, column string) pde.TableStatement {
	if len(of) == 1 {
		return pde.TableStatement{Name: name, X: t.Values[of[0]], Y: t.Values[column]}
	}
	var measured []bool // A map may have gaps.
	for _, v := range t.Values[column] {
		measured = append(measured, !math.IsNaN(v))
	}
	rows := expr.Points{X: t.Select(of[0], of[1], column)}.Keep(measured).X
	return pde.TableStatement{Name: name, X: rows[0], Second: rows[1], Y: rows[2]}
}

// fileOr returns a table's file key, which cannot stand beside these other keys. Where one was laid over the other,
// by extends or an override, the later stays and the earlier goes.
func (l *loader) fileOr(n *node, others []string) *node {
	file := n.get("file")
	if file == nil {
		return nil
	}
	earlier := func(key string) bool { return n.get(key) == nil || n.get(key).origin.layer < file.origin.layer }
	if i := slices.IndexFunc(others, func(key string) bool { return !earlier(key) }); i >= 0 {
		if n.get(others[i]).origin.layer == file.origin.layer {
			l.fail(n.get(others[i]), "this would be ignored, since the values come from the file; remove it or the file")
		}
		n.remove("file")
		return nil
	}
	for _, key := range others {
		n.remove(key)
	}
	return file
}

// table reads the file that a key names.
func (l *loader) table(file *node, columns table.Columns) *table.Table {
	path, text := l.copied(file)
	if l.err != nil {
		return &table.Table{}
	}
	columns.Symbols = l.symbols
	t, err := table.Read(path, bytes.NewReader(text), columns)
	if l.check(file, err); err != nil {
		return &table.Table{}
	}
	l.convert(file, filepath.Base(path), t)
	return t
}

// copied returns the file that a key names, keeps a copy of it, and points the key at the copy.
func (l *loader) copied(file *node) (path string, text []byte) {
	if path = l.text(file); l.err != nil {
		return path, nil
	}
	var err error
	if name, ok := strings.CutPrefix(path, shippedPrefix); ok {
		text, err = shippedTable(name)
	} else {
		path = resolve(file.origin.dir, path)
		text, err = readFile(path, maxDataBytes)
	}
	if l.check(file, err); l.err != nil {
		return path, nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(text))
	name := l.copyName(path, digest)
	l.files[name], l.digests[file], file.value = text, digest, name
	total := 0
	for _, kept := range l.files {
		total += len(kept)
	}
	if total > maxDataBytes {
		l.check(file, tooLarge("the size of the experiment's files together", maxDataBytes))
	}
	return path, text
}

// copyName names the copy of a file. It keeps its own name, unless that is unusual, or is the name of a run
// directory's own file or of another copy.
func (l *loader) copyName(path, digest string) string {
	name := filepath.Base(strings.TrimPrefix(path, shippedPrefix))
	clashes := !plainFileName.MatchString(name) || slices.Contains([]string{"history.csv", "sweep.csv", "log.txt"}, strings.ToLower(name))
	for file, other := range l.digests {
		clashes = clashes || strings.EqualFold(file.string(), name) && (file.string() != name || other != digest)
	}
	if extension := strings.ToLower(filepath.Ext(name)); clashes && (extension == ".msh" || extension == ".stl") {
		return "data-" + digest[:16] + extension
	} else if clashes {
		return "data-" + digest[:16] + ".csv"
	}
	return name
}

var plainFileName = regexp.MustCompile(`^\w[\w.-]{0,63}\.(?i:csv|tsv|txt|dat|msh|stl)$`)
