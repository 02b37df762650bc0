package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/vec"
)

// Preparation is the part of an experiment's [data] table that says what to do with the data once read.
type Preparation struct {
	Exclude         Words   `toml:"exclude" help:"stations to leave out"`
	Multiply        float64 `toml:"multiply" above:"0" help:"a factor on the values, before the transform"`
	Transform       string  `toml:"transform" oneof:"none sqrt log" help:"applied to the values"`
	Season          string  `toml:"season" oneof:"none polynomial harmonic calendar-day" help:"a cycle to subtract, common to all stations"`
	SeasonDegree    int     `toml:"season_degree" min:"1" max:"12" help:"degree of a polynomial season"`
	SeasonHarmonics int     `toml:"season_harmonics" min:"1" max:"50" help:"sine and cosine pairs in a harmonic season"`
	SeasonPeriod    int     `toml:"season_period" min:"2" max:"100000" help:"the cycle in time steps; by default the calendar year"`
	Scaling         string  `toml:"scaling" oneof:"zscore mean none" help:"by station: subtract the mean, and for zscore divide by the sd"`
	Coordinates     string  `toml:"coordinates" oneof:"km equirectangular degrees" help:"how latitude and longitude become a plane"`
	Calendar        string  `toml:"calendar" oneof:"standard noleap" help:"noleap drops 29 February and closes the gap"`
	TestFrom        Word    `toml:"test_from" help:"the first time of the test period; overrides test_share"`
	TestShare       float64 `toml:"test_share" min:"0" max:"0.99" help:"the share held out for scoring; 0 scores on the training data"`
	SplitSeed       int64   `toml:"split_seed" min:"0" help:"seed of a plain regression's random split"`
}

// DefaultPreparation returns the settings of an empty [data] table.
func DefaultPreparation() Preparation {
	return Preparation{
		Multiply: 1, Transform: "none", Season: "none", SeasonDegree: 4, SeasonHarmonics: 3,
		Scaling: "zscore", Coordinates: "km", Calendar: "standard", TestShare: 0.25, SplitSeed: 1,
	}
}

// Unsplit returns the same preparation with nothing held out.
func (p Preparation) Unsplit() Preparation {
	p.TestFrom, p.TestShare = "", 0
	return p
}

// Load reads the data that a source names, with paths relative to dir, and prepares them.
func Load(source Source, dir string, p Preparation) (*Set, error) {
	t, err := Read(source, dir)
	if err != nil {
		return nil, err
	}
	return Prepare(t, p)
}

// Prepare splits a table and prepares its values. All that it fits, it fits to the training part.
// The table is not changed, and may be prepared again.
func Prepare(t *Table, p Preparation) (*Set, error) {
	s := &Set{Table: t, Preparation: p, Warnings: slices.Clone(t.Warnings), original: t.Records, clock: t.Clock}
	lay := s.layRows
	if t.Timed() {
		lay = s.layStations
	}
	if err := lay(); err != nil {
		return nil, err
	}
	if err := s.transform(); err != nil {
		return nil, err
	}
	split, err := s.splitter()
	if err != nil {
		return nil, err
	}
	if split(); t.Timed() {
		s.project()
		split()
	}
	if err := s.checkVariation(); err != nil {
		return nil, err
	}
	if err := s.standardise(); err != nil {
		return nil, err
	}
	split()

	d := newDigest()
	d.text(s.Names, s.Axes, s.Degrees, s.Train.To, s.Test.From)
	d.observations(s.All)
	if !s.All.Timed {
		d.observations(&Observations{Site: s.Test.Site})
	}
	s.Digest = d.sum()
	return s, nil
}

// where names the file, line and station of observation i of All.
func (s *Set) where(i int) string {
	text := s.Table.Where(s.original.Lines[i])
	if s.All.Timed {
		text += fmt.Sprintf(", station %q", s.Names[s.All.Site[i]])
	}
	return text
}

func (s *Set) transform() error {
	p := s.Preparation
	s.All.Value = make([]float64, len(s.original.Values))
	root, log := p.Transform == "sqrt", p.Transform == "log"
	for i, original := range s.original.Values {
		value := float64(original * p.Multiply)
		switch {
		case root && value < 0, log && value <= 0:
			return fmt.Errorf("%s: data.transform = %q cannot take the value %v; if it marks a gap, list it in data.missing",
				s.where(i), p.Transform, original)
		case math.Abs(value) > table.MaxNumber:
			return fmt.Errorf("%s: the value %v is past the limit of %v; scale it with data.multiply", s.where(i), value, table.MaxNumber)
		case root:
			value = math.Sqrt(value)
		case log:
			value = vec.Log(value)
		}
		s.All.Value[i] = value
	}
	return nil
}

// checkVariation refuses training values that never change: they have no correlation with anything.
func (s *Set) checkVariation() error {
	train := s.Train
	if train.Len() > 1 && slices.Min(train.Value) == slices.Max(train.Value) && !train.Timed {
		i := int(train.Site[0])
		return fmt.Errorf("%s: every training value is %v; check data.value", s.where(i), s.Original(i))
	}
	if !train.Timed {
		return nil
	}
	first, count, varies := make([]int, len(s.Names)), make([]int, len(s.Names)), make([]bool, len(s.Names))
	for i, site := range train.Site {
		if count[site]++; count[site] == 1 {
			first[site] = i
		}
		varies[site] = varies[site] || train.Value[i] != train.Value[first[site]]
	}
	for site, i := range first {
		if count[site] >= fewestForScale && !varies[site] {
			return fmt.Errorf("%s: the station is constant, at %v in all the training period; leave it out with data.exclude = [%q]",
				s.where(i), s.Original(i), s.Names[site])
		}
	}
	return nil
}

// standardise takes out the season and then each station's scale.
func (s *Set) standardise() (err error) {
	if s.Preparation.Season != "none" {
		if s.Season, err = fitSeason(s.Train, s.clock, s.Preparation); err != nil {
			return err
		}
		for step, values := range s.All.byStep() {
			level := s.Season.at(float64(step))
			for i := range values {
				values[i] -= level
			}
		}
	}
	var borrowers []int
	s.scaling, borrowers = fitScaling(s.Train, s.Preparation.Scaling)
	if len(borrowers) > 0 && len(borrowers) == len(s.Names) {
		s.warn("No station has %d training values, so all take the pooled mean and sd.", fewestForScale)
	} else if len(borrowers) > 0 {
		names := make([]string, len(borrowers))
		for k, site := range borrowers {
			names[k] = s.Names[site]
		}
		s.warn("Stations with fewer than %d training values take the pooled mean and sd: %s.", fewestForScale, table.Listed(names))
	}
	for i, site := range s.All.Site {
		own := s.scaling.of(site)
		if own.sd == 0 {
			return fmt.Errorf(`%s: the training values leave no variation to scale by; change data.season or set data.scaling = "none"`, s.where(i))
		}
		s.All.Value[i] = (s.All.Value[i] - own.mean) / own.sd
	}
	return nil
}
