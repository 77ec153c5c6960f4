package experiments

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

//go:generate go run generate.go

//go:embed shipped
var shipped embed.FS

//go:embed template.toml
var template string

// shippedPrefix begins the path of a shipped table, so that a copy of a shipped experiment works from any folder.
const shippedPrefix = "shipped:"

// Entry describes a shipped experiment.
type Entry struct{ Name, Title string }

// Shipped lists the shipped experiments, in the order of their names.
func Shipped() []Entry {
	var entries []Entry
	for _, name := range shippedNames() {
		s, _ := find(name, "") // A test loads every shipped experiment.
		root, _ := decode(s.text, &origin{})
		entries = append(entries, Entry{name, root.get("title").string()})
	}
	return entries
}

func shippedNames() []string {
	names, _ := fs.Glob(shipped, "shipped/*.toml") // Only a bad pattern fails.
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".toml")
	}
	slices.Sort(names)
	return names
}

func shippedTable(name string) ([]byte, error) {
	text, err := shipped.ReadFile("shipped/" + name)
	if err != nil {
		return nil, pde.Invalid("no table called %q is shipped; give the path of a file of your own", name)
	}
	return text, nil
}

var openingComment = regexp.MustCompile(`^(#.*\n)*`)

// Template returns a commented file to start from: a plain one if from is empty, or else a shipped experiment, with
// all that it extends written out.
func Template(from string) ([]byte, error) {
	if from == "" {
		return []byte(template), nil
	}
	if !slices.Contains(shippedNames(), from) {
		return nil, pde.Invalid("no shipped experiment is called %q%s", from, choices(from, shippedNames()))
	}
	s, err := find(from, "")
	if err != nil {
		return nil, err
	}
	if own, err := decode(s.text, &origin{}); err != nil || own.get("extends") == nil {
		return s.text, err
	}
	root, err := s.tree()
	if err != nil {
		return nil, err
	}
	return slices.Concat(openingComment.Find(s.text), encode(root)), nil
}
