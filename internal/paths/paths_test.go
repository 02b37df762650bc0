package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDotsStepOutOfALinksTarget(t *testing.T) {
	root := Resolve(t.TempDir())
	if err := os.MkdirAll(filepath.Join(root, "far", "deep"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join("far", "deep"), filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	check := func(got, want string) {
		t.Helper()
		if filepath.ToSlash(got) != filepath.ToSlash(want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	t.Chdir(root)
	check(Clean("link/../new/out/"), "far/new/out")
	check(Clean("link/out"), "link/out")
	check(Dir("a.toml"), ".")
	check(Join(Dir("link/a.toml"), "../obs.csv"), "far/obs.csv")
	way, _ := Rel("link/new/models", ".")
	check(way, "../../../..")
	t.Chdir(filepath.Join(root, "link"))
	whole, _ := Abs("../obs.csv")
	check(whole, filepath.Join(root, "far", "obs.csv"))
}

func TestPortable(t *testing.T) {
	for name, want := range map[string]string{
		"con": "con_", "aux.json": "aux_.json", "NUL.a.b": "NUL_.a.b", "com1": "com1_", "lpt²": "lpt²_", "end.": "end._",
		"console": "console", "com10": "com10", "a.con": "a.con",
	} {
		if got := Portable(name); got != want {
			t.Errorf("%s became %s, want %s", name, got, want)
		}
	}
}
