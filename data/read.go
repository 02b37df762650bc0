package data

import "github.com/covlab/covlab/data/table"

// The types of package table that loading needs.
type (
	// Source says which files to read, and how.
	Source = table.Source
	// Table is data as they were read, before any split or preparation.
	Table = table.Table
	// Word is a setting that may be written as text, a number or a date.
	Word = table.Word
	// Words is a setting that is one Word or a list of them.
	Words = table.Words
	// SettingError is an ambiguity in a file that one key of the [data] table resolves.
	SettingError = table.SettingError
)

// DefaultSource returns the settings of an empty [data] table.
func DefaultSource() Source { return table.DefaultSource() }

// Read reads the data that a source names. Its paths are relative to dir.
func Read(source Source, dir string) (*Table, error) { return table.Read(source, dir) }
