package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/rogpeppe/go-internal/robustio"
)

// Batch collects the outputs that Publish puts in a folder together.
type Batch struct {
	// Keep chooses earlier outputs that stay although the batch does not write them. It may be nil.
	Keep func(name string) bool

	folder   *Folder
	claim    Claim
	digests  map[string]digest    // of every file in the batch
	partials map[string]partialID // of those that differ from the folder's
}

// Publish writes the files that fill adds to a batch, and removes the other outputs that the claim covers.
// If fill fails or the claim is refused, no output changes. Old files go before new ones come, so the folder never
// mixes the two, even after a crash. When Publish returns, the files are on the disk.
func (f *Folder) Publish(c Claim, fill func(*Batch) error) error {
	if err := f.Open(); err != nil {
		return err
	}
	// Where the file system has no locks, the loser of a race fails, and no work is lost.
	if lock, err := lockedfile.Edit(f.Path(lockName)); err == nil {
		defer lock.Close()
	}
	defer f.clearPartials()
	c.Names = nil // the batch says what is written
	b := &Batch{folder: f, claim: c, digests: map[string]digest{}, partials: map[string]partialID{}}
	if err := fill(b); err != nil {
		return err
	}
	return b.commit()
}

// clearPartials removes what failed batches and killed processes left.
func (f *Folder) clearPartials() {
	entries, _ := os.ReadDir(f.Path(partialDir)) // litter does no harm
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == partialSuffix {
			_ = os.Remove(f.Path(partialDir + "/" + entry.Name()))
		}
	}
}

// Write adds a file to the batch.
func (b *Batch) Write(name string, content []byte) error { return b.write(name, 0o666, content) }

// WriteProgram adds a file that can be run.
func (b *Batch) WriteProgram(name string, content []byte) error { return b.write(name, 0o777, content) }

func (b *Batch) write(name string, mode fs.FileMode, content []byte) error {
	sum, _ := digestOf(Bytes(content)) // a hash takes any bytes
	if b.claim.Covers(name) && sum == fileDigest(b.folder.Path(name)) {
		b.digests[name] = sum
		return nil
	}
	return b.stream(name, mode, Bytes(content))
}

// Stream adds a file that is too large to hold in memory.
func (b *Batch) Stream(name string, content Content) error { return b.stream(name, 0o666, content) }

func (b *Batch) stream(name string, mode fs.FileMode, content Content) error {
	path := b.folder.Path(name)
	if !b.claim.Covers(name) {
		return fmt.Errorf("%s is not among the outputs that were checked", path)
	}
	partial := newPartialID()
	err := writePartial(partial.in(b.folder.Path(partialDir)), mode, func(file io.Writer) (err error) {
		b.digests[name], err = digestOf(func(sum io.Writer) error { return content(io.MultiWriter(file, sum)) })
		return err
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if b.digests[name] != fileDigest(path) {
		b.partials[name] = partial
	}
	return nil
}

// Changes reports whether a file of the batch differs from the folder's.
func (b *Batch) Changes(name string) bool { return b.partials[name] != partialID{} }

// Holds reports whether a file of the folder has the given content.
func (f *Folder) Holds(name string, content Content) bool {
	sum, err := digestOf(content)
	return err == nil && sum == fileDigest(f.Path(name))
}

func (b *Batch) commit() error {
	f, c := b.folder, b.claim
	waiting := f.Path(partialDir)
	err := syncAll(func(yield func(string) bool) {
		for _, partial := range b.partials {
			if !yield(partial.in(waiting)) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	m, err := f.readManifest()
	if err != nil {
		return err
	}
	// Files at the top go first and come last, so that a report never lacks its figures.
	coming := slices.SortedFunc(maps.Keys(b.partials), func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	stale := slices.DeleteFunc(f.earlierOutputs(c, m), func(name string) bool {
		return b.digests[name] != digest{} || b.Keep != nil && b.Keep(name)
	})
	going := slices.Concat(coming, stale)
	// The user may have edited a file during the work.
	if err := f.checkOwner(c, m); err != nil {
		return err
	}
	if err := f.checkFiles(going, c, m); err != nil {
		return err
	}
	if err := f.remove(going, m); err != nil {
		return err
	}
	if err := b.record(m, stale); err != nil {
		return err
	}
	arrived := foldersFrom(f.Dir)
	for _, name := range slices.Backward(coming) {
		if err := rename(b.partials[name].in(waiting), f.Path(name)); err != nil {
			return err
		}
		arrived.add(f.Path(name))
	}
	return arrived.sync()
}

// remove takes outputs out of the folder.
func (f *Folder) remove(names []string, m manifest) error {
	touched, moved := foldersFrom(f.Dir), 0
	for _, name := range names {
		path := f.Path(name)
		if !exists(path) {
			continue
		}
		touched.add(path)
		if !f.isMarked(name, m) {
			if err := robustio.RemoveAll(path); err != nil { // checkFiles has found a regular file
				return err
			}
			continue
		}
		aside, err := f.setAside(name)
		if err != nil {
			return err
		}
		touched.add(aside)
		moved++
	}
	if moved > 0 && f.Warn != nil {
		f.Warn(fmt.Sprintf("moved %d files of an earlier covlab to %s, in case you had edited them; delete that folder if you had not", moved, f.Path(earlierDir)))
	}
	return touched.sync()
}

// record writes the manifest that holds once the batch is in the folder.
func (b *Batch) record(m manifest, stale []string) (err error) {
	f := b.folder
	for _, name := range stale {
		delete(m.Digests, name)
	}
	for name, sum := range m.Digests { // the batch's map takes the others, since it may be far the larger
		b.digests[name] = cmp.Or(b.digests[name], sum)
	}
	m.Digests = b.digests
	if b.claim.Kind != "" {
		if m.Experiments[b.claim.Kind], err = b.claim.Owner.relativeTo(f.Dir); err != nil {
			return err
		}
	}
	if !f.Holds(ManifestName, JSON(m)) {
		if err := replace(f.Path(ManifestName), f.Path(partialDir), JSON(m)); err != nil {
			return err
		}
	}
	for _, name := range f.marked() {
		if b.claim.Covers(name) && (m.Digests[name] != digest{} || !exists(f.Path(name))) {
			err = errors.Join(err, os.Remove(f.markPath(name)))
		}
	}
	return err
}
