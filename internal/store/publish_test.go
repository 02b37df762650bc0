package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"
)

var everything = Claim{Covers: func(string) bool { return true }}

func publish(f *Folder, files map[string]string) error {
	return f.Publish(everything, func(b *Batch) (err error) {
		for name, text := range files {
			err = errors.Join(err, b.Write(name, []byte(text)))
		}
		return err
	})
}

func requireText(t *testing.T, path, want string) {
	t.Helper()
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func TestAnEditDuringTheWorkStopsTheWholeBatch(t *testing.T) {
	f := At(t.TempDir())
	must(t, publish(f, map[string]string{"a": "1", "b": "1", "stale/c": "1"}))
	for _, edited := range []string{"b", "stale/c"} {
		err := f.Publish(everything, func(b *Batch) error {
			return errors.Join(b.Write("a", []byte("2")), b.Write("b", []byte("2")), os.WriteFile(f.Path(edited), []byte("mine"), 0o666))
		})
		if !errors.As(err, new(Refusal)) || !strings.Contains(err.Error(), f.Path(edited)) {
			t.Errorf("got %v", err)
		}
		requireText(t, f.Path("a"), "1")
		requireText(t, f.Path(edited), "mine")
		must(t, os.Remove(f.Path(edited)))
	}
}

func TestAFullDiskKeepsTheOldFiles(t *testing.T) {
	f := At(t.TempDir())
	must(t, publish(f, map[string]string{"a": "old", "b": "old"}))
	err := f.Publish(everything, func(b *Batch) error {
		return errors.Join(b.Write("a", []byte("new")), b.Stream("b", func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 1<<16))
			return syscall.ENOSPC
		}))
	})
	if litter, _ := filepath.Glob(f.Path("store/partial/*")); !errors.Is(err, syscall.ENOSPC) || len(litter) > 0 {
		t.Errorf("got %v, %v", err, litter)
	}
	requireText(t, f.Path("a"), "old")
	requireText(t, f.Path("b"), "old")
}

func TestAManifestReachesNothingOutsideItsFolder(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "thesis.txt")
	f := At(filepath.Join(filepath.Dir(outside), "out"))
	must(t, f.Open())
	must(t, os.WriteFile(outside, []byte("mine"), 0o666))
	listing := fmt.Appendf(nil, `{"version": 1, "sha256": {"../thesis.txt": "%x"}}`, fileDigest(outside))
	must(t, os.WriteFile(f.Path(ManifestName), listing, 0o666))
	must(t, publish(f, map[string]string{"a": "1"}))
	requireText(t, outside, "mine")
}

func TestWritersShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var writers errgroup.Group
	for writer := range 4 {
		writers.Go(func() (err error) {
			f := At(dir)
			for round := range 10 {
				text := fmt.Sprint(writer, round)
				err = errors.Join(err, f.Check(everything), f.Put(KeyOf(text), text), publish(f, map[string]string{"a": text, "b/c": text}))
			}
			return err
		})
	}
	must(t, writers.Wait())
	last, err := os.ReadFile(filepath.Join(dir, "a"))
	must(t, err)
	requireText(t, filepath.Join(dir, "b", "c"), string(last))
}

func TestACheckNeverBlamesTheUserForAnotherWriter(t *testing.T) {
	dir := t.TempDir()
	var writer errgroup.Group
	var published atomic.Bool
	writer.Go(func() (err error) {
		defer published.Store(true)
		for round := range 50 {
			text := fmt.Sprint(round)
			err = errors.Join(err, publish(At(dir), map[string]string{"a": text, "b": text, "c": text, "d": text}))
		}
		return err
	})
	var refusal error
	for !published.Load() && refusal == nil {
		refusal = At(dir).Check(everything)
	}
	must(t, errors.Join(refusal, writer.Wait()))
}

func TestASealNoticesEveryChange(t *testing.T) {
	for _, picture := range []string{"<svg></svg>\n", "%PDF-1.3\nxref\nstartxref\n9\n%%EOF\n", "\x89PNG\x00\x00\x00\x00IEND\xae\x42\x60\x82"} {
		sealed := Seal([]byte(picture))
		if !IsSealed(sealed) || IsSealed([]byte(picture)) || IsSealed(append(bytes.Clone(sealed), '\n')) {
			t.Errorf("%q is misjudged", sealed)
		}
		for i := range sealed {
			changed := bytes.Clone(sealed)
			changed[i] ^= 1
			if IsSealed(changed) || IsSealed(sealed[:i]) {
				t.Errorf("a change to byte %d of %q passed", i, sealed)
			}
		}
	}
}
