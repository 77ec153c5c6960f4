package rundir

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A file is written under a temporary name in its own folder, since any other may lie on another file system.
const (
	lockedPrefix   = ".gopinn-partial-" // Written under a run's lock, so the next holder may remove what a kill has left.
	unlockedPrefix = ".gopinn-new-"
)

// WriteFile gives a file this content, whole or not at all. One that has it already is not touched.
func WriteFile(path string, data []byte) error { return writeFile(path, unlockedPrefix, data) }

// FillFile gives a file what a function writes to it, whole or not at all.
func FillFile(path string, fill func(*os.File) error) error {
	return FillFiles([]string{path}, func(_ int, file *os.File) error { return fill(file) })
}

// FillFiles is FillFile for several. None gets its name before all are written, and they get them in order.
func FillFiles(paths []string, fill func(i int, file *os.File) error) error {
	var files []pending
	for i, path := range paths {
		file, err := fillPending(path, unlockedPrefix, func(file *os.File) error { return fill(i, file) })
		if err != nil {
			return err
		}
		defer file.discard()
		files = append(files, file)
	}
	for _, file := range files {
		if err := file.commit(); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path, prefix string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	file, err := newPending(path, prefix, data)
	if err != nil {
		return err
	}
	defer file.discard()
	return file.commit()
}

// KeepCopy saves what a user has made of the file at path, as NAME-edited-N.EXT beside it, and returns the copy's path.
func KeepCopy(path string, data []byte) (string, error) {
	ext := filepath.Ext(path)
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s-edited-%d%s", strings.TrimSuffix(path, ext), n, ext)
		if !exists(name) {
			return name, WriteFile(name, data)
		}
	}
}

// pending is a file's new content, safe on the disk under a temporary name.
type pending struct{ path, temp string }

func newPending(path, prefix string, data []byte) (pending, error) {
	return fillPending(path, prefix, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

func fillPending(path, prefix string, fill func(*os.File) error) (pending, error) {
	p := pending{path, filepath.Join(filepath.Dir(path), prefix+rand.Text())}
	file, err := os.OpenFile(p.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return p, cannotWrite(path, err)
	}
	if err = errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		p.discard()
	}
	return p, cannotWrite(path, err)
}

// commit gives the file its name.
func (p pending) commit() error {
	if err := os.Rename(p.temp, p.path); err != nil {
		return cannotWrite(p.path, err)
	}
	syncFolder(p.path)
	return nil
}

// syncFolder makes a file's new name survive a power cut. Some network file systems cannot do that.
func syncFolder(path string) {
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// discard removes the file, unless it has been committed.
func (p pending) discard() { _ = os.Remove(p.temp) }

// removePartial removes the temporary files that a killed run has left in a folder.
func removePartial(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), lockedPrefix) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// cannotWrite names the file that was meant, and not its temporary name.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
