package gopinn_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
)

// go doc shows nothing of an alias but its comment, so that must name all that the type has.
func TestAnAliasIsDocumentedWhole(t *testing.T) {
	comments := map[string]string{}
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		require.NoError(t, err)
		for _, decl := range file.Decls {
			if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.TYPE {
				comments[d.Specs[0].(*ast.TypeSpec).Name.Name] = d.Doc.Text()
			}
		}
	}
	for name, value := range map[string]any{
		"Options": gopinn.Options{}, "Progress": gopinn.Progress{}, "Opinion": gopinn.Opinion{}, "Result": gopinn.Result{},
		"Verdict": gopinn.Verdict{}, "Score": gopinn.Score{}, "StageResult": gopinn.StageResult{}, "SingularValues": gopinn.SingularValues{},
		"Evolution": gopinn.Evolution{}, "Solution": gopinn.Solution{}, "History": gopinn.History{}, "Row": gopinn.Row{}, "Query": gopinn.Query{}, "Prediction": gopinn.Prediction{},
		"SweepOptions": gopinn.SweepOptions{}, "Slurm": gopinn.Slurm{}, "SweepResult": gopinn.SweepResult{}, "Member": gopinn.Member{},
	} {
		for field := range reflect.TypeOf(value).Fields() {
			if field.IsExported() {
				assert.Regexp(t, `\b`+field.Name+`\b`, comments[name], name)
			}
		}
		for method := range reflect.PointerTo(reflect.TypeOf(value)).Methods() {
			assert.Regexp(t, `\b`+method.Name+`\b`, comments[name], name)
		}
	}
}
