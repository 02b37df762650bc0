package table

import "io/fs"

var PlainNumber = plainNumber

// ReadFS reads from files in memory.
func ReadFS(files fs.FS, source Source) (*Table, error) {
	return read(files.Open, source, []string{source.File}, source.Stations)
}
