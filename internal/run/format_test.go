package run_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/internal/runtest"
	"github.com/gopinn/gopinn/internal/table"
)

var writeFixtures = flag.Bool("write-fixtures", false, "write testdata/formats/N, when format N is released")

// TestEveryFormatStillWorks holds this release to the run directories of all before it. Each folder of testdata/formats
// has a finished run and an interrupted one, and what each predicted when it was written.
func TestEveryFormatStillWorks(t *testing.T) {
	for format := 1; format <= rundir.Format; format++ {
		folder := fmt.Sprint("../../testdata/formats/", format)
		if _, err := os.Stat(folder); err != nil && format == rundir.Format { // It has not been released.
			if !*writeFixtures {
				folder = t.TempDir()
			}
			writeFormat(t, folder)
		}
		for _, name := range []string{"finished", "interrupted"} {
			t.Run(fmt.Sprint(format, "/", name), func(t *testing.T) {
				fixture := filepath.Join(folder, name)
				s := openFixture(t, fixture)
				done := runtest.Finish(t, s.Experiment, s.Dir)
				assert.NotContains(t, done.Notes, "warning")
				assert.Less(t, done.RelL2, 2e-3)
				assert.True(t, strings.HasPrefix(runtest.Read(t, s.Dir, "history.csv"), runtest.Read(t, fixture, "history.csv")))
				if name == "finished" {
					assert.Empty(t, done.Trained)
				} else {
					assert.Contains(t, done.Notes, "whole: resuming from step 5")
				}
			})
		}
	}
}

// openFixture opens a copy of a run, which must predict what it did when it was written.
func openFixture(t *testing.T, fixture string) *gopinn.Solution {
	s, err := gopinn.Open(runtest.Copy(t, fixture))
	require.NoError(t, err)
	p, err := s.Predict(gopinn.Query{File: fixture + ".csv"})
	require.NoError(t, err)
	want, err := table.Read("", strings.NewReader(runtest.Read(t, fixture+".csv")), table.Columns{Required: []string{"u"}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, want.Values["u"], p.Column("u"), 1e-12)
	return s
}

func writeFormat(t *testing.T, folder string) {
	finished, interrupted := filepath.Join(folder, "finished"), filepath.Join(folder, "interrupted")
	runtest.Finish(t, runtest.Heat(t, ""), finished)
	runtest.InterruptAt(t, runtest.Heat(t, ""), gopinn.Options{Out: interrupted}, "whole", 5)
	for _, dir := range []string{finished, interrupted} {
		s, err := gopinn.Open(dir)
		require.NoError(t, err)
		p, err := s.Predict(gopinn.Query{Grid: "x=4,t=3"})
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, p.WriteCSV(&text))
		runtest.Write(t, text.String(), dir+".csv")
		for _, unneeded := range []string{"report.html", ".gopinn.lock"} {
			require.NoError(t, os.RemoveAll(filepath.Join(dir, unneeded)))
		}
	}
}
