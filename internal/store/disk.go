package store

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/sync/errgroup"
)

// partialSuffix ends the name of a file that is still being written.
const partialSuffix = ".covlab-partial"

// Content writes the bytes of a file.
type Content func(io.Writer) error

// Bytes returns the Content of bytes in memory.
func Bytes(content []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// partialID names a partial file. It is kept in place of the path, which is much longer.
type partialID [12]byte

func newPartialID() (id partialID) {
	_, _ = rand.Read(id[:]) // it never fails
	return id
}

func (id partialID) in(dir string) string {
	return filepath.Join(dir, hex.EncodeToString(id[:])+partialSuffix)
}

// writePartial writes a new file, or else leaves none.
func writePartial(partial string, mode fs.FileMode, content Content) error {
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	if err = content(buffer); err == nil {
		err = buffer.Flush()
	}
	// A network file system reports a full disk only on closing.
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(partial) // the first error is the one to report
	}
	return err
}

// rename moves a file, making its new folder if need be. Windows refuses to rename over a file
// that a virus scanner or another reader has open, so there robustio tries for two seconds.
func rename(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return robustio.Rename(from, to)
}

// replace puts content at path in one step, by way of a partial file in dir, and syncs it.
func replace(path, dir string, content Content) error {
	partial := newPartialID().in(dir)
	err := writePartial(partial, 0o666, content)
	if err == nil {
		err = syncOne(partial)
	}
	if err == nil {
		err = rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // the first error is the one to report
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return syncOne(filepath.Dir(path))
}

// syncOne waits until a file, or a folder's list of names, is on the disk.
func syncOne(path string) error {
	flag := os.O_RDONLY
	if runtime.GOOS == "windows" {
		flag = os.O_WRONLY // it syncs only what is open for writing, and so no folder
	}
	file, err := os.OpenFile(path, flag, 0)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	for _, harmless := range []error{fs.ErrNotExist, fs.ErrPermission, errors.ErrUnsupported, syscall.EINVAL, syscall.EISDIR} {
		if errors.Is(err, harmless) {
			return nil // it has gone, or the system cannot sync it
		}
	}
	return err
}

// syncAll syncs many paths at once, which lets the file system write them together.
func syncAll(paths iter.Seq[string]) error {
	var group errgroup.Group
	group.SetLimit(64)
	for path := range paths {
		group.Go(func() error { return syncOne(path) })
	}
	return group.Wait()
}

// folders is a set of those that lead to files, from the parent of a root down.
type folders map[string]bool

func foldersFrom(root string) folders { return folders{filepath.Dir(root): true} }

func (f folders) add(files ...string) folders {
	for _, file := range files {
		for dir := filepath.Dir(file); !f[dir]; dir = filepath.Dir(dir) {
			f[dir] = true
		}
	}
	return f
}

func (f folders) sync() error { return syncAll(maps.Keys(f)) }

// digest is a SHA-256. The zero value is that of no file.
type digest [sha256.Size]byte

func (d digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText takes a damaged digest for one that no file has, so that only its own file is in doubt.
func (d *digest) UnmarshalText(text []byte) error {
	if sum, err := hex.AppendDecode(d[:0], text); err != nil || len(sum) != len(d) {
		*d = digest{1}
	}
	return nil
}

func digestOf(content Content) (digest, error) {
	sum := sha256.New()
	err := content(sum)
	return digest(sum.Sum(nil)), err
}

// fileDigest returns that of a regular file, or zero if there is none to read.
func fileDigest(path string) digest {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return digest{}
	}
	file, err := os.Open(path)
	if err != nil {
		return digest{}
	}
	defer file.Close()
	sum, err := digestOf(func(w io.Writer) error {
		_, err := bufio.NewReader(struct{ io.Reader }{file}).WriteTo(w) // File.WriteTo would allocate 32 KB a file
		return err
	})
	if err != nil {
		return digest{}
	}
	return sum
}
