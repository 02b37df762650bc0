package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/covlab/covlab/internal/paths"
)

// File is an output that stands alone, at a path of the user's choice.
type File struct {
	Path   string
	Inputs []string                  // paths of the files that the command reads
	IsOwn  func(content []byte) bool // recognises a file that may be replaced; if nil, none may
	Advice string                    // the way forward from a refusal, such as "move it, or choose another --plot"
}

// Check refuses to lose an input, or anything that IsOwn does not recognise. It changes nothing.
func (f File) Check() error {
	const largest = 1 << 28 // no output that stands alone is near it
	info, err := os.Lstat(paths.Resolve(f.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return Refusal{err}
	case statAll(f.Inputs).include(f.Path):
		return refuse("%s is an input, and is left as it is; %s", f.Path, f.Advice)
	case isEmpty(info):
		return nil
	case f.IsOwn == nil:
		return refuse("%s exists already, and is left as it is; %s", f.Path, f.Advice)
	case info.Mode().IsRegular() && info.Size() < largest:
		if content, err := os.ReadFile(f.Path); err == nil && f.IsOwn(content) {
			return nil
		}
	}
	return refuse("%s was edited or was not written by covlab, and is left as it is; %s", f.Path, f.Advice)
}

// Write checks the file again, and replaces it in one step. A link stays, and its target is replaced.
func (f File) Write(content Content) error {
	if err := f.Check(); err != nil {
		return err
	}
	path := paths.Resolve(f.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return replace(path, filepath.Dir(path), content)
}
