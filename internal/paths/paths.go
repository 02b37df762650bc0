// Package paths handles file paths as the operating system does. Package filepath cancels ".." against
// the name before it, which gives another file when that name is a symbolic link.
package paths

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Resolve follows the symbolic links in as much of a path as exists. The result names the same file,
// and is safe to give to filepath.Join.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(Resolve(dir), name)
}

// Clean is filepath.Clean, except that ".." steps out of the folder that a link leads to.
func Clean(path string) string {
	if strings.Contains(path, "..") {
		return Resolve(path)
	}
	return filepath.Clean(path)
}

// Dir returns the folder that holds a file, resolved.
func Dir(path string) string {
	dir, _ := filepath.Split(path)
	return Resolve(dir)
}

// Abs returns the absolute path of a file, resolved.
func Abs(path string) (string, error) {
	if path = Resolve(path); filepath.IsAbs(path) {
		return path, nil
	}
	if filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) {
		return filepath.Abs(path) // on Windows, relative to a drive
	}
	working, err := os.Getwd() // it may be spelt with links
	return filepath.Join(Resolve(working), path), err
}

// Rel returns the way from a folder to a file, with slashes. Between drives it is the file's absolute path.
func Rel(from, to string) (string, error) {
	from, err := Abs(from)
	if err != nil {
		return "", err
	}
	if to, err = Abs(to); err != nil {
		return "", err
	}
	if way, err := filepath.Rel(from, to); err == nil {
		to = way
	}
	return filepath.ToSlash(to), nil
}

// Join returns the file that a path names when it is read from dir, which must be resolved. No path stays none.
func Join(dir, path string) string {
	if path = filepath.FromSlash(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Same reports whether two paths lead to one existing file.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(\.|$)`)

// Portable adds an underscore to a name that Windows reserves for a device, such as aux.json,
// and to one that ends in a dot, which Windows would drop.
func Portable(name string) string {
	if strings.HasSuffix(name, ".") {
		name += "_"
	}
	return device.ReplaceAllString(name, "${1}_$2")
}
