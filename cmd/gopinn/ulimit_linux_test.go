// The race detector maps far more than these tests allow.
//go:build !race

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// capped runs gopinn under a ulimit of 1 GB, such as -v.
func capped(t *testing.T, limit, dir string, stdin io.Reader, args ...string) outcome {
	cmd := process(t, dir, args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit "$0" 1048576 && exec "$@"`, limit}, cmd.Args...)
	cmd.Env, cmd.Stdin = append(cmd.Env, "GOMAXPROCS=2"), stdin // Each core has its scratch.
	return await(t, cmd)
}

func TestASmallProblemTrainsUnderAMemoryCap(t *testing.T) {
	dir := workspace(t, "heat.toml")
	capped(t, "-d", dir, nil, "run", "heat.toml", "--out", "d").expect(t, 0)
	capped(t, "-v", dir, nil, "run", "heat.toml", "--out", "v").expect(t, 0, "backend go")
	capped(t, "-v", dir, nil, "run", "heat.toml", "--backend", "cpu").expect(t, 1, "backend cpu")

	rows := strings.NewReader("x,t\n" + strings.Repeat("0,0\n", 4<<20))
	capped(t, "-v", dir, rows, "predict", "v", "--at", "-").expect(t, 2, "so many rows", "ulimit -v")
	capped(t, "-v", dir, nil, "predict", "v", "--at", "/dev/zero").expect(t, 2, "limit of 1 MiB")
	capped(t, "-v", dir, nil, "predict", "v", "--grid", "x=5000,t=5000").expect(t, 2, "ulimit -v")
}

func TestWhatIsTooLargeIsRefusedUnderAMemoryCap(t *testing.T) {
	const heat = "extends = \"heat\"\n"
	for text, want := range map[string]string{
		`extends = "/dev/zero"`:                                                   "limit of 1 MiB",
		heat + `data.d.file = "/dev/zero"`:                                        "/dev/zero",
		heat + `reference.file = "/dev/zero"`:                                     "/dev/zero",
		heat + `tables.q = { file = "/dev/zero", of = "t", column = "q" }`:        "/dev/zero",
		heat + `model.hidden = [3000, 3000]`:                                      "9015001 parameters",
		heat + `points.heat = 1e7`:                                                "use fewer points",
		heat + `conditions.walls.at = [` + strings.Repeat(`"x = t",`, 1025) + `]`: "1024 separate pieces",
		`accept = inf
		domain.x = { ball = 1, dim = 10 }
		equations.e = "u_x1x2x3x4x5x6x7x8x9x10 = 1"`: "1023 derivatives",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "f.toml"), []byte(text), 0o644))
		for _, limit := range []string{"-v", "-d"} {
			capped(t, limit, dir, nil, "run", "f.toml").expect(t, 2, want)
		}
	}
}
