package starter

import (
	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/experiments"
)

// projected reads a plain regression again with its latitude and longitude named, if it has them and they are degrees.
func projected(s *experiments.Setup, read *data.Table) *data.Table {
	source := s.Source
	if read.Timed() || read.Geographic {
		return read
	}
	source.Lat, source.Lon = table.UsualName("lat", read.Inputs), table.UsualName("lon", read.Inputs)
	if source.Lat == "" || source.Lon == "" {
		return read
	}
	again, err := data.Read(source, "")
	if err != nil {
		return read
	}
	s.Source = source
	return again
}

// asRegression turns the source of a survey at one time into that of a plain regression on its positions.
func asRegression(source *data.Source, survey *data.Table) {
	source.Inputs, source.Value = survey.PositionColumns, survey.Value
	source.Station, source.Time, source.Lat, source.Lon, source.X, source.Y = "", nil, "", "", "", ""
	if survey.Geographic {
		source.Lat, source.Lon = source.Inputs[0], source.Inputs[1]
	}
}

// isSpatial reports whether the inputs of a plain regression are a position and no more.
func isSpatial(t *data.Table) bool {
	named := func(role string) bool { return table.UsualName(role, t.Inputs) != "" }
	return !t.Timed() && len(t.Inputs) == 2 && (t.Geographic || named("x") && named("y"))
}

// blocksFor returns how many contiguous blocks to leave out in turn, or 0 if the rows are too few. Each costs a fit.
func blocksFor(train *data.Observations) int {
	const fewestRows, manyRows = 10, 5000
	switch {
	case train.Len() < fewestRows:
		return 0
	case train.Len() > manyRows:
		return 10
	}
	return min(20, train.Len()/2)
}
