package table

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/covlab/covlab/internal/settings"
)

// readWorkbook returns one sheet of an .xlsx file as CSV, with a line for each of its rows.
func (r *textReader) readWorkbook(content io.Reader, name string) (string, error) {
	packed, err := io.ReadAll(content)
	if err != nil {
		return "", err
	}
	damaged := func(err error) error {
		return fmt.Errorf("%s is a damaged or incomplete workbook or zip file: %w", name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return "", damaged(err)
	}
	size := 0.0
	for _, entry := range archive.File {
		size += float64(entry.UncompressedSize64)
	}
	switch {
	case !slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return strings.HasSuffix(entry.Name, "workbook.xml") }):
		return "", fmt.Errorf("%s is a zip archive, and no .xlsx workbook; unpack it, or save it as .xlsx or CSV", name)
	case size > float64(r.room()):
		return "", tooLarge(name)
	}
	// Equal limits keep the library from writing temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: maxBytes, ShortDatePattern: dateMark})
	if err != nil {
		return "", damaged(err)
	}
	defer book.Close()
	sheet, err := chooseSheet(book, name, r.source.Sheet)
	if err != nil {
		return "", err
	}
	text, err := sheetText(book, sheet)
	if err != nil {
		return "", fmt.Errorf("%s, sheet %q: %w", name, sheet, err)
	}
	return text, nil
}

// chooseSheet returns the sheet that is named, or else the only visible one that has rows.
func chooseSheet(book *excelize.File, name, given string) (string, error) {
	sheets := book.GetSheetList()
	if given != "" {
		if k := slices.IndexFunc(sheets, func(sheet string) bool { return strings.EqualFold(sheet, given) }); k >= 0 {
			return sheets[k], nil
		}
		return "", fmt.Errorf("data.sheet: %s has no sheet %q%s", name, given, settings.Suggest(given, sheets))
	}
	sheets = slices.DeleteFunc(sheets, func(sheet string) bool {
		rows, err := book.Rows(sheet)
		if err != nil {
			return true
		}
		defer rows.Close()
		visible, _ := book.GetSheetVisible(sheet)
		return !visible || !rows.Next()
	})
	switch len(sheets) {
	case 0:
		return "", fmt.Errorf("%s holds no table: its sheets are empty", name)
	case 1:
		return sheets[0], nil
	}
	return "", ask("sheet", fmt.Sprintf("%q, or another of them", sheets[0]), "%s has the sheets %s", name, quoted(sheets))
}

// sheetText writes a sheet as CSV. A date is a number with a date's format, and the library streams either a cell's
// stored value or its formatted one, so the sheet is read in both ways side by side.
func sheetText(book *excelize.File, sheet string) (string, error) {
	markDates(book)
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return "", err
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	var streams [2]*excelize.Rows
	for k := range streams {
		if streams[k], err = book.Rows(sheet); err != nil {
			return "", err
		}
		defer streams[k].Close()
	}
	var lines [][]string
	width := 0
	for streams[0].Next() && streams[1].Next() {
		cells, err := streams[0].Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return "", err
		}
		shown, err := streams[1].Columns()
		if err != nil {
			return "", err
		}
		for c := range min(len(cells), len(shown)) {
			cells[c] = cellText(cells[c], shown[c], from1904)
		}
		lines, width = append(lines, cells), max(width, len(cells))
		if len(lines) > maxValues/max(width, 1) || len(lines) > excelize.TotalRows {
			return "", fmt.Errorf("it is past the limit of %d million cells or %d rows", maxValues/1_000_000, excelize.TotalRows)
		}
	}
	var text strings.Builder
	out, row := csv.NewWriter(&text), make([]string, width)
	for _, cells := range lines {
		clear(row[copy(row, cells):])
		if err := out.Write(row); err != nil {
			return "", err
		}
	}
	out.Flush()
	return text.String(), streams[0].Error()
}

// dateMark is the format that markDates gives to dates: they are shown as datePrefix and a year.
const (
	datePrefix = "date in "
	dateMark   = `"` + datePrefix + `"yyyy`
)

var (
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)
	zeroPadded    = regexp.MustCompile(`^00+$`)
)

// markDates gives every format of dates or times the format dateMark, and clears the other formats.
// It keeps those such as 000, which show the leading zeros of a station's number.
func markDates(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	codes := map[int]string{}
	if custom := book.Styles.NumFmts; custom != nil {
		for _, format := range custom.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
			if !zeroPadded.MatchString(format.FormatCode) {
				format.NumFmtID = -1 // it may have redefined a built-in number
			}
		}
	}
	const general, shortDate = 0, 14
	for _, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		id := *style.NumFmtID
		code, isCustom := codes[id]
		builtInDate := id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
		switch {
		case !isCustom && builtInDate, strings.ContainsAny(formatLiteral.ReplaceAllString(code, ""), "dmyhsDMYHS"):
			*style.NumFmtID = shortDate
		case !zeroPadded.MatchString(code):
			*style.NumFmtID = general
		}
	}
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

// cellText returns a cell's stored value, with a date or a time of day written out.
func cellText(stored, shown string, from1904 bool) string {
	days, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return oneLine.Replace(stored)
	case shown == "TRUE", shown == "FALSE", isDigits(stored) && strings.TrimLeft(shown, "0") == stored:
		return shown
	case !strings.HasPrefix(shown, datePrefix):
		return stored
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February in 1900
	}
	at := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*Day*1000))).UTC()
	switch {
	case days == 1:
		return "24:00"
	case days < 1:
		return at.Format("15:04:05.999")
	}
	return strings.TrimSuffix(at.Format("2006-01-02 15:04:05.999"), " 00:00:00")
}
