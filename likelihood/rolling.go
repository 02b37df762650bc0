package likelihood

import (
	"cmp"
	"context"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// rolling predicts each target from the observations in a window of steps about its own.
type rolling struct {
	model  *models.Model
	given  *data.Observations
	window data.Window
	policy Policy
}

// rollingPass moves the window along one list of targets. A slot is an input site at one of the window's steps;
// slots are numbered step by step.
type rollingPass struct {
	*rolling
	inputs     []int32 // the sites that have given observations
	inputIndex []int32 // by site

	targets data.Points
	starts  []int       // where the targets of each step start, and last their number
	places  data.Points // the targets' distinct places
	placeOf []int32     // by target

	stencil *stencil // nil where it does not pay
}

func (r *rolling) newPass(targets data.Points) *rollingPass {
	p := &rollingPass{rolling: r, inputs: r.given.ObservedSites(), targets: targets}
	p.inputIndex = r.given.SiteIndex(p.inputs)
	type place struct {
		site        int32
		east, north float64
	}
	seen, times := map[place]int32{}, targets.Times()
	var firstAt []int
	for i, time := range times {
		if i == 0 || time != times[i-1] {
			p.starts = append(p.starts, i)
		}
		here := place{targets.SiteOf(i), targets.Axes[0][i], targets.Axes[1][i]}
		k, known := seen[here]
		if !known {
			k = int32(len(firstAt))
			seen[here], firstAt = k, append(firstAt, i)
		}
		p.placeOf = append(p.placeOf, k)
	}
	p.starts = append(p.starts, len(times))
	targets.Gather(&p.places, firstAt)
	return p
}

func (r *rolling) Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error) {
	p := r.newPass(at)
	return p.predict(ctx, p.method(), columns)
}

func (r *rollingPass) predict(ctx context.Context, method rollingMethod, columns [][]float64) (Kriged, error) {
	kriged := newKriged(r.model, r.targets.Len(), len(columns))
	switch method {
	case byNeighbours:
		err := r.fromNeighbours(ctx, &kriged, columns)
		return kriged, err
	case byDowndating:
		// The full window may be singular where no observed one is. Then each step reports for itself.
		r.stencil, _ = newStencil(ctx, r.model, r.fullWindow(), r.placesAt(-r.window.First))
	case byFactorising:
	}
	return kriged, r.eachFrame(ctx, func() func(*frame) error { return r.exactly(kriged, columns) })
}

func (r *rollingPass) slots() int { return (r.window.Last - r.window.First + 1) * len(r.inputs) }

// frame is what the window holds at one step.
type frame struct {
	step     int
	from, to int     // the step's targets
	slots    []int32 // that are observed
	first    int     // the given observation in the first of them; the others follow it
}

// load sets f to the k-th step that has targets.
func (r *rollingPass) load(f *frame, k int) {
	f.from, f.to, f.slots = r.starts[k], r.starts[k+1], f.slots[:0]
	f.step = int(r.targets.Times()[f.from])
	start := f.step + r.window.First
	low, high := r.given.Span(start, f.step+r.window.Last+1)
	f.first = low
	for i := low; i < high; i++ {
		f.slots = append(f.slots, (r.given.Step[i]-int32(start))*int32(len(r.inputs))+r.inputIndex[r.given.Site[i]])
	}
}

// fullWindow returns the points of all the slots, for a window that starts at step 0.
func (r *rollingPass) fullWindow() data.Points {
	return r.given.Grid(r.inputs, 0, r.window.Last-r.window.First+1)
}

// placesAt returns the targets' places at one step.
func (r *rollingPass) placesAt(step int) data.Points {
	points := r.places
	points.Axes = append(slices.Clone(points.Axes[:len(points.Axes)-1]), make([]float64, points.Len()))
	vec.Fill(points.Times(), float64(step))
	return points
}

// factorCost and downdateCost count the arithmetic of a kriging from n slots, made afresh or from the stencil.
func (r *rollingPass) factorCost(n int) float64 {
	return krigingCost(n, r.places.Len())
}

func (r *rollingPass) downdateCost(n int) float64 {
	gaps := float64(r.slots() - n)
	return float64(gaps * gaps * (gaps/3 + float64(r.places.Len())))
}

