package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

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
