package data

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/tomlfile"
)

// mustLoad reads and prepares obs.csv under a [data] table, with sites.csv beside it.
func mustLoad(t testing.TB, obs, sites, toml string) *Set {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, source, p := t.TempDir(), DefaultSource(), DefaultPreparation()
	source.File = "obs.csv"
	check(os.WriteFile(filepath.Join(dir, source.File), []byte(obs), 0o600))
	if sites != "" {
		source.Stations = "sites.csv"
		check(os.WriteFile(filepath.Join(dir, source.Stations), []byte(sites), 0o600))
	}
	keys, err := tomlfile.Parse([]byte(toml))
	check(err)
	check(settings.Bind(keys, &source, &p))
	set, err := Load(source, dir, p)
	check(err)
	return set
}
