package experiments

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/shell"
)

// maxFileSize is the most that an experiment file may hold, in bytes.
const maxFileSize = 1 << 20

// File is an experiment before decoding.
type File struct {
	Path      string // names it in messages, and gives the default name
	Dir       string // what its paths are relative to
	Text      []byte
	Overrides []string // key=value, as given to --set
	Study     bool     // it is built in
}

// Load reads and decodes an experiment file, with overrides of the form key=value.
func Load(path string, overrides ...string) (*Experiment, error) {
	file, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	file.Overrides = overrides
	return file.Decode()
}

// ReadFile reads an experiment file without decoding it.
func ReadFile(path string) (File, error) {
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("%s: no such file; `covlab init` writes an experiment to start from", path)
	} else if err != nil {
		return File{}, err
	}
	defer opened.Close()
	text, err := io.ReadAll(io.LimitReader(opened, maxFileSize+1))
	return File{Path: path, Dir: paths.Dir(path), Text: text}, err
}

//go:embed studies/*.toml
var studies embed.FS

// Studies names the built-in studies.
func Studies() []string {
	names, _ := fs.Glob(studies, "studies/*.toml") // the pattern is well formed
	for i, name := range names {
		names[i] = stem(name)
	}
	return names
}

// Study returns the file of a built-in study.
func Study(name string) (File, error) {
	if !slices.Contains(Studies(), name) {
		return File{}, fmt.Errorf("unknown study %q%s", name, settings.Suggest(name, Studies()))
	}
	text, err := studies.ReadFile("studies/" + name + ".toml")
	return File{Path: name + ".toml", Dir: ".", Text: text, Study: true}, err
}

// command returns the command that runs the file from its own folder.
func (f File) command() string {
	words := []string{"covlab", "run", filepath.Base(f.Path)}
	if f.Study {
		words = []string{"covlab", "reproduce", f.Stem()}
	}
	if f.Study && f.Dir != "." {
		words = append(words, "--data-dir", "DIR") // results hold no path of this machine
	}
	for _, override := range f.Overrides {
		words = append(words, "--set", override)
	}
	return shell.Join(words...)
}

// Stem returns the file's name without folder or ending.
func (f File) Stem() string { return stem(f.Path) }

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
