package store

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/covlab/covlab/internal/paths"
)

// Refusal is an error that says why a file is left alone, and what the user can do.
type Refusal struct{ error }

func refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// Claim says which of a folder's files a command is about to write, replace or remove.
type Claim struct {
	Names  []string               // the files to be written, as far as they are known before the work
	Covers func(name string) bool // every file that may be written; an earlier output among them is replaced or removed
	Inputs []string               // paths of the files that the command reads

	// The outputs of one Kind, such as "results", belong to one Owner at a time.
	// With no Kind, they belong to whichever experiment the folder holds.
	Kind     string
	Owner    Owner
	TakeOver bool // another experiment's outputs may be replaced
}

// Check refuses a claim that would lose anything but covlab's own output for this experiment. It changes nothing.
func (f *Folder) Check(c Claim) error {
	if info, err := os.Stat(f.Dir); err == nil && !info.IsDir() {
		return refuse("%s is a file, not a folder; choose another --out", f.Dir)
	}
	// While another process publishes, the files and the manifest disagree, so only a refusal under its lock counts.
	if err := f.check(c); err == nil {
		return nil
	}
	if lock, err := lockedfile.Open(f.Path(lockName)); err == nil {
		defer lock.Close()
	}
	return f.check(c)
}

func (f *Folder) check(c Claim) error {
	m, err := f.readManifest()
	if err != nil {
		return err
	}
	if err := f.checkOwner(c, m); err != nil {
		return err
	}
	return f.checkFiles(slices.Concat(c.Names, f.earlierOutputs(c, m)), c, m)
}

// earlierOutputs lists the files that covlab has written, of those that a claim covers.
func (f *Folder) earlierOutputs(c Claim, m manifest) []string {
	names := slices.AppendSeq(f.marked(), maps.Keys(m.Digests))
	return slices.DeleteFunc(names, func(name string) bool { return !c.Covers(name) })
}

func (f *Folder) checkOwner(c Claim, m manifest) error {
	earlier, found := m.Experiments[c.Kind]
	earlier.File = paths.Join(paths.Resolve(f.Dir), earlier.File)
	if !found || c.TakeOver || c.Owner.is(earlier) ||
		!slices.ContainsFunc(f.earlierOutputs(c, m), func(name string) bool { return exists(f.Path(name)) }) {
		return nil
	}
	return refuse("%s holds the %s of another experiment, %s; choose another --out, or give --replace to replace them", f.Dir, c.Kind, earlier)
}

// checkFiles refuses to lose any of the named files that is an input, or holds bytes that covlab did not write.
func (f *Folder) checkFiles(names []string, c Claim, m manifest) error {
	const mostNamed = 10
	var faults []string
	inputs := statAll(c.Inputs)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if fault := f.fault(name, inputs, m); fault != "" {
			faults = append(faults, fault)
		}
	}
	elsewhere := ", or choose another --out"
	if c.Kind == "" {
		elsewhere = " away" // these outputs must be where the results are
	}
	switch {
	case len(faults) == 0:
		return nil
	case len(faults) == 1:
		return refuse("%s, and would be lost; move it%s", faults[0], elsewhere)
	case len(faults) > mostNamed:
		faults = append(faults[:mostNamed], fmt.Sprintf("and %d more", len(faults)-mostNamed))
	}
	return refuse("these files would be lost; move them%s:\n  %s", elsewhere, strings.Join(faults, "\n  "))
}

// fault says why a file may not be replaced or removed, or nothing if it may.
func (f *Folder) fault(name string, inputs inputs, m manifest) string {
	path := f.Path(name)
	info, err := os.Lstat(path)
	if err != nil {
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			if parent, err := os.Stat(f.Path(dir)); err == nil && !parent.IsDir() {
				return f.Path(dir) + " is a file where covlab needs a folder"
			}
		}
		return ""
	}
	sum, listed := m.Digests[name]
	switch {
	case inputs.include(path):
		return path + " is an input"
	case isEmpty(info), info.Mode().IsRegular() && f.isMarked(name, m):
		return ""
	case !listed || !info.Mode().IsRegular():
		return path + " was not written by covlab"
	case fileDigest(path) != sum:
		return path + " has changed since covlab wrote it"
	}
	return ""
}

// isEmpty reports whether a file has nothing to lose.
func isEmpty(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() == 0 }

// inputs are files known by identity, whatever links lead to them.
type inputs []fs.FileInfo

func statAll(paths []string) (found inputs) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			found = append(found, info)
		}
	}
	return found
}

func (in inputs) include(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(in, func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}
