package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

// window says what is predicted from what: the output sites at one step, from the input sites at the steps
// first to last after it. A slot is an input site at one of those steps; slots are numbered step by step.
type window struct {
	what            string // the predictions, in the plural
	first, last     int
	inputs, outputs []int32
}

func (w window) slots() int { return (w.last - w.first + 1) * len(w.inputs) }

// sweep moves a window along station data, and predicts the targets of each step.
type sweep struct {
	window
	model                 *models.Model
	given, targets        *data.Observations
	inputRank, outputRank []int32
	stencil               *gp.Stencil // nil where it does not pay
}

func newSweep(m *models.Model, given, targets *data.Observations, w window) *sweep {
	return &sweep{
		window: w, model: m, given: given, targets: targets,
		inputRank: ranksOf(w.inputs, given.SiteCount()), outputRank: ranksOf(w.outputs, given.SiteCount()),
	}
}

// frame is what the window holds at one step.
type frame struct {
	step    int
	slots   []int32 // that are observed
	given   []int   // their numbers among the sweep's given observations
	targets []int   // numbers among the sweep's targets
}

func (sw *sweep) look(f *frame, step int) {
	f.step, f.slots, f.given, f.targets = step, f.slots[:0], f.given[:0], f.targets[:0]
	for i, end := sw.targets.Span(step, step+1); i < end; i++ {
		if sw.outputRank[sw.targets.Site[i]] >= 0 {
			f.targets = append(f.targets, i)
		}
	}
	if len(f.targets) == 0 {
		return
	}
	for i, end := sw.given.Span(step+sw.first, step+sw.last+1); i < end; i++ {
		if rank := sw.inputRank[sw.given.Site[i]]; rank >= 0 {
			f.slots = append(f.slots, (sw.given.Step[i]-int32(step+sw.first))*int32(len(sw.inputs))+rank)
			f.given = append(f.given, i)
		}
	}
}

// origin is the time that a kernel is told a step has. A stationary kernel is always told the same,
// so that a factorisation has the same bits whichever step it was made for.
func (sw *sweep) origin(step int) int {
	if sw.model.Traits.Stationary {
		return -sw.first
	}
	return step
}

// slotPoints returns the places of slots for the window at a step.
func (sw *sweep) slotPoints(slots []int32, step int) data.Points {
	sites, steps, width := make([]int32, len(slots)), make([]int32, len(slots)), int32(len(sw.inputs))
	for k, slot := range slots {
		sites[k], steps[k] = sw.inputs[slot%width], int32(sw.origin(step)+sw.first)+slot/width
	}
	return sw.points(sites, steps)
}

func (sw *sweep) allSlotPoints() data.Points {
	all := make([]int32, sw.slots())
	for slot := range all {
		all[slot] = int32(slot)
	}
	return sw.slotPoints(all, sw.targets.From)
}

func (sw *sweep) outputPoints(step int) data.Points {
	return sw.points(sw.outputs, slices.Repeat([]int32{int32(sw.origin(step))}, len(sw.outputs)))
}

func (sw *sweep) points(sites, steps []int32) data.Points {
	o := data.Observations{Sites: sw.given.Sites, Timed: true, Site: sites, Step: steps, Value: make([]float64, len(sites))}
	return o.Points()
}

// maxSlots bounds the inputs of one exact prediction, whose matrices then take about 400 MB.
const maxSlots = 4096

// factorCost and downdateCost count the arithmetic of a kriging from n slots, made afresh or from the stencil.
func (sw *sweep) factorCost(n int) float64 {
	const entryCost = 100 // of evaluating the kernel once
	inputs, outputs := float64(n), float64(len(sw.outputs))
	return inputs * (inputs*(inputs/3+outputs) + entryCost*(inputs/2+outputs))
}

func (sw *sweep) downdateCost(n int) float64 {
	gaps := float64(sw.slots() - n)
	return gaps * gaps * (gaps/3 + float64(len(sw.outputs)))
}

// plan chooses the cheapest exact method, and reports whether it is affordable. Only the gaps and the
// kernel's traits enter, so the choice is the same on every machine.
func (sw *sweep) plan() (exact, stencil bool) {
	// About a second in all, or a few times what nearest neighbours take for each target.
	const allowed, allowedEach = 3e10, 1e6
	const readCost = 8 // of each matrix entry that a step's values meet, which waits on memory
	var f frame
	var before []int32
	afresh, downdated, budget, most := 0.0, 3*sw.factorCost(sw.slots()), allowed, 0
	for step := sw.targets.From; step < sw.targets.To; step++ {
		if sw.look(&f, step); len(f.targets) == 0 {
			continue
		}
		n := len(f.slots)
		budget, most = budget+float64(allowedEach*float64(len(f.targets))), max(most, n)
		afresh += float64(readCost * n * (n + len(sw.outputs)))
		downdated += float64(readCost * min(n*(n+len(sw.outputs)), sw.slots()*(sw.slots()-n+len(sw.outputs))))
		if !sw.model.Traits.Stationary || !slices.Equal(f.slots, before) {
			afresh += float64(sw.factorCost(n))
			downdated += float64(min(sw.factorCost(n), sw.downdateCost(n)))
			before = append(before[:0], f.slots...)
		}
	}
	traits := sw.model.Traits
	if traits.Stationary && traits.Definite && sw.slots() <= maxSlots && downdated < min(afresh, budget) {
		return true, true
	}
	return most <= maxSlots && afresh <= budget, false
}

