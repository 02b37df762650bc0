package table

import (
	"fmt"
	"strconv"
)

// Source is the part of an experiment's [data] table that says how to read the data.
// A column that is not named here is found from the header.
type Source struct {
	Builtin  string `toml:"builtin" oneof:"irish-wind german-pm10 colorado-tmax mauna-loa" help:"a data set that comes with covlab"`
	File     string `toml:"file" rest:"MoreFiles" help:"the table of observations, relative to the experiment file; or a list or a pattern of files"`
	Sheet    string `toml:"sheet" help:"the sheet of a workbook; by default its only one"`
	Stations string `toml:"stations" help:"a table of the stations' names and positions"`

	MoreFiles []string `toml:"-"` // when file is a list, its entries after the first

	Station string `toml:"station" help:"the column of station names"`
	Time    Words  `toml:"time" help:"the column of times, or a list: date and time of day, or year, month, day, hour"`
	Value   string `toml:"value" help:"the column of measurements"`
	Lat     string `toml:"lat" help:"the column of latitudes"`
	Lon     string `toml:"lon" help:"the column of longitudes"`
	X       string `toml:"x" help:"the column of plane coordinates to the east"`
	Y       string `toml:"y" help:"the column of plane coordinates to the north"`
	Inputs  Words  `toml:"inputs" help:"the input columns of a plain regression, or \"all\" for every other column of numbers"`
	Columns Words  `toml:"columns" help:"names for the columns of a file with no header"`

	Covariates Words `toml:"covariates" help:"columns of the observations or the station table that explain the mean: numbers, or text as categories"`

	Split    string `toml:"split" help:"the column that gives a split, as train or test"`
	TestFile string `toml:"test_file" help:"a table of test rows, with the columns of file"`
	Fold     string `toml:"fold" help:"the column that gives folds: each value in turn is the test set"`
	Group    string `toml:"group" help:"the column of groups, whose rows stay on one side of every random split and fold"`

	Digest string `toml:"digest" help:"the digest that the values read must have"`
	Origin string `toml:"origin" help:"where to get the data; shown if a file is absent, or has another digest"`

	Rows       RowFilter `toml:"rows" help:"keeps the rows with these cells, as in { element = \"TMAX\" }"`
	Missing    Words     `toml:"missing" help:"further cells that stand for a gap, such as -999"`
	Measured   Words     `toml:"measured" help:"numbers that look like codes for a gap, and times that look mistyped, but are data"`
	Duplicates string    `toml:"duplicates" oneof:"error mean first last" help:"what to do with unequal values for one station and time"`
	DateFormat string    `toml:"date_format" help:"the order of a date's parts: dmy, mdy or ymd, or a pattern such as %d/%m/%Y"`
	Century    int       `toml:"century" min:"100" max:"9900" help:"the century of the first two-digit year, such as 1900"`
	Step       Word      `toml:"step" help:"the time step, such as \"6 hours\", or a number; times are moved to it"`
	Decimal    string    `toml:"decimal" oneof:"point comma" help:"the decimal mark, where the numbers leave it in doubt"`
	Encoding   string    `toml:"encoding" help:"the files' text encoding, such as windows-1252; a byte-order mark overrides it"`

	// AsVersion1 reads and projects the data as they were for a model file of format version 1, so that its digest
	// holds. Nothing is refused or dropped that was accepted then, and the projection keeps its centre.
	AsVersion1 bool `toml:"-"`

	takenSheet string // the observations' sheet, when the station table is read from the same workbook
}

// DefaultSource returns the settings of an empty [data] table.
func DefaultSource() Source { return Source{Duplicates: "error"} }

// Word is a setting that may be written as text, a number or a date. It is kept as text.
type Word string

// UnmarshalTOML reads text or a number. Package tomlfile has already turned a date into text.
func (w *Word) UnmarshalTOML(raw any) error {
	switch value := raw.(type) {
	case string:
		*w = Word(value)
	case int, int64:
		*w = Word(fmt.Sprint(value))
	case float64:
		*w = Word(strconv.FormatFloat(value, 'f', -1, 64))
	default:
		return fmt.Errorf("must be text, a number or a date, not %v", raw)
	}
	return nil
}

// Words is a setting that is one Word or a list of them.
type Words []string

// UnmarshalTOML reads one word or a list.
func (w *Words) UnmarshalTOML(raw any) error {
	list, ok := raw.([]any)
	if !ok {
		list = []any{raw}
	}
	*w = make(Words, len(list))
	for i, entry := range list {
		if err := (*Word)(&(*w)[i]).UnmarshalTOML(entry); err != nil {
			return err
		}
	}
	return nil
}
