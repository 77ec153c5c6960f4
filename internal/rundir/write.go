package rundir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// WriteFile gives a file this content, whole or not at all. One that has it already is not touched.
func WriteFile(path string, data []byte) error {
	return writeFile(path, filepath.Dir(path), data)
}

func writeFile(path, tempDir string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return replace(path, tempDir, data, "")
}

// replace writes data to path. If keep is given, the old file takes that name, but only once the new one is on the disk.
func replace(path, tempDir string, data []byte, keep string) (err error) {
	defer func() { err = cannotWrite(path, err) }()
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(tempDir), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if keep != "" {
		if err := file.Sync(); err != nil {
			return err
		}
		if err := os.Rename(path, keep); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	// A rename survives a power cut only once its folder is synced. Some network file systems cannot do that.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// cannotWrite names the file that was meant, and not its temporary name.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
