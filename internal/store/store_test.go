package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryDamageIsNoticed(t *testing.T) {
	f, key := Folder{t.TempDir()}, KeyOf("a")
	var got map[string]float64
	if err := f.Get(key, &got); !errors.Is(err, ErrMissing) {
		t.Fatalf("got %v", err)
	}
	must(t, f.Put(key, map[string]float64{"<mse>": 0.1 + 1e-16}))
	if must(t, f.Get(key, &got)); got["<mse>"] != 0.1+1e-16 {
		t.Fatalf("got %v", got)
	}
	whole, err := os.ReadFile(f.recordPath(key))
	must(t, err)
	for i := range len(whole) - 1 {
		flipped := append([]byte(nil), whole...)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			must(t, os.WriteFile(f.recordPath(key), damaged, 0o666))
			if err := f.Get(key, &got); !errors.Is(err, ErrDamaged) {
				t.Fatalf("%s: got %v", damaged, err)
			}
		}
	}
	other := KeyOf("b")
	must(t, f.Put(other, 1))
	must(t, os.WriteFile(f.recordPath(other), whole, 0o666))
	if err := f.Get(other, &got); !errors.Is(err, ErrDamaged) {
		t.Errorf("a record under another key: got %v", err)
	}
}

func TestOnlyOwnFilesAreReplacedOrPruned(t *testing.T) {
	f := Folder{t.TempDir()}
	must(t, f.Write("figures/ours.svg", []byte("1")))
	must(t, f.Write("figures/ours.svg", []byte("2")))
	must(t, os.WriteFile(f.path("figures/theirs.svg"), []byte("mine"), 0o666))
	if f.Write("figures/theirs.svg", []byte("3")) == nil {
		t.Error("a foreign file was replaced")
	}
	must(t, f.Prune(func(string) bool { return true }))
	if text, _ := os.ReadFile(f.path("figures/theirs.svg")); string(text) != "mine" || exists(f.path("figures/ours.svg")) {
		t.Errorf("theirs holds %q; ours exists: %v", text, exists(f.path("figures/ours.svg")))
	}
}

func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	f := Folder{t.TempDir()}
	must(t, f.Write("results.csv", []byte("old")))
	err := f.Stream("results.csv", func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return syscall.ENOSPC
	})
	text, _ := os.ReadFile(f.path("results.csv"))
	litter, _ := filepath.Glob(f.path("store/partial/*"))
	if !errors.Is(err, syscall.ENOSPC) || string(text) != "old" || len(litter) > 0 {
		t.Errorf("got %v, %q, %v", err, text, litter)
	}
}
