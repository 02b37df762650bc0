// Package build says which covlab is running.
package build

import "runtime/debug"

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
// A build by `go install` has it at the end of its Version instead.
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}
