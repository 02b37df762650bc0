// Package store keeps finished work and outputs in a results folder. Every file appears
// by rename, so a reader, another process or a crash never sees half of one.
package store

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Folder is a results folder. It replaces and removes only files that covlab wrote:
// each has an empty twin under store/written, made before the file itself.
type Folder struct{ Dir string }

func (f Folder) path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

func (f Folder) twin(name string) string { return f.path("store/written/" + name + ".mark") }

// Check refuses names that are taken by files that covlab did not write.
func (f Folder) Check(names ...string) error {
	if info, err := os.Stat(f.Dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, not a folder; choose another --out", f.Dir)
	}
	for _, name := range names {
		if exists(f.path(name)) && !exists(f.twin(name)) {
			return fmt.Errorf("%s was not written by covlab and would be replaced; move it, or choose another --out", f.path(name))
		}
	}
	return nil
}

// Write replaces the file with a slash-separated name.
func (f Folder) Write(name string, content []byte) error {
	if old, err := os.ReadFile(f.path(name)); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return f.Stream(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Stream replaces the named file with what write produces.
func (f Folder) Stream(name string, write func(io.Writer) error) error {
	if err := f.Check(name); err != nil {
		return err
	}
	if err := touch(f.twin(name)); err != nil {
		return err
	}
	return f.replace(f.path(name), write)
}

// Digest returns a checksum of the named file, which is that of no bytes when it cannot be read.
func (f Folder) Digest(name string) string {
	sum := sha256.New()
	if file, err := os.Open(f.path(name)); err == nil {
		_, _ = io.Copy(sum, file)
		file.Close()
	}
	return string(sum.Sum(nil))
}

// Prune removes the files that covlab wrote earlier and that stale accepts.
func (f Folder) Prune(stale func(name string) bool) error {
	err := fs.WalkDir(os.DirFS(f.path("store/written")), ".", func(twin string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(twin) != ".mark" || entry.IsDir() {
			return err
		}
		name := twin[:len(twin)-len(".mark")]
		if !stale(name) {
			return nil
		}
		return errors.Join(ignoreMissing(os.Remove(f.path(name))), ignoreMissing(os.Remove(f.twin(name))))
	})
	return ignoreMissing(err)
}

// partialSuffix ends the name of a file that is still being written.
const partialSuffix = ".covlab-partial"

// Open makes the folder, and clears the partial files of processes that died over a day ago.
func (f Folder) Open() error {
	dir := f.path("store/partial")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == partialSuffix && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // litter does no harm
		}
	}
	return err
}

func (f Folder) replace(path string, write func(io.Writer) error) error {
	return Replace(path, f.path("store/partial"), write)
}

// Replace writes a file in the folder partialDir and renames it to path. Both folders are made if need be.
func Replace(path, partialDir string, write func(io.Writer) error) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.MkdirAll(partialDir, 0o777)); err != nil {
		return err
	}
	partial := filepath.Join(partialDir, rand.Text()+partialSuffix)
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	if err = write(buffer); err == nil {
		err = buffer.Flush()
	}
	// A network file system reports a full disk only on closing.
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // the first error is the one to report
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func touch(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o666)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
