//go:build !cgo

package xla

import (
	"errors"

	"github.com/gomlx/compute"
)

func firstCard() (string, int, error) { return "", 0, errors.ErrUnsupported }

func loadPlugin(string, bool) (compute.Backend, error) {
	return nil, errors.New("this gopinn was built without cgo, which XLA needs: build it again with a C compiler")
}
