package eval

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// MaxDense is the most points whose whole covariance matrix is factorised.
const MaxDense = 5000

// Objective is a model's mean loss over training subsamples.
type Objective struct {
	Model      *models.Model
	Kind       string // mse, or loglik for minus the log density by point
	Train      *data.Observations
	Sampling   data.Sampling
	Settings   Settings // only those that Reads lists
	Points     int      // in a subsample for loglik
	Batches    int      // subsamples in one evaluation
	Stochastic bool     // each evaluation draws afresh
	Seed       int64
}

// loss returns that of a numbered subsample, and adds its gradient by Model.Values to grad.
// The workspace is reset, and its stream is that subsample's own.
type loss func(grad []float64, number int, w *workspace) (float64, error)

// allRows reports whether the objective is the likelihood of all rows of a plain regression.
func (o Objective) allRows() bool { return o.Kind == "loglik" && !o.Train.Timed && !o.Stochastic }

// ByNeighbours reports whether the rows are too many for their exact likelihood. Func then
// conditions each on its neighbours, as the model's values at that moment measure them.
func (o Objective) ByNeighbours() bool {
	return o.allRows() && o.Train.Len() > MaxDense && o.Model.Traits.Definite
}

// Guide returns a cheap likeness of an objective that factorises a large matrix, or nil: that of a random quarter
// of the rows. Only a kernel with a metric has one, since thinner data can lead others to another minimum.
func (o Objective) Guide(ctx context.Context) (fit.Objective, error) {
	const fewestRows, thinning = 1000, 4
	if _, hasMetric := o.Model.Kernel.(models.Metric); !hasMetric || !o.allRows() || o.ByNeighbours() || !o.Model.Traits.Definite || o.Train.Len() < fewestRows {
		return nil, nil
	}
	rank := rng.New(sharedSeed, rng.Training, 0).Perm(o.Train.Len())
	o.Train = o.Train.Filter(func(i int) bool { return rank[i]%thinning == 0 })
	guide, _, err := o.Func(ctx)
	return guide, err
}

// IsNoise reports whether a loss for loglik is hardly below that of independent values with the data's variance.
func (o Objective) IsNoise(loss float64) bool {
	const margin = 0.05
	variance := vec.Dot(o.Train.Value, o.Train.Value) / float64(o.Train.Len())
	return loss > (vec.Log(2*math.Pi*variance)+1)/2-margin
}

// Reads lists the dotted keys of the settings that the objective depends on.
func (o Objective) Reads() []string {
	if o.Kind == "mse" {
		return splitKeys
	}
	keys := slices.Clone(samplingKeys)
	if !o.Model.Traits.Definite {
		keys = append(keys, "eval.eigen_floor")
	}
	if o.ByNeighbours() {
		keys = append(keys, "eval.neighbours")
	}
	return keys
}

// Check refuses sampling settings that the training period cannot meet.
func (o Objective) Check() error {
	if o.allRows() {
		return nil
	}
	_, err := data.NewSampler(o.Train, o.Sampling)
	return err
}

// loss returns the loss of a subsample, how many make one evaluation, and what a reader must know.
func (o Objective) loss(ctx context.Context) (l loss, count int, notes []string, err error) {
	m, train, floor := o.Model, o.Train, o.Settings.EigenFloor
	if o.ByNeighbours() {
		return o.vecchiaLoss(ctx)
	}
	if o.allRows() && train.Len() <= MaxDense {
		return func(grad []float64, _ int, w *workspace) (float64, error) {
			w.draw.Index = w.draw.Index[:0]
			for i := range train.Len() {
				w.draw.Index = append(w.draw.Index, i)
			}
			return densityLoss(grad, m, train, floor, w)
		}, 1, nil, nil
	}
	sampler, err := data.NewSampler(train, o.Sampling)
	return func(grad []float64, _ int, w *workspace) (float64, error) {
		if o.Kind == "mse" {
			sampler.Split(&w.draw, &w.stream)
			return errorLoss(grad, m, train, w)
		}
		sampler.Subset(&w.draw, o.Points, &w.stream)
		return densityLoss(grad, m, train, floor, w)
	}, o.Batches, nil, err
}

