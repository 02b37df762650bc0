package store

import (
	"errors"
	"os"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryDamageIsNoticed(t *testing.T) {
	f, key := At(t.TempDir()), KeyOf("a")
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
