package table_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
)

var xtu = table.Columns{Required: []string{"x", "t"}, Optional: []string{"u", "v"}}

const clean = "x,t,u\n-0.5,0,1.25\n1,2,0.003\n"

var spellings = map[string]string{
	"clean":                  clean,
	"no last line end":       strings.TrimSpace(clean),
	"byte-order mark, CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"lone CR":                strings.ReplaceAll(clean, "\n", "\r"),
	"decimal commas":         "sep=;\nx;t;u\n-0,5;0;1,25\n;;\n1;2;3,0E-03\n",
	"semicolons and points":  "x;t;u\n-0.5;0;1.25\n1;2;0.003\n",
	"quoted decimal commas":  "\"x\",\"t\",\"u\"\n\"-0,5\",0,\"1,25\"\n1,2,\"0,003\"\n",
	"tabs":                   "x\tthe note\tt\tu\n-0,5\t\t0\t1,25\n1\ta b\t2\t0,003\n",
	"aligned":                "  x (m)   t [s]\tu (m/s) \n -0.5 \t 0   1.25  \n\n   1 2 3.0D-03\n",
	"NumPy":                  "# x t u\n-5.0e-01 0.0e+00 1.25e+00\n1.0e+00 2.0e+00 3.0e-03\n",
	"NumPy, commas below":    "# x t u\n-0.5,0,1.25\n1,2,0.003\n",
	"NumPy, commas above":    "# x, t, u\n-0.5 0 1.25\n1 2 0.003\n",
	"COMSOL":                 "% Date:  May 1 2020, 10:00\n% Description:  Größe u\n% X    T    u (1)\n-0.5  0  1.25\n1  2  0.003\n",
	"pandas":                 ",x,t,u\n0,-0.5,0,1.25\n1,1,2,0.003\n",
	"titles":                 "Plot of u against x and t\nRun,12\nt,0.5\n\n" + clean,
	"comments":               "# 5\" pipe\nx,t,u\n# x t u at 5\" depth\n-0.5,0,1.25\n % 9,9,9\n1,2,0.003\n\n  \n",
	"order, case and extras": "Note,U,T,X,\n\"a,\nb\",1.25,0,−0.5,\nNaN,0.003, 2 ,+1,\n",
	"Latin-1 unit":           "x,t,u (\xb0C)\n-0.5,0,1.25\n1,2,0.003\n",
	"a quotient beside it":   "x,x/L,t,u\n-0.5,9,0,1.25\n1,9,2,0.003\n",
	"a row of units":         "x\tt\tu\nm\ts\tW/(m K)\n-0.5\t0\t1.25\n1\t2\t0.003\n",
	"a row of no units":      "x,t,u\n-,-,-\n-0.5,0,1.25\n1,2,0.003\n",
	"units after slashes":    "x / m,t/s,u in K\n-0.5,0,1.25\n1,2,0.003\n",
	"arguments in the name":  "x,t,u(x,t)\n-0.5,0,1.25\n1,2,0.003\n",
}

