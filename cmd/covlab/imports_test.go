package main

import (
	"errors"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport lists the other top-level folders that each may import, beside internal. A package may have a list of its own.
var mayImport = map[string][]string{
	"internal":         nil,
	"internal/fixture": {"data", "models"},
	"result":           nil,
	"likelihood":       {"data", "models"},
	"data":             {"result"},
	"models":           {"data"},
	"models/gp":        {"data", "likelihood"},
	"eval":             {"data", "models", "likelihood", "result"},
	"experiments":      {"data", "models", "eval", "result"},
	"report":           {"result"},
	"golden":           {"result"},
}

// soleImporter holds the libraries that one package keeps to itself.
var soleImporter = map[string]string{
	"github.com/olekukonko/tablewriter": "report/doc",
	"gonum.org/v1/plot":                 "report/figure",
	"codeberg.org/go-pdf/fpdf":          "report/figure",
	"github.com/spf13/cobra":            "cmd/covlab",
	"github.com/schollz/progressbar":    "cmd/covlab",
}

// importsByPackage reads the imports of every package of the module, other than those of tests.
func importsByPackage(t *testing.T) map[string][]string {
	const root = "../.."
	imports := map[string][]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || name == "." {
			return err
		}
		dir := filepath.Join(root, name)
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || slices.Contains([]string{"testdata", "results"}, entry.Name()) || entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		p, err := build.ImportDir(dir, 0)
		if _, empty := errors.AsType[*build.NoGoError](err); empty {
			return nil
		}
		imports[name] = p.Imports
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestImportsGoOneWay(t *testing.T) {
	const module = "github.com/covlab/covlab/"
	top := func(path string) string { return strings.Split(path, "/")[0] }
	unseen := slices.Collect(maps.Keys(soleImporter))
	for name, imports := range importsByPackage(t) {
		from := top(name)
		allowed, listed := mayImport[from]
		if own, ok := mayImport[name]; ok {
			allowed = own
		}
		isProgram := from == "cmd" || from == "bench"
		if !listed && !isProgram {
			t.Errorf("%s has no place in mayImport", name)
		}
		for _, path := range imports {
			own, isOwn := strings.CutPrefix(path, module)
			if to := top(own); isOwn && !isProgram && to != from && to != "internal" && !slices.Contains(allowed, to) {
				t.Errorf("%s imports %s", name, own)
			}
			if name == "models/fit" && isOwn && top(own) != "internal" {
				t.Errorf("%s imports %s, and must know nothing of Gaussian processes", name, own)
			}
			for library, importer := range soleImporter {
				if !strings.HasPrefix(path, library) {
					continue
				}
				if unseen = slices.DeleteFunc(unseen, func(other string) bool { return other == library }); name != importer {
					t.Errorf("%s imports %s, which only %s may", name, path, importer)
				}
			}
		}
	}
	if len(unseen) > 0 {
		t.Errorf("nothing imports %q", unseen)
	}
}
