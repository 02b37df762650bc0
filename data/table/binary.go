package table

import "bytes"

const (
	fromXarray = `; export a table first, as Python's xarray does with open_dataset(FILE).to_dataframe().to_csv("obs.csv")`
	saveAsCSV  = "; export its table as CSV first"
	unpack     = "; unpack it first, or compress it with gzip"
)

// binaryFormats names the formats that covlab does not read, by their first bytes, with the way to a table.
var binaryFormats = []struct{ magic, description string }{
	{"CDF", "a NetCDF file" + fromXarray},
	{"\x89HDF", "a NetCDF-4 or HDF5 file" + fromXarray},
	{"\x0e\x03\x13\x01", "an HDF4 file" + saveAsCSV},
	{"GRIB", "a GRIB file" + fromXarray},
	{"\xd0\xcf\x11\xe0", "an old (.xls) or encrypted workbook; save it as .xlsx with no password, or as CSV"},
	{"PAR1", "a Parquet file" + saveAsCSV},
	{"ARROW1", "an Arrow or Feather file" + saveAsCSV},
	{"RDX", "an R data file; export its table with write.csv first"},
	{"X\n", "an R data file; export its table with write.csv first"},
	{"MATLAB", "a MATLAB file" + saveAsCSV},
	{"\x93NUMPY", "a NumPy array" + saveAsCSV},
	{"SQLite format", "an SQLite database or a GeoPackage" + saveAsCSV},
	{"\x00\x00\x27\x0a", "a shapefile" + saveAsCSV},
	{"II*\x00", "a TIFF image" + saveAsCSV},
	{"MM\x00*", "a TIFF image" + saveAsCSV},
	{"%PDF", "a PDF document" + saveAsCSV},
	{"BZh", "compressed with bzip2" + unpack},
	{"\xfd7zXZ", "compressed with xz" + unpack},
	{"\x28\xb5\x2f\xfd", "compressed with zstd" + unpack},
	{"7z\xbc\xaf", "a 7z archive" + unpack},
}

// binaryFormat describes a file by its first bytes, or returns "". A header such as CDF,x,y is still text.
func binaryFormat(head []byte) string {
	hasControl := bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' })
	for _, format := range binaryFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) && (hasControl || format.magic == "%PDF") {
			return format.description
		}
	}
	return ""
}