func TestEverySpellingGivesTheSameNumbers(t *testing.T) {
	want := map[string][]float64{"x": {-0.5, 1}, "t": {0, 2}, "u": {1.25, 0.003}}
	check := func(name, text string) {
		got, err := table.Read("f.csv", iotest.OneByteReader(strings.NewReader(text)), xtu)
		if assert.NoError(t, err, name) {
			assert.Equal(t, want, got.Values, name)
		}
	}
	for name, text := range spellings {
		check(name, text)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	check("UTF-16", wide)
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "f.csv: the file is empty",
		"1,2,3\n4,5,6\n":                 `no header line names the columns; put one above the numbers`,
		"MATLAB 5.0\x00\x01":             "not a text table",
		"x,t,u\n":                        "line 1: no rows",
		"x,time,u\n1,2,3\n":              `line 1: no column is called t: the header has "x, time, u"`,
		"x,t,u,u\n1,2,3,4\n":             "columns 3 and 4 are both called u",
		"1,2,3\nx,t,u\n1,2,3\n":          "line 1: a row of numbers stands above the header",
		"# c\nx,t,u\n1,2,3\n\n1,,3\n":    "line 5: column t is empty",
		"x\tt\tu\n1\t\t3\n":              "line 2: column t is empty",
		"x,t,u\n1,2,\n":                  "line 2: column u is empty",
		"x,t,u\n1,2,NaN\n":               "line 2: column u holds NaN",
		"x,t,u\n1,2,1e999\n":             "line 2: column u",
		"x,t,u\n1,2,3\n#N/A,2,3\n":       `line 3: column x holds "#N/A"`,
		"x,t,u\nleft,early,hot\n1,2,3\n": "line 2: column x holds \"left\", which is not a number",
		"x,t,u\n1,2,3\n1,2\n":            "line 3: the row is short",
		"x note t u\n1 2 3\n":            "line 2: the row is short",
		"x,t,u\n0,5,1,2\n":               "line 2: the row has 4 cells and the header 3",
		"x;t;u\n0,5;1;2\n1.234;1;2\n":    "line 3: column x holds 1.234, but line 2 has 0,5",
		"x;t;u\n1;1;2\n1.234;1;2\n":      "line 3: 1.234 could have a decimal mark or a mark for thousands",
		"x,t,u\n\"1,234\",1,2\n":         "line 2: 1,234 could have",
		"x,t,u\n\"1,234.5\",1,2\n":       "not a number",
		"x,t,n\n1,2,\"open\n3,4,b\n":     "line 2: a quotation mark",
		strings.Repeat("1", 2<<20):       "line 1: the line is longer than the limit",
		strings.Repeat("# c\n", 20000):   "no header line",
	} {
		_, err := table.Read("f.csv", strings.NewReader(text), xtu)
		assert.ErrorContains(t, err, want, "%.50q", text)
		assert.ErrorAs(t, err, new(*pde.InputError))
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestARowThatNeverEndsIsRefused(t *testing.T) {
	for start, rest := range map[string]endless{"x,t\n1,2\n": "\n", "x,t\n1,2\n3,\"": "and so on\n"} {
		_, err := table.Read("f.csv", io.MultiReader(strings.NewReader(start), rest), xtu)
		assert.ErrorContains(t, err, "no row has ended within the limit of 4 MiB")
	}
}

func TestExactCaseComesFirst(t *testing.T) {
	got, err := table.Read("f", strings.NewReader("T,X,t\n300,1,2\n"), table.Columns{Required: []string{"x", "t", "T"}})
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{1}, {2}, {300}}, got.Select("x", "t", "T"))

	_, err = table.Read("f", strings.NewReader("x,T\n1,300\n"), table.Columns{Required: []string{"x", "t"}, Reserved: []string{"T"}})
	assert.ErrorContains(t, err, "no column is called t")
}

func TestGapsAreNaNWhereTheyAreAllowed(t *testing.T) {
	for _, text := range []string{"x,t,u\n1,,NA\n#N/A,2,nan\n", "# x t u\n1,,\nNaN,2,\n", "x\tt\tu\n1\t\t\n\t2\t\n", "x t u\n1 NA NA\nNA 2 NA\n"} {
		got, err := table.Read("f", strings.NewReader(text), table.Columns{Required: []string{"x", "t", "u"}, Gaps: true})
		require.NoError(t, err, text)
		assert.Equal(t, "[[1 NaN] [NaN 2] [NaN NaN]]", fmt.Sprint(got.Select("x", "t", "u")), text)
	}
}

func TestRowsKeepTheirLines(t *testing.T) {
	got, err := table.Read("f", strings.NewReader("title\nx,t\n1,1\n\n2,2\n# c\n3,3\n"), xtu)
	require.NoError(t, err)
	assert.Equal(t, []int{3, 5, 7}, got.Lines)
}

func TestOpenRefusesWhatIsNoTable(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large.csv")
	require.NoError(t, os.WriteFile(large, nil, 0o644))
	require.NoError(t, os.Truncate(large, table.MaxBytes+1))
	for path, want := range map[string]string{dir: "is a folder", large: "larger than the limit", large + "x": "no such file"} {
		_, err := table.Open(path)
		assert.ErrorContains(t, err, want)
	}
}

func TestPublishedCOMSOLExportEqualsItsCSV(t *testing.T) {
	read := func(name string) [][]float64 {
		text, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "data", name))
		if err != nil {
			t.Skip("the published solutions are not at hand")
		}
		got, err := table.Read(name, bytes.NewReader(text), table.Columns{Required: []string{"x", "y", "u"}})
		require.NoError(t, err)
		return got.Select("x", "y", "u")
	}
	export, plain := read("poisson1_cg_data.dat"), read("poisson1_cg_data.csv")
	for i := range plain {
		require.Len(t, export[i], 1246)
		assert.InDeltaSlice(t, plain[i], export[i], 1e-11)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := table.Read("f", bytes.NewReader(text), xtu)
		if err != nil {
			require.ErrorAs(t, err, new(*pde.InputError))
			return
		}
		require.Positive(t, got.Len())
		require.Contains(t, got.Values, "x")
		for _, column := range got.Values {
			require.Len(t, column, got.Len())
			for _, v := range column {
				require.False(t, math.IsNaN(v) || math.IsInf(v, 0))
			}
		}
	})
}

func BenchmarkMillionRows(b *testing.B) {
	text := []byte("x,t\n")
	for i := range 1_000_000 {
		text = fmt.Appendf(text, "%v,%v\n", math.Sin(float64(i)), math.Cos(float64(i)))
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, err := table.Read("f", bytes.NewReader(text), xtu)
		require.NoError(b, err)
	}
}
