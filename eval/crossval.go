package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
)

// CrossValidation is the name of the protocol that leaves out stations, or folds of rows.
const CrossValidation = "cv"

func init() {
	RegisterProtocol(Protocol{
		Name: CrossValidation, Title: "Left-out data", HoldsOut: true, Prefix: "cv_",
		NewSplitter: func() Splitter { return new(crossValidation) },
	})
}

// crossValidation divides the sites that have targets into groups, each predicted by a model fitted without it.
// Left-out stations are scored in the test period. Plain regression folds its training rows, so that
// a model chosen by these scores has still not seen the test rows.
type crossValidation struct {
	Folds    int    `toml:"eval.folds"`
	LeaveOut string `toml:"eval.leave_out"`
	Steps    *int   `toml:"eval.cv_steps"`
}

func (c *crossValidation) Split(set *data.Set) (Design, error) {
	if set.All.Timed {
		return c.leaveOutStations(set)
	}
	return c.leaveOutRows(set)
}

func (c *crossValidation) leaveOutStations(set *data.Set) (Design, error) {
	g := randomGroups(set.Test, c.Folds)
	if !g.leaveEnough(set.Train) {
		return Design{}, errors.New("the cv_ metrics leave stations out, so they need two or more in both the training and the test period; take them out of eval.metrics")
	}
	d := Design{
		Tasks: g.count, Targets: set.Test, NewSites: true, Of: "left-out stations",
		References: []Reference{
			{Name: "climatology", Meaning: "the level and season that the other stations imply", Predict: predictClimatology},
			inverseDistance,
		},
		Task: func(k int) Task {
			t := Task{Train: g.outside(k, set.Train), Targets: g.inside(k, set.Test)}
			switch {
			case c.Steps != nil:
				t.Given, t.Window = g.outside(k, set.Test), &data.Window{First: -*c.Steps, Last: *c.Steps}
			case set.Train == set.All:
				t.Given = t.Train
			default:
				t.Given = g.outside(k, set.All)
			}
			return t
		},
	}
	how, seen := "one at a time", "all the values of the other stations"
	if c.Steps != nil {
		seen = fmt.Sprintf("the other stations' values at time lags of at most %d", *c.Steps)
	}
	if g.count < len(set.Test.ObservedSites()) {
		how = fmt.Sprintf("in %d random groups", g.count)
		d.Notes = append(d.Notes, fmt.Sprintf("Stations are left out in %d random groups (eval.folds), not one at a time.", g.count))
	}
	d.Method = fmt.Sprintf("Stations are left out %s. The preparation, and whatever the model estimates, are fitted again without them, "+
		"and their scored values are predicted from %s.", how, seen)
	return d, nil
}

// groups puts sites in folds.
type groups struct {
	count int
	of    []int32 // by site; -1 for a site with no target
}

// randomGroups deals the observed sites into at most so many groups, the same for every model.
func randomGroups(targets *data.Observations, most int) groups {
	sites := targets.ObservedSites()
	g := groups{min(len(sites), most), targets.SiteIndex(sites)}
	if g.count < len(sites) {
		for k, place := range rng.New(0, rng.Folds, 0).Perm(len(sites)) {
			g.of[sites[k]] = int32(place % g.count)
		}
	}
	return g
}

// leaveEnough reports whether there are two groups or more, and each leaves two training values.
func (g groups) leaveEnough(train *data.Observations) bool {
	sizes := make([]int, g.count)
	for _, site := range train.Site {
		if k := g.of[site]; k >= 0 {
			sizes[k]++
		}
	}
	return g.count >= 2 && train.Len()-slices.Max(sizes) >= 2
}

func (g groups) inside(k int, o *data.Observations) *data.Observations {
	return o.Filter(func(i int) bool { return int(g.of[o.Site[i]]) == k })
}

func (g groups) outside(k int, o *data.Observations) *data.Observations {
	return o.Filter(func(i int) bool { return int(g.of[o.Site[i]]) != k })
}
