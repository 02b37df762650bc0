package table

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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
	book.Pkg.Range(func(path, content any) bool {
		if strings.HasPrefix(path.(string), "xl/worksheets/") && strings.HasSuffix(path.(string), ".xml") {
			content, err = checkSheetXML(content.([]byte))
			book.Pkg.Store(path, content)
		}
		return err == nil
	})
	if err != nil {
		return "", damaged(err)
	}
	sheet, err := chooseSheet(book, name, r.source.Sheet, r.source.takenSheet)
	if err != nil {
		return "", err
	}
	text, err := sheetText(book, sheet)
	if err != nil {
		return "", fmt.Errorf("%s, sheet %q: %w", name, sheet, err)
	}
	return text, nil
}

// checkSheetXML closes two ways in which the library loses cells without an error. It refuses faulty XML, at which
// the library would end the sheet. And where a formula has no saved result, as after openpyxl has saved a
// workbook, it puts in words that say so, since the cell would otherwise be a gap.
func checkSheetXML(sheet []byte) ([]byte, error) {
	var marked []byte
	var element string
	var copied int64
	var isText, hasFormula, hasResult bool
	decoder := xml.NewDecoder(bytes.NewReader(sheet))
	for {
		offset := decoder.InputOffset()
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			hasFormula = hasFormula || element == "f"
			if element == "c" {
				isText = slices.ContainsFunc(token.Attr, func(a xml.Attr) bool { return a.Name.Local == "t" && a.Value == "str" })
				hasFormula, hasResult = false, false
			}
		case xml.CharData:
			hasResult = hasResult || element == "v" || element == "t"
		case xml.EndElement:
			element = ""
			if token.Name.Local == "c" && hasFormula && !hasResult && !isText {
				marked, copied = append(append(marked, sheet[copied:offset]...), "<v>a formula with no saved result</v>"...), offset
			}
		case nil:
			if !errors.Is(err, io.EOF) {
				return nil, err
			}
			if marked == nil {
				return sheet, nil
			}
			return append(marked, sheet[copied:]...), nil
		}
	}
}

// chooseSheet returns the sheet that is named, or else the only visible one that has rows and is not taken.
func chooseSheet(book *excelize.File, name, given, taken string) (string, error) {
	sheets := book.GetSheetList()
	if given != "" {
		if k := slices.IndexFunc(sheets, func(sheet string) bool { return strings.EqualFold(sheet, given) }); k >= 0 {
			return sheets[k], nil
		}
		return "", fmt.Errorf("data.sheet: %s has no sheet %q%s", name, given, settings.Suggest(given, sheets))
	}
	height := map[string]int{}
	sheets = slices.DeleteFunc(sheets, func(sheet string) bool {
		height[sheet] = visibleRows(book, sheet)
		return height[sheet] == 0 || strings.EqualFold(sheet, taken)
	})
	switch len(sheets) {
	case 0:
		return "", fmt.Errorf("%s holds no table: its sheets are empty", name)
	case 1:
		return sheets[0], nil
	}
	longest := slices.MaxFunc(sheets, func(a, b string) int { return height[a] - height[b] })
	return "", ask("sheet", fmt.Sprintf("%q, or another of them", longest), "%s has the sheets %s", name, quoted(sheets))
}

// visibleRows counts a sheet's rows, up to sampleRows. A hidden sheet and a chart have none.
func visibleRows(book *excelize.File, sheet string) (n int) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return 0
	}
	defer rows.Close()
	visible, _ := book.GetSheetVisible(sheet)
	for visible && n < sampleRows && rows.Next() {
		n++
	}
	return n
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
