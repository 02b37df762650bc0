package table_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	check(w.Close())
	return packed.String()
}

// workbook saves comma-separated text as Sheet1, with numbers as numbers, and dates as dates in the style.
func workbook(text string, dates excelize.Style, change func(*excelize.File)) string {
	book := excelize.NewFile()
	if change != nil {
		change(book)
	}
	dateStyle := must(book.NewStyle(&dates))
	roundedStyle := must(book.NewStyle(&excelize.Style{CustomNumFmt: new(`#,##0 "m/s"`)}))
	for r, line := range strings.Split(text, "\n") {
		for c, cell := range strings.Split(line, ",") {
			at := must(excelize.CoordinatesToCellName(c+1, r+1))
			if date, err := time.Parse(time.DateTime[:min(len(cell), len(time.DateTime))], cell); err == nil && len(cell) >= len(time.DateOnly) {
				check(book.SetCellValue("Sheet1", at, date))
				check(book.SetCellStyle("Sheet1", at, at, dateStyle))
			} else if x, err := strconv.ParseFloat(cell, 64); err == nil {
				check(book.SetCellValue("Sheet1", at, x))
				check(book.SetCellStyle("Sheet1", at, at, roundedStyle))
			} else if cell != "" {
				check(book.SetCellValue("Sheet1", at, cell))
			}
		}
	}
	return must(book.WriteToBuffer()).String()
}

var shortDate = excelize.Style{NumFmt: 14}

func withNotes(book *excelize.File) {
	must(book.NewSheet("Notes"))
	check(book.SetCellValue("Notes", "A1", "From the weather office"))
}

func withSites(book *excelize.File) {
	must(book.NewSheet("Sites"))
	for r, line := range strings.Fields(cleanSites) {
		check(book.SetSheetRow("Sites", fmt.Sprint("A", r+1), new(strings.Split(line, ","))))
	}
}

func TestPackedFilesReadAsTheCleanFile(t *testing.T) {
	want := mustLoad(t, cleanLong, "", "")
	for name, in := range map[string]input{
		"gzip":            {obs: gzipped(cleanLong)},
		"gzip in pieces":  {obs: gzipped(cleanLong[:50]) + gzipped(cleanLong[50:])},
		"gzip of 1252":    {obs: gzipped(swap(cleanLong, "Å", "\xc5")), toml: "encoding = 'windows-1252'"},
		"workbook":        {obs: workbook(cleanLong, shortDate, nil)},
		"no year shown":   {obs: workbook(cleanLong, excelize.Style{CustomNumFmt: new("[$-407]d. mmm")}, nil)},
		"title and gaps":  {obs: workbook("Wind\n\n"+cleanWide, shortDate, nil), sites: workbook(cleanSites, shortDate, nil)},
		"an empty sheet":  {obs: workbook(cleanLong, shortDate, func(b *excelize.File) { must(b.NewSheet("Sheet2")) })},
		"a sheet by name": {obs: workbook(cleanLong, shortDate, withNotes), toml: "sheet = 'sheet1'"},
		"dates from 1904": {obs: workbook(cleanLong, shortDate, func(b *excelize.File) {
			check(b.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
		})},
	} {
		t.Run(name, func(t *testing.T) {
			if set := mustLoad(t, in.obs, in.sites, in.toml); listing(set) != listing(want) || set.Digest != want.Digest {
				t.Errorf("read %s", listing(set))
			}
		})
	}
}

func TestAWorkbookKeepsItsTimesOfDay(t *testing.T) {
	text := seriesAt(30, 10*time.Minute, time.DateTime, time.UTC)
	if got, want := listing(mustLoad(t, workbook(text, shortDate, nil), "", "")), listing(mustLoad(t, text, "", "")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func unzipped(packed string) files {
	archive, parts := must(zip.NewReader(strings.NewReader(packed), int64(len(packed)))), files{}
	for _, entry := range archive.File {
		parts[entry.Name] = string(must(fs.ReadFile(archive, entry.Name)))
	}
	return parts
}

func zipped(parts files) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, text := range parts {
		must(must(w.CreateHeader(&zip.FileHeader{Name: name})).Write([]byte(text)))
	}
	check(w.Close())
	return packed.String()
}

// editedSheet returns the clean workbook with a pattern replaced in its sheet's XML.
func editedSheet(pattern, with string) string {
	const sheet = "xl/worksheets/sheet1.xml"
	parts := unzipped(workbook(cleanLong, shortDate, nil))
	parts[sheet] = rewrite(parts[sheet], pattern, with)
	return zipped(parts)
}

// zipClaiming returns an archive with one entry that claims a size.
func zipClaiming(name string, size uint64) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	must(w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}))
	check(w.Close())
	return packed.String()
}

func TestOtherFormatsAreNamed(t *testing.T) {
	book := workbook(cleanLong, shortDate, withNotes)
	expectRefusals(t, []refusal{
		{input{obs: "CDF\x01\x00\x00\x00\x00"}, "obs.csv is a NetCDF file; export a table"},
		{input{obs: gzipped("\x89HDF\r\n\x1a\n\x00"), toml: "encoding = 'windows-1252'"}, "NetCDF-4 or HDF5"},
		{input{obs: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00"}, `old \(.xls\)`},
		{input{obs: "\x07\x00\x00\xff\xfe"}, "is a binary file"},
		{input{obs: gzipped(cleanLong)[:60]}, "incomplete gzip"},
		{input{obs: book[:len(book)/2]}, "incomplete workbook"},
		{input{obs: editedSheet(`<row r="6".*`, "")}, "damaged"},
		{input{obs: editedSheet(`<v>3.5</v>`, "<f>7/2</f>")}, `line 4: "a formula with no saved result" in column "wind"`},
		{input{obs: zipClaiming("obs.csv", 0)}, "is a zip archive"},
		{input{obs: zipClaiming("xl/workbook.xml", 3e9)}, "limit of 2 GB"},
		{input{obs: book}, `has the sheets "Sheet1", "Notes".*sheet = "Sheet1"`},
		{input{obs: book, toml: "sheet = 'Shet1'"}, `did you mean "Sheet1"`},
		{input{obs: cleanLong, toml: "sheet = 'Sheet1'"}, "data.sheet is for a workbook"},
		{input{obs: workbook("Wind\n\n"+swap(cleanLong, ",3.5", ",calm"), shortDate, nil)}, `line 6: "calm"`},
		{input{obs: swap(cleanLong, "Åre,2010-02-27", "\xc5re,2010-02-27"), toml: "encoding = 'utf-8'"}, "line 4 is not UTF-8"},
		{input{obs: "t,v\n1,2\n2,3\n# \x81\x20\n", toml: "encoding = 'shift_jis'"}, "line 4 is not shift_jis"},
	})
	if got := listing(mustLoad(t, "CDF,t\n0.5,1\n0.7,2\n0.8,3\n", "", "")); !strings.HasPrefix(got, "CDF 1=0.5") {
		t.Error(got)
	}
}

func TestTheLimitAppliesAfterDecompression(t *testing.T) {
	_, err := load(strings.Repeat(gzipped(strings.Repeat("\n", 10_000_000)), 201), "", "")
	if !strings.Contains(fmt.Sprint(err), "limit of 2 GB") {
		t.Error(err)
	}
}
