package data

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Preparation is the part of an experiment's [data] table that says what to do with the data once read.
type Preparation struct {
	Exclude         Words   `toml:"exclude" help:"stations to leave out"`
	Multiply        float64 `toml:"multiply" above:"0" help:"a factor on the values, before the transform"`
	Offset          float64 `toml:"offset" help:"added to the values after multiply, before sqrt or log"`
	Transform       string  `toml:"transform" oneof:"none sqrt log" help:"applied to the values"`
	Season          string  `toml:"season" oneof:"none polynomial harmonic calendar-day" help:"a cycle to subtract"`
	SeasonBy        string  `toml:"season_by" oneof:"station pooled" help:"a curve for each station, or one for all"`
	SeasonDegree    int     `toml:"season_degree" min:"1" max:"12" help:"degree of a polynomial season"`
	SeasonHarmonics int     `toml:"season_harmonics" min:"1" max:"50" help:"sine and cosine pairs in a harmonic season"`
	SeasonPeriod    int     `toml:"season_period" min:"2" max:"100000" help:"the cycle in time steps; by default the calendar year"`
	Scaling         string  `toml:"scaling" oneof:"zscore mean none" help:"by station: subtract the mean, and for zscore divide by the sd"`
	Coordinates     string  `toml:"coordinates" oneof:"km equirectangular degrees" help:"how latitude and longitude become a plane"`
	Calendar        string  `toml:"calendar" oneof:"standard noleap" help:"noleap drops 29 February and closes the gap"`
	Splitting
}

// DefaultPreparation returns the settings of an empty [data] table.
func DefaultPreparation() Preparation {
	return Preparation{
		Multiply: 1, Transform: "none", Season: "none", SeasonBy: "station", SeasonDegree: 4, SeasonHarmonics: 3,
		Scaling: "zscore", Coordinates: "km", Calendar: "standard", TestShare: 0.25, SplitSeed: 1,
	}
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
	for _, c := range t.Covariates {
		s.covariates = append(s.covariates, c.Values)
	}
	lay := s.layRows
	if t.Timed() {
		lay = s.layStations
	}
	if err := lay(); err != nil {
		return nil, err
	}
	s.All.Covariates = numeric(t.Covariates, s.covariates)
	if err := s.split(); err != nil {
		return nil, err
	}
	if t.Geographic && !t.Timed() {
		s.projectInputs()
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	s.Digest = s.digest(s.All)
	s.OriginalDigest = sync.OnceValue(func() string {
		return s.digest(&Observations{Site: s.All.Site, Step: s.All.Step, Value: s.original.Values})
	})
	return s, nil
}

// digest covers a version of all the observations, and their split.
func (s *Set) digest(all *Observations) string {
	d := newDigest()
	d.text(s.Names, all.Axes, all.Degrees, s.Train.To, s.Test.From)
	d.observations(all)
	if !s.All.Timed {
		d.observations(&Observations{Site: s.Test.Site})
	}
	if s.Table.Source.Group != "" {
		d.observations(&Observations{Site: s.Table.Group})
	}
	return d.sum()
}

// Refit returns the same data with their preparation fitted again, to a part of the training observations alone.
// That part is the new set's Train. It has no digests.
func (s *Set) Refit(train *Observations) (*Set, error) {
	fold := *s
	fold.All, fold.Train, fold.Digest, fold.OriginalDigest, fold.Warnings = s.All.WithValues(s.original.Values), train, "", nil, nil
	return &fold, fold.prepare()
}

// prepare fits the projection and the pipeline to the rows of Train, and applies them to All, which holds the original values.
func (s *Set) prepare() error {
	if s.All.Timed {
		s.project()
	}
	prepared, err := s.Preparation.prepare(s.All, s.Train, origin{s.clock, s.Names, s.Table.Source.AsVersion1})
	if fault, ok := errors.AsType[*valueError](err); ok {
		return fmt.Errorf("%s: %s", s.where(fault.index), fault.problem)
	} else if err != nil {
		return err
	}
	s.All = prepared
	s.Warnings = append(s.Warnings, s.All.Pipeline.notes...)
	if s.Train == s.Test {
		s.Train, s.Test = s.All, s.All
	} else {
		s.Train, s.Test = s.All.Matching(s.Train), s.All.Matching(s.Test)
	}
	return nil
}

// where names the file, line and station of observation i of All.
func (s *Set) where(i int) string {
	text := s.Table.Where(s.original.Lines[i])
	if s.All.Timed {
		text += fmt.Sprintf(", station %q", s.Names[s.All.Site[i]])
	}
	return text
}
