package rundir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/gopinn/gopinn/pde"
)

// ErrInUse reports that another process holds a folder.
var ErrInUse = errors.New("is in use by another gopinn: wait for it to end, or choose another --out")

// NewLock returns a lock on a file, which is created when it is taken. The lock is the kernel's, so it ends with the process.
func NewLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

// Hold locks the folder of a run or a sweep, and creates it if need be. It does not wait for another process.
func Hold(dir string) (*flock.Flock, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, pde.Invalid("%s is a file, and the results need a folder: choose another --out", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := NewLock(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s %w", dir, ErrInUse)
	}
	return lock, nil
}
