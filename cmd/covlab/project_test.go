package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// project is a folder in which a test runs the real command, which TestMain has put on the PATH.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T, files map[string]string) project {
	p := project{t, t.TempDir()}
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func (p project) write(name, text string) {
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	p.check(os.WriteFile(p.path(name), []byte(text), 0o666))
}

// files returns the text of every file under a folder, by name.
func (p project) files(folder string) map[string]string {
	root, files := os.DirFS(p.path(folder)), map[string]string{}
	p.check(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(root, name)
		files[name] = string(text)
		return err
	}))
	return files
}

// command takes arguments that are separated by spaces.
func (p project) command(arguments string) *exec.Cmd {
	cmd := exec.Command("covlab", strings.Fields(arguments)...)
	cmd.Dir = p.dir
	return cmd
}

// run requires an exit status, and returns what the command printed.
func (p project) run(status int, arguments string) string {
	p.Helper()
	cmd := p.command(arguments)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		p.Fatalf("covlab %s: got %v, want status %d:\n%s", arguments, err, status, output)
	}
	return string(output)
}

// differing lists the names whose files differ, or are on one side only.
func differing(a, b map[string]string) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		first, inA := a[name]
		second, inB := b[name]
		return inA == inB && first == second
	})
}