// maxShares is the most parts that an evaluation is cut into, to be summed in order.
const maxShares = 32

// Func returns the objective as a function of the model's free parameters, which it sets,
// and the sentences that a reader of the fit must see.
func (o Objective) Func(ctx context.Context) (fit.Objective, []string, error) {
	l, count, notes, err := o.loss(ctx)
	if err != nil {
		return nil, nil, err
	}
	m, size := o.Model, len(o.Model.Values)
	shares := make([][]float64, min(count, maxShares)) // a gradient, and then a loss
	for i := range shares {
		shares[i] = make([]float64, size+1)
	}
	failures := make([]error, len(shares))
	addUp := func(share, batch int, w *workspace) {
		sum := shares[share]
		clear(sum)
		failures[share] = nil
		for i := share * count / len(shares); i < (share+1)*count/len(shares) && failures[share] == nil; i++ {
			w.Reset()
			w.stream.Reset(o.Seed, rng.Training, batch*count+i)
			var value float64
			value, failures[share] = l(sum[:size], batch*count+i, w)
			sum[size] += value
		}
	}
	own := new(workspace)
	own.Share(ctx)
	return func(grad, x []float64, batch int) (float64, error) {
		m.SetFree(x)
		if count == 1 {
			addUp(0, batch, own)
		} else if err := forWorkspaces(ctx, len(shares), func(share int, w *workspace) { addUp(share, batch, w) }); err != nil {
			return 0, err
		}
		total := shares[0]
		for share, sum := range shares {
			if failures[share] != nil {
				return 0, failures[share]
			}
			if share > 0 {
				vec.AddTo(total, total, sum)
			}
		}
		vec.ScaleTo(total, 1/float64(count), total)
		if prior, ok := m.Kernel.(models.Penalised); ok {
			total[size] += prior.Penalty(total[:size-1], m.Theta())
		}
		m.FreeGradient(grad, total[:size])
		return total[size], nil
	}, notes, nil
}

// fixedSubsamples is how many training subsamples judge a restart, or set the scale.
const fixedSubsamples = 500

// Judge returns the model's loss on training subsamples that are the same for all its restarts,
// or +Inf when it has none.
func (o Objective) Judge(ctx context.Context) float64 {
	if o.Model = o.Model.Clone(); o.Stochastic {
		o.Batches = fixedSubsamples
	}
	f, _, err := o.Func(ctx)
	if err != nil {
		return math.Inf(1)
	}
	x := o.Model.Free()
	value, err := f(make([]float64, len(x)), x, 0)
	if err != nil || !vec.Finite(value) {
		return math.Inf(1)
	}
	return value
}

// Rescale sets the model's Scale to the factor that maximises the likelihood of training
// subsamples, mean(y' K^-1 y / n). It leaves alone a model that is a covariance on under half of them.
func (o Objective) Rescale(ctx context.Context) (found bool, err error) {
	sampler, err := data.NewSampler(o.Train, o.Sampling)
	if err != nil {
		return false, err
	}
	d := newDensities(o.Model, o.Train, sampler, o.Points, fixedSubsamples, 0)
	scores, err := subsampling{
		sampler: sampler, timed: o.Train.Timed, count: fixedSubsamples, seed: sharedSeed, purpose: rng.Rescale, outputs: 1,
		score: func(outputs []float64, w *workspace) error {
			terms, err := d.next(w)
			outputs[0] = terms.Quad / float64(terms.N)
			return err
		},
	}.run(ctx)
	if errors.Is(err, errNoneScored) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	factor, scored := meanOf(scores[0].Batches)
	if found = 2*scored >= fixedSubsamples && factor > 0; found {
		o.Model.Scale *= factor
	}
	return found, nil
}
