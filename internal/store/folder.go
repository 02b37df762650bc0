// Package store writes every file that covlab writes. A file appears by rename, so a reader, another process
// or a crash never sees half of one. It is replaced or removed only if it holds bytes that covlab wrote.
//
// Outputs in a folder go through Folder.Check before the work, and Folder.Publish after it. An output
// that stands alone is a File. Finished fits and scores are records: see Folder.Put.
package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/covlab/covlab/internal/paths"
)

// partialDir holds a folder's files while they are being written.
const partialDir = "store/partial"

// lockName is the file that is locked while a batch is published.
const lockName = "store/lock"

// Folder is a folder of results or of exported splits. Files in it are named with slashes.
type Folder struct {
	Dir  string
	Warn func(message string) // hears of files that are set aside; it may be nil

	mutex    sync.Mutex
	unsynced []string // paths of the records stored since the last Sync
}

// At returns the folder at a path. It need not exist yet.
func At(dir string) *Folder { return &Folder{Dir: paths.Clean(dir)} }

// Path returns the path of a file in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Open makes the folder.
func (f *Folder) Open() error { return os.MkdirAll(f.Path(partialDir), 0o777) }

// Scratch returns an empty file that nothing else can reach, and that goes when it is closed or the process ends.
// It is in the folder unless that cannot be written, since the system's temporary files may be held in memory.
func (f *Folder) Scratch() (file *os.File, err error) {
	const deleteOnClose = 0x04000000 // Windows cannot remove a file that is open
	flag := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if runtime.GOOS == "windows" {
		flag |= deleteOnClose
	}
	for _, dir := range []string{f.Path(partialDir), os.TempDir()} {
		path := newPartialID().in(dir)
		if file, err = os.OpenFile(path, flag, 0o600); err == nil {
			_ = os.Remove(path) // litter does no harm
			break
		}
	}
	return file, err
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