// costs returns the arithmetic of the two exact methods, and the most inputs at any step.
func (r *rollingPass) costs() (factorising, downdating float64, most int) {
	const readCost = 8 // of each matrix entry that a step's values meet, which waits on memory
	var f frame
	var before []int32
	downdating, outputs := float64(3*r.factorCost(r.slots())), r.places.Len()
	for k := range len(r.starts) - 1 {
		r.load(&f, k)
		n := len(f.slots)
		most = max(most, n)
		factorising += float64(readCost * n * (n + outputs))
		downdating += float64(readCost * min(n*(n+outputs), r.slots()*(r.slots()-n+outputs)))
		if !r.model.Traits.Stationary || !slices.Equal(f.slots, before) {
			factorising += r.factorCost(n)
			downdating += min(r.factorCost(n), r.downdateCost(n))
			before = append(before[:0], f.slots...)
		}
	}
	return factorising, downdating, most
}

// eachFrame visits the steps that have targets, on all cores. Each goroutine gets stretches of steps, which often share their gaps.
func (r *rollingPass) eachFrame(ctx context.Context, newVisit func() func(*frame) error) error {
	const stretch = 32
	steps := len(r.starts) - 1
	return parallel.For(ctx, (steps+stretch-1)/stretch, func() func(int) error {
		var f frame
		visit := newVisit()
		return func(s int) error {
			for k := s * stretch; k < min((s+1)*stretch, steps); k++ {
				r.load(&f, k)
				if err := cmp.Or(ctx.Err(), visit(&f)); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// exactly returns a function that predicts a frame's targets from all its values.
// It keeps its kriging for as long as the gaps stay the same.
func (r *rollingPass) exactly(kriged Kriged, columns [][]float64) func(*frame) error {
	var (
		s       Scratch
		k       kriging
		madeFor []int32
	)
	means, values := make([]float64, r.places.Len()), make([]float64, r.slots())
	return func(f *frame) (err error) {
		if k.weigh == nil || !r.model.Traits.Stationary || !slices.Equal(f.slots, madeFor) {
			s.Reset()
			if k, err = r.krige(f, &s); err != nil {
				return err
			}
			madeFor = append(madeFor[:0], f.slots...)
		}
		places := r.placeOf[f.from:f.to]
		if k.variance != nil {
			data.Pick(kriged.Variance[f.from:f.to], k.variance, places)
		}
		for c, column := range columns {
			y := values[:len(f.slots)]
			copy(y, column[f.first:])
			if err := k.means(means, k.weigh(y)); err != nil {
				return err
			}
			data.Pick(kriged.Means[c][f.from:f.to], means, places)
		}
		return nil
	}
}

func (r *rollingPass) krige(f *frame, s *Scratch) (kriging, error) {
	if n := len(f.slots); r.stencil != nil && r.downdateCost(n) < r.factorCost(n) {
		return r.stencil.given(f.slots, s)
	}
	// A stationary kernel always sees the window start at step 0, so that a factorisation has the same bits at every step.
	start := f.step + r.window.First
	if r.model.Traits.Stationary {
		start = 0
	}
	sites, steps, width := make([]int32, len(f.slots)), make([]int32, len(f.slots)), int32(len(r.inputs))
	for k, slot := range f.slots {
		sites[k], steps[k] = r.inputs[slot%width], int32(start)+slot/width
	}
	return newKriging(r.model, r.given.PointsAt(sites, steps), r.placesAt(start-r.window.First), s)
}

// fromNeighbours predicts each frame's targets from the nearest of its values.
func (r *rollingPass) fromNeighbours(ctx context.Context, kriged *Kriged, columns [][]float64) error {
	const reason = "The stations or their gaps are too many for exact predictions within a window"
	count, checked := r.policy.count(), r.policy.checks(r.model)
	whole, parts := newMetric(r.model, r.given), metricsOfParts(r.model, r.given)
	squares := make([]float64, r.targets.Len()) // of the errors, each frame's sum at its first target
	err := r.eachFrame(ctx, func() func(*frame) error {
		return func(f *frame) (err error) {
			seen, at := r.given.Period(f.step+r.window.First, f.step+r.window.Last+1), r.targets.Slice(f.from, f.to)
			values, own := make([][]float64, len(columns)), kriged.slice(f.from, f.to)
			for c, column := range columns {
				values[c] = column[f.first:][:seen.Len()]
			}
			if !checked {
				return own.fromNearest(ctx, r.model, seen, whole, whole.tree(seen.Points()), count, at, values)
			}
			s := newSettling(r.model, seen, newIndex(whole, parts, seen.Points()), at, values, own)
			err = s.run(ctx, count, float64(at.Len())/float64(r.targets.Len()))
			squares[f.from] = vec.Sum(s.squares)
			return err
		}
	})
	kriged.Notes = []string{r.policy.nearestNote(reason)}
	if checked {
		kriged.setError(reason, squares)
	}
	return err
}
