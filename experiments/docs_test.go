package experiments

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/optim"
)

func page(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "docs", name))
	require.NoError(t, err)
	return string(text)
}

func TestEveryFileInTheDocsLoads(t *testing.T) {
	for _, name := range []string{"writing-a-problem.md", "experiment-file.md", "training.md"} {
		blocks := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(page(t, name), -1)
		require.NotEmpty(t, blocks)
		for _, block := range blocks {
			_, err := Parse(name, []byte(block[1]), "shipped")
			assert.NoError(t, err, block[1])
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	keys := slices.Concat(topKeys(), domainKeys(), stageKeys(), modelKeys())
	for field := range reflect.TypeFor[optim.Settings]().Fields() {
		keys = append(keys, tomlKey(field))
	}
	text := page(t, "experiment-file.md")
	for _, key := range keys {
		assert.True(t, regexp.MustCompile("`\\[*"+key+`\b`).MatchString(text), key)
	}
}
