package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// MaxMembers limits the members of one command, so that they fit in one job array of Slurm's default size.
const MaxMembers = 1000

// combinations reads "KEY=A,B" for each key, and returns every combination of values. The last key varies fastest.
func combinations(over, sets []string) (keys []string, all [][]string, err error) {
	if len(over) == 0 {
		return nil, nil, pde.Invalid("a sweep needs something to vary, such as --over seed=0,1,2")
	}
	all = [][]string{nil}
	for _, text := range over {
		key, values, err := parseOver(text)
		if err != nil {
			return nil, nil, pde.Invalid("--over %s: %v", text, err)
		}
		if slices.Contains(keys, key) {
			return nil, nil, pde.Invalid("--over %s: %s is swept twice; list all its values once", text, key)
		}
		for _, set := range sets {
			if name, _, _ := strings.Cut(set, "="); strings.TrimSpace(name) == key {
				return nil, nil, pde.Invalid("--over %s: %s is also set; either sweep it or set it", text, key)
			}
		}
		if len(all)*len(values) > MaxMembers {
			return nil, nil, pde.Invalid("with %s the sweep passes the limit of %d members: split it into several", key, MaxMembers)
		}
		var longer [][]string
		for _, head := range all {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(head), value))
			}
		}
		keys, all = append(keys, key), longer
	}
	return keys, all, nil
}

// parseOver splits "KEY=A,B" at each comma that is outside brackets and quotes.
func parseOver(text string) (key string, values []string, err error) {
	key, list, found := strings.Cut(text, "=")
	if key = strings.TrimSpace(key); !found || key == "" {
		return "", nil, pde.Invalid("write KEY=A,B,C, such as constants.eps=0.5,2")
	}
	var quote byte
	depth, from := 0, 0
	for i := 0; i < len(list) && depth >= 0; i++ {
		switch c := list[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			values, from = append(values, strings.TrimSpace(list[from:i])), i+1
		}
	}
	if quote != 0 || depth != 0 {
		return "", nil, pde.Invalid("its brackets or quotes do not pair up")
	}
	values = append(values, strings.TrimSpace(list[from:]))
	seen := map[string]bool{}
	for _, value := range values {
		if value == "" {
			return "", nil, pde.Invalid("a value is empty; remove the comma too many")
		}
		if seen[value] {
			return "", nil, pde.Invalid("%s is there twice", value)
		}
		seen[value] = true
	}
	return key, values, nil
}

// assignments returns "KEY=VALUE" for each key.
func assignments(keys, values []string) (sets []string) {
	for i, key := range keys {
		sets = append(sets, key+"="+values[i])
	}
	return sets
}

// memberFolder names a member's run directory, such as 002-eps-0.5-seed-0. The number alone makes it unique, and
// the rest is there to be recognised, in characters that mean nothing to a shell, a spreadsheet or a URL.
func memberFolder(index int, keys, values []string) string {
	name, other := fmt.Sprintf("%03d", index), regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	for i, key := range keys {
		for _, part := range []string{key[strings.LastIndexByte(key, '.')+1:], values[i]} {
			name += "-" + strings.Trim(other.ReplaceAllString(part, "_"), "_")
		}
	}
	return strings.TrimRight(name[:min(len(name), 64)], "_.-")
}
