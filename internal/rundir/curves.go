package rundir

import (
	"os"
	"slices"
)

// CurvesFile holds the outputs that are curves. Most runs have none, and may then keep a user's file of that name.
const CurvesFile = "outputs.csv"

// WriteCurves replaces the CurvesFile, or removes gopinn's own if there is no text. If it would replace one that the
// user has written or edited, it keeps a copy of theirs, and returns its path.
func (d *Dir) WriteCurves(text []byte) (kept string, err error) {
	old, err := os.ReadFile(d.file(CurvesFile))
	theirs := err == nil && !slices.Contains(d.manifest.Inputs[CurvesFile], Digest(old))
	switch {
	case theirs && len(text) == 0 || err == nil && slices.Equal(old, text):
		return "", nil
	case theirs:
		if kept, err = KeepCopy(d.file(CurvesFile), old); err != nil {
			return "", err
		}
	}
	if err := d.Remove(CurvesFile); err != nil || len(text) == 0 {
		return kept, err
	}
	if _, err := d.Claim(map[string][]byte{CurvesFile: text}); err != nil {
		return kept, err
	}
	return kept, d.Write(CurvesFile, text)
}
