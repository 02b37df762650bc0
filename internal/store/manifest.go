package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/covlab/covlab/internal/paths"
)

// ManifestName is the file that lists a folder's outputs. It is outside store/, which users may delete.
const ManifestName = "covlab-files.json"

const manifestVersion = 1

// manifest says what covlab wrote in a folder, and for which experiments.
type manifest struct {
	Version     int               `json:"version"`
	Experiments map[string]Owner  `json:"experiments"` // by Claim.Kind
	Digests     map[string]digest `json:"sha256"`      // by file name
}

func (f *Folder) readManifest() (manifest, error) {
	m := manifest{Experiments: map[string]Owner{}, Digests: map[string]digest{}}
	path := f.Path(ManifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		m.Version = manifestVersion
		return m, nil
	} else if err != nil {
		return m, Refusal{err}
	}
	err = json.Unmarshal(text, &m)
	if m.Version > manifestVersion {
		return m, refuse("%s has format version %d; it needs a newer covlab", path, m.Version)
	}
	if err != nil || m.Version < 1 || m.Experiments == nil || m.Digests == nil {
		return m, refuse("%s is damaged, so covlab cannot tell its own files from yours; delete it and the outputs beside it "+
			"(finished runs stay in store/), or choose another --out", path)
	}
	maps.DeleteFunc(m.Digests, func(name string, _ digest) bool { return !fs.ValidPath(name) || !filepath.IsLocal(name) })
	return m, nil
}

// Owner is the experiment that outputs are written for.
type Owner struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"` // none for a built-in study; in a manifest, relative to the folder
	Text Key    `json:"text"`           // digest of the file, which recognises it after a renaming
}

// is reports whether two owners are one experiment. That is one file, however it is edited.
// Once the earlier file has moved or gone, the same name or the same text will do.
func (o Owner) is(earlier Owner) bool {
	switch {
	case (o.File == "") != (earlier.File == ""):
		return false
	case exists(earlier.File):
		return paths.Same(o.File, earlier.File) && paths.Same(filepath.Dir(o.File), filepath.Dir(earlier.File))
	}
	return o.Name == earlier.Name || o.Text == earlier.Text
}

func (o Owner) String() string {
	if o.File == "" {
		return "the study " + o.Name
	}
	return o.File
}

// relativeTo returns the owner as a manifest in dir holds it, so that a project can move as a whole.
func (o Owner) relativeTo(dir string) (Owner, error) {
	if o.File == "" {
		return o, nil
	}
	way, err := paths.Rel(dir, filepath.Dir(o.File))
	o.File = filepath.ToSlash(filepath.Join(way, filepath.Base(o.File)))
	return o, err
}
