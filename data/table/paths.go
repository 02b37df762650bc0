package table

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/paths"
)

// opener opens a file by its path.
type opener func(path string) (fs.File, error)

func openOnDisk(path string) (fs.File, error) { return os.Open(path) }

// Paths lists every file that the source reads from dir: the observations, any test file, and then the station table.
func (s Source) Paths(dir string) ([]string, error) {
	found, err := s.observationPaths(dir)
	if s.Stations != "" {
		found = append(found, paths.Join(dir, s.Stations))
	}
	return found, err
}

var escapePattern = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// observationPaths expands the setting file. An entry is a pattern unless a file has exactly that name.
// A pattern passes over folders, the station table, the test file, hidden files and the lock files of Excel.
func (s Source) observationPaths(dir string) (found []string, err error) {
	if s.File == "" {
		return nil, nil
	}
	for _, entry := range append([]string{s.File}, s.MoreFiles...) {
		path := paths.Join(dir, entry)
		if _, err := os.Stat(path); err == nil || !strings.ContainsAny(entry, "*?[") {
			found = append(found, path)
			continue
		}
		matches, err := filepath.Glob(paths.Join(escapePattern.Replace(dir), entry))
		if err != nil {
			return nil, fmt.Errorf("data.file: %q: %w", entry, err)
		}
		matches = slices.DeleteFunc(matches, func(match string) bool {
			info, err := os.Stat(match)
			name := filepath.Base(match)
			return err == nil && info.IsDir() || name[0] == '.' || strings.HasPrefix(name, "~$") ||
				paths.Same(match, paths.Join(dir, s.Stations)) || paths.Same(match, paths.Join(dir, s.TestFile))
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("data.file: %w %q", errNoMatch, path)
		}
		found = append(found, matches...)
	}
	if s.TestFile != "" {
		test := paths.Join(dir, s.TestFile)
		if slices.ContainsFunc(found, func(path string) bool { return paths.Same(path, test) }) {
			return nil, fmt.Errorf("data.test_file and data.file both name %s", test)
		}
		found = append(found, test)
	}
	seen := make(map[string]bool, len(found))
	for _, path := range found {
		if seen[path] {
			return nil, fmt.Errorf("data.file names %s twice", path)
		}
		seen[path] = true
	}
	return found, nil
}

// stem returns a file's name without its folder and extensions: VAL for data/VAL.csv.gz.
func stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// lineIndex locates lines. The lines of several files are numbered on from one file to the next.
type lineIndex struct {
	fileNames []string
	before    []int // the number of lines before each file
}

func (x lineIndex) locate(line int) (name string, ownLine int) {
	k, _ := slices.BinarySearch(x.before, line)
	if k == 0 {
		return "", line
	}
	return x.fileNames[k-1], line - x.before[k-1]
}

func (x lineIndex) at(line int) string {
	name, line := x.locate(line)
	return fmt.Sprintf("%s line %d", name, line)
}

func (x lineIndex) atBoth(a, b int) string {
	nameA, lineA := x.locate(a)
	if nameB, lineB := x.locate(b); nameA == nameB {
		return fmt.Sprintf("%s lines %d and %d", nameA, lineA, lineB)
	}
	return x.at(a) + " and " + x.at(b)
}
