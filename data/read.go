package data

import (
	"embed"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"time"
)

//go:embed builtin/*.csv
var builtin embed.FS

// Read reads the data that a source names. Its paths are relative to dir.
func Read(source Source, _ string) (*Table, error) {
	if source.Builtin == "" {
		return nil, errors.New(`the data need builtin = "irish-wind"`)
	}
	var rows [2][][]string
	for k, name := range []string{"builtin/irish-wind.csv", "builtin/irish-wind-stations.csv"} {
		file, err := builtin.Open(name)
		if err != nil {
			return nil, err
		}
		if rows[k], err = csv.NewReader(file).ReadAll(); err != nil {
			return nil, err
		}
	}
	t := &Table{Name: source.Builtin, Value: "wind speed (knots)", Credit: "Haslett and Raftery (1989), Applied Statistics 38, 1-50", source: source, geographic: true}
	for _, row := range rows[1][1:] {
		lat, _ := strconv.ParseFloat(row[2], 64)
		lon, _ := strconv.ParseFloat(row[3], 64)
		t.stations = append(t.stations, station{row[0], lon, lat})
	}
	slices.SortFunc(t.stations, func(a, b station) int { return compareNames(a.name, b.name) })
	first, _ := time.Parse(time.DateOnly, rows[0][1][0])
	t.clock = clock{seconds, float64(first.Unix()), day}
	for step, row := range rows[0][1:] {
		for site, st := range t.stations {
			value, _ := strconv.ParseFloat(row[slices.Index(rows[0][0], st.name)], 64)
			t.site, t.step, t.line, t.value = append(t.site, int32(site)), append(t.step, int32(step)), append(t.line, int32(step+2)), append(t.value, value)
		}
	}
	t.seal()
	return t, nil
}

func (s *Set) parseTime(text string) (float64, error) {
	t, err := time.Parse(time.DateOnly, text)
	return float64(t.Unix()), err
}
