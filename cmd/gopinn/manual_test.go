package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
)

func fenced(t *testing.T, page, language string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(contents(t, "../..", page))
	require.NotNil(t, block)
	return block[1]
}

func TestTheReadmeAndTheCommandsPage(t *testing.T) {
	assert.FileExists(t, filepath.Join(shellBlocks(t, "README.md", "sh"), "runs/mine/report.html"))
	dir := shellBlocks(t, "docs/commands.md", "sh")
	assert.FileExists(t, filepath.Join(dir, "heat.npz"))
	assert.FileExists(t, filepath.Join(dir, "runs/heat-sweep/000-hidden-8_8-seed-0/report.html"))

	typed, err := gopinn.Parse("heat", fenced(t, "README.md", "toml"))
	require.NoError(t, err)
	shipped, err := gopinn.Load("heat")
	require.NoError(t, err)
	assert.Equal(t, shipped.Stages[0].Settings, typed.Stages[0].Settings, "the README's file is the shipped one")
}

func TestTheFittingPage(t *testing.T) {
	assert.Contains(t, contents(t, shellBlocks(t, "docs/fitting.md", "sh"), "runs/cup/result.json"), "covariance")
}

func TestTheGoAPIPage(t *testing.T) {
	dir := t.TempDir()
	source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "program")
	require.NoError(t, os.WriteFile(source, []byte(fenced(t, "docs/api.md", "go")), 0o600))
	out, err := exec.Command("go", "build", "-o", program, source).CombinedOutput()
	require.NoError(t, err, "%s", out)
	run := exec.Command(program)
	run.Dir = dir
	out, err = run.Output()
	require.NoError(t, err)
	assert.Contains(t, string(out), "u = 0.3727") // exp(-π²/10)
}

// The pages of figures give commands that take minutes, so those are only checked.
func TestTheStudiesCommandsAreUnderstood(t *testing.T) {
	for _, page := range []string{"docs/da-pinn.md", "docs/svd-pinn.md"} {
		commands := regexp.MustCompile("gopinn (?:run|sweep) ([^`\n]*)").FindAllStringSubmatch(contents(t, "../..", page), -1)
		require.NotEmpty(t, commands)
		for _, command := range commands {
			words := strings.Fields(strings.ReplaceAll(command[1], "'", ""))
			var sets []string
			for i, word := range words {
				if word == "--set" {
					sets = append(sets, words[i+1])
				}
			}
			if strings.HasSuffix(words[0], ".toml") {
				words[0] = filepath.Join("../..", words[0])
			}
			_, err := gopinn.Load(words[0], sets...)
			assert.NoError(t, err, command[0])
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.\w+)[#)]`).FindAllStringSubmatch(contents(t, page), -1) {
			assert.FileExists(t, filepath.Join(filepath.Dir(page), link[1]), page)
		}
	}
}
