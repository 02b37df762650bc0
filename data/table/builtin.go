package table

import (
	"cmp"
	"embed"
	"fmt"
)

//go:embed builtin/*.csv
var builtinFiles embed.FS

// builtins describes the data sets that come with covlab. builtin/README.md has their sources.
var builtins = map[string]struct {
	value        string // the column of measurements, where the header leaves it in doubt
	meaning      string
	credit       string
	stationTable bool
}{
	"irish-wind":    {"", "daily mean wind speed (knots)", "Haslett and Raftery (1989), Applied Statistics 38, 1-50", true},
	"german-pm10":   {"pm10", "daily mean PM10 (µg/m³)", "the European Environment Agency's AirBase, through R's gstat", true},
	"colorado-tmax": {"tmax", "monthly mean daily maximum (degrees C)", "US cooperative stations as compiled at NCAR, through R's fields", false},
	"mauna-loa":     {"co2", "monthly mean CO2 (ppm)", "Keeling and Whorf, Scripps Institution of Oceanography, through statsmodels", false},
}

func readBuiltin(source Source) (*Table, error) {
	name, stations := source.Builtin, ""
	about, ok := builtins[name]
	if !ok {
		return nil, fmt.Errorf("data.builtin: covlab has no data set %q", name)
	}
	if about.stationTable {
		stations = "builtin/" + name + "-stations.csv"
	}
	source.Value = cmp.Or(source.Value, about.value)
	t, err := read(builtinFiles.Open, source, []string{"builtin/" + name + ".csv"}, stations)
	if err != nil {
		return nil, err
	}
	t.lines.fileNames, t.Name, t.Credit = []string{name}, name, about.credit
	if about.value == "" || t.Value == about.value {
		t.Value = about.meaning
	}
	return t, nil
}
