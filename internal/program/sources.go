package program

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/covlab/covlab/internal/paths"
)

// Files lists the files that decide a program's predictions, as the experiment in dir names them:
// those that the command names, in a word of their own or after =, and all that it depends on.
func (s *Spec) Files(dir string) []string {
	isOther := func(name string) bool {
		info, err := os.Stat(paths.Join(dir, name))
		return err != nil || !info.Mode().IsRegular()
	}
	var files []string
	for _, word := range s.Command {
		_, value, _ := strings.Cut(word, "=")
		files = append(files, slices.DeleteFunc([]string{word, value}, isOther)...)
	}
	for _, entry := range s.Depends {
		matches, _ := fs.Glob(os.DirFS(dir), path.Clean(entry)) // a bad pattern matches nothing
		if matches = slices.DeleteFunc(matches, isOther); len(matches) == 0 || !isOther(entry) {
			matches = []string{entry}
		}
		files = append(files, matches...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Sources digests the files of programs. It reads a file again only when its size or its time has changed.
// Many goroutines may use it at once.
type Sources struct {
	Dir string // of the experiment

	mutex sync.Mutex
	seen  map[string]source
}

type source struct {
	info   fs.FileInfo
	digest string
}

// Digests returns the digest of each file as it is now.
func (s *Sources) Digests(files []string) (map[string]string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.seen == nil {
		s.seen = map[string]source{}
	}
	digests := map[string]string{}
	for _, name := range files {
		file := paths.Join(s.Dir, name)
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() {
			return nil, fmt.Errorf(`the program depends on %q, which is no file; name files, or give a pattern such as "src/*.py" within the experiment's folder`, name)
		}
		if was, ok := s.seen[name]; !ok || was.info.Size() != info.Size() || !was.info.ModTime().Equal(info.ModTime()) {
			digest, err := digestOf(file)
			if err != nil {
				return nil, err
			}
			s.seen[name] = source{info, digest}
		}
		digests[name] = s.seen[name].digest
	}
	return digests, nil
}

func digestOf(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