// predict fills in the predictions of the targets at the output sites, and returns notes on the method.
func (sw *sweep) predict(ctx context.Context, p Prediction, neighbours int) ([]string, error) {
	exact, stencil := sw.plan()
	if !exact {
		tree := nearest.New(sw.allSlotPoints().Axes, reach(sw.model, sw.given))
		note := fmt.Sprintf("The stations or their gaps are too many for exact %s, so each uses its %d nearest observations (eval.neighbours).", sw.what, neighbours)
		return []string{note}, sw.eachFrame(ctx, func() func(*frame) error { return sw.nearly(p, tree.Search(), neighbours) })
	}
	if stencil {
		// The full window may be singular where no observed one is. Then each step reports for itself.
		sw.stencil, _ = gp.NewStencil(ctx, sw.model, sw.allSlotPoints(), sw.outputPoints(sw.targets.From))
	}
	return nil, sw.eachFrame(ctx, func() func(*frame) error { return sw.exactly(p) })
}

// eachFrame visits the steps that have targets, on all cores. Each goroutine gets runs of steps, which often share their gaps.
func (sw *sweep) eachFrame(ctx context.Context, newVisit func() func(*frame) error) error {
	const run = 32
	from, to := sw.targets.From, sw.targets.To
	return parallel.For(ctx, (to-from+run-1)/run, func() func(int) error {
		var f frame
		visit := newVisit()
		return func(r int) error {
			for step := from + r*run; step < min(from+(r+1)*run, to); step++ {
				if sw.look(&f, step); len(f.targets) == 0 {
					continue
				}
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
func (sw *sweep) exactly(p Prediction) func(*frame) error {
	var (
		s       models.Scratch
		kriging *gp.Kriging
		madeFor []int32
	)
	means, values := make([]float64, len(sw.outputs)), make([]float64, sw.slots())
	return func(f *frame) error {
		if kriging == nil || !sw.model.Traits.Stationary || !slices.Equal(f.slots, madeFor) {
			s.Reset()
			fresh, err := sw.krige(f, &s)
			if err != nil {
				return err
			}
			kriging, madeFor = &fresh, append(madeFor[:0], f.slots...)
		}
		err := kriging.Mean(means, sw.given.Values(values[:len(f.given)], f.given))
		for _, i := range f.targets {
			output := sw.outputRank[sw.targets.Site[i]]
			if p.Mean[i] = means[output]; p.SD != nil {
				p.SD[i] = math.Sqrt(kriging.Variance[output])
			}
		}
		return err
	}
}

func (sw *sweep) krige(f *frame, s *models.Scratch) (gp.Kriging, error) {
	if n := len(f.slots); sw.stencil != nil && sw.downdateCost(n) < sw.factorCost(n) {
		return sw.stencil.Given(f.slots, s)
	}
	return gp.NewKriging(sw.model, sw.slotPoints(f.slots, f.step), sw.outputPoints(f.step), gp.Observed, s)
}

// nearly returns a function that predicts each of a frame's targets from the nearest of its values. The search is among the slots.
func (sw *sweep) nearly(p Prediction, search *nearest.Search, neighbours int) func(*frame) error {
	var (
		point data.Points
		place []float64
		from  []int
	)
	l, outputs, held := local{model: sw.model, given: sw.given}, sw.outputPoints(sw.targets.From), make([]int, sw.slots())
	search.Keep = func(slot int) bool { return held[slot] >= 0 }
	return func(f *frame) error {
		for slot := range held {
			held[slot] = -1
		}
		for k, slot := range f.slots {
			held[slot] = f.given[k]
		}
		for k, i := range f.targets {
			place, from = placeOf(place, outputs, int(sw.outputRank[sw.targets.Site[i]])), from[:0]
			for _, slot := range search.Nearest(place, neighbours) {
				from = append(from, held[slot])
			}
			sw.targets.Gather(&point, f.targets[k:k+1])
			if err := l.predict(p, i, point, from); err != nil {
				return err
			}
		}
		return nil
	}
}
