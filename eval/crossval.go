package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models/fit"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

const (
	cvProtocol, cvPrefix = "cv", "cv_"

	// cvReach is how many steps before and after a left-out value the other stations are seen.
	cvReach = 1
)

func init() {
	register(Protocol{
		Name:    cvProtocol,
		Metrics: ruleNames(cvPrefix),
		Extras:  referenceNames(cvPrefix, "climatology"),
		Reads:   []string{"eval.folds", "eval.neighbours"},
		Check: func(t Task) error {
			_, err := newFolds(t.Data, t.Settings)
			return err
		},
		Score: crossValidate,
	})
}

// folds parts the sites that have targets into groups, each predicted by a model fitted without it.
// Left-out stations are scored in the test period. Plain regression folds its training rows, so that
// a model chosen by these scores has still not seen the test rows.
type folds struct {
	set     *data.Set
	targets *data.Observations
	groups  [][]int32 // sites, in order
	of      []int32   // each site's group, or -1
}

func newFolds(set *data.Set, s Settings) (folds, error) {
	f := folds{set: set, targets: set.Test, of: ranksOf(nil, set.All.SiteCount())}
	if !set.All.Timed {
		f.targets = set.Train
	}
	sites := f.targets.ObservedSites()
	f.groups = make([][]int32, min(len(sites), s.Folds))
	for k, place := range rng.New(0, rng.Folds, 0).Perm(len(sites)) {
		if len(sites) == len(f.groups) {
			place = k
		}
		g := place % len(f.groups)
		f.groups[g], f.of[sites[k]] = append(f.groups[g], sites[k]), int32(g)
	}
	trained := make([]int, len(f.groups))
	for _, site := range set.Train.Site {
		if g := f.of[site]; g >= 0 {
			trained[g]++
		}
	}
	if len(sites) < 2 || set.Train.Len()-slices.Max(trained) < 2 {
		if set.All.Timed {
			return f, errors.New("the cv_ metrics leave stations out, so they need two or more in both the training and the test period; take them out of eval.metrics")
		}
		return f, errors.New("the cv_ metrics need at least two training rows outside each fold; raise eval.folds or take them out of eval.metrics")
	}
	return f, nil
}

// training returns the training observations outside a group.
func (f folds) training(g int) *data.Observations {
	train := f.set.Train
	return train.Filter(func(i int) bool { return f.of[train.Site[i]] != int32(g) })
}

// rows returns the numbers among the targets of a group's observations.
func (f folds) rows(g int) []int {
	var rows []int
	for i, site := range f.targets.Site {
		if f.of[site] == int32(g) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (f folds) exam() exam {
	reference := climatology(f.set.Train, f.targets)
	if !f.targets.Timed {
		for g := range f.groups {
			level := momentsOf(f.training(g).Value)
			for _, i := range f.rows(g) {
				reference.Mean[i], reference.SD[i] = level.mean, level.sd()
			}
		}
	}
	return exam{
		protocol: cvProtocol, prefix: cvPrefix, targets: f.targets, window: 2*cvReach + 1, stations: f.set.Names,
		references: map[string]Prediction{"climatology": reference},
	}
}

func cvExam(set *data.Set, s Settings) (exam, error) {
	f, err := newFolds(set, s)
	if err != nil {
		return exam{}, err
	}
	return f.exam(), nil
}

func crossValidate(ctx context.Context, t Task) (result.Findings, error) {
	if !t.Model.Traits.NewSites {
		return blankFindings(ruleNames(cvPrefix), gp.ErrNewSite.Error()), nil
	}
	f, err := newFolds(t.Data, t.Settings)
	if err != nil {
		return result.Findings{}, err
	}
	p, err := f.predict(ctx, t)
	switch {
	case errors.Is(err, fit.ErrDiverged):
		return blankFindings(ruleNames(cvPrefix), "the model diverged when it was fitted without some of the data"), nil
	case err != nil:
		return result.Findings{}, fmt.Errorf("cross-validation: %w", err)
	}
	return f.exam().mark(p), nil
}

// predict predicts every group from the others.
func (f folds) predict(ctx context.Context, t Task) (_ Prediction, err error) {
	predict, inputs := f.predictFold, min(f.targets.Len(), densePoints)
	if f.targets.Timed {
		predict, inputs = f.predictStations, min((2*cvReach+1)*len(f.of), maxSlots)
	}
	p, notes := newPrediction(f.targets.Len(), t.Model.Traits.Definite), make([][]string, len(f.groups))
	// Groups go in waves whose matrices fit in memory together, however many cores there are.
	const entries = 1 << 25
	wave := max(1, entries/(inputs*inputs))
	for first := 0; first < len(f.groups) && err == nil; first += wave {
		err = parallel.For(ctx, min(wave, len(f.groups)-first), func() func(int) error {
			return func(k int) (err error) {
				notes[first+k], err = predict(ctx, t, first+k, p)
				return err
			}
		})
	}
	p.Notes = append(f.notes(), slices.Compact(slices.Sorted(slices.Values(slices.Concat(notes...))))...)
	return p, err
}

func (f folds) notes() []string {
	if !f.targets.Timed {
		return nil
	}
	notes := []string{"A left-out station keeps its own training mean and sd, so the cv_ scores test only the kernel."}
	if len(f.groups[0]) > 1 {
		notes = append(notes, fmt.Sprintf("Stations are left out in %d random groups (eval.folds), not one at a time.", len(f.groups)))
	}
	return notes
}

// predictStations fills in the predictions at one group of stations.
func (f folds) predictStations(ctx context.Context, t Task, g int, p Prediction) ([]string, error) {
	m, err := t.Refit(ctx, f.training(g))
	if err != nil {
		return nil, err
	}
	others := slices.Sorted(slices.Values(slices.Concat(slices.Concat(f.groups[:g]...), slices.Concat(f.groups[g+1:]...))))
	w := window{what: "predictions at left-out stations", first: -cvReach, last: cvReach, inputs: others, outputs: f.groups[g]}
	return newSweep(m, f.targets, f.targets, w).predict(ctx, p, t.Settings.Neighbours)
}

// predictFold fills in the predictions of one fold. The prepared values were scaled with
// the fold among them, so the other rows are scaled again without it.
func (f folds) predictFold(ctx context.Context, t Task, g int, p Prediction) ([]string, error) {
	train, centre, unit := f.training(g), 0.0, 1.0
	if scaling, level := f.set.Preparation.Scaling, momentsOf(train.Value); scaling == "zscore" && level.squares > 0 {
		centre, unit = level.mean, level.sd()
	} else if scaling != "none" {
		centre = level.mean
	}
	vec.AffineTo(train.Value, 1/unit, train.Value, -centre/unit)
	m, err := t.Refit(ctx, train)
	if err != nil {
		return nil, err
	}
	var at data.Points
	rows := f.rows(g)
	f.targets.Gather(&at, rows)
	fold, err := predictRows(ctx, m, train, at, t.Settings)
	if err != nil {
		return nil, err
	}
	for k, i := range rows {
		if p.Mean[i] = math.FMA(unit, fold.Mean[k], centre); p.SD != nil {
			p.SD[i] = unit * fold.SD[k]
		}
	}
	return fold.Notes, nil
}
