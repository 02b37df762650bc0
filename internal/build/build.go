// Package build says which covlab is running.
package build

import (
	"regexp"
	"runtime/debug"
)

const module = "github.com/covlab/covlab"

// Version returns the module's version, as the Go tool recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

// Commit returns the revision that the program was built from, where the Go tool recorded one.
// `go run` records none, and `go install` of a tagged version only the tag.
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	if pseudo := regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`).FindStringSubmatch(Version()); pseudo != nil {
		return pseudo[1]
	}
	return "unknown"
}
