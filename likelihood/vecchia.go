package likelihood

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/once"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// vecchia ranks observations, and approximates their density by conditioning each on the nearest of those ranked before it.
type vecchia struct {
	model  *models.Model
	obs    *data.Observations
	count  int // of neighbours
	metric metric

	conditionals int // the most that Gradient sums

	ranking once.Value[ranking]
	sample  once.Value[[]conditional]
	trend   *linalg.Regression // that Gradient subtracts
}

// ranking orders observations by time step, and within a step from coarse to fine.
type ranking struct {
	order  []int       // the observation at each rank
	points data.Points // by rank, which keeps neighbours near in memory
	placed [][]float64 // the points in the metric's space
	tree   *nearest.Tree
}

// conditional is one factor of the density.
type conditional struct {
	ranks  []int32 // those that it is conditioned on, and last its own
	weight float64 // the number of factors that it stands for
}

// stretches is the number of partial sums over conditionals.
const stretches = 256

func newVecchia(m *models.Model, obs *data.Observations, p Policy) *vecchia {
	metricOf := newMetric
	if p.version1 {
		metricOf = alongAxes
	}
	return &vecchia{model: m, obs: obs, count: p.count(), metric: metricOf(m, obs), conditionals: p.mostConditionals()}
}

func (v *vecchia) ranked(ctx context.Context) (ranking, error) {
	return v.ranking.Get(func() (ranking, error) { return v.rank(ctx) })
}

func (v *vecchia) rank(ctx context.Context) (ranking, error) {
	if !v.model.Traits.Definite {
		return ranking{}, ErrNoCovariance
	}
	sites := v.obs.ObservedSites()
	tree := v.metric.tree(v.obs.Grid(sites, 0, 1))
	coarseToFine, err := tree.Maximin(ctx)
	if err != nil {
		return ranking{}, err
	}
	r := ranking{order: sortedBy(v.obs.Step, v.obs.Site, v.obs.SiteIndex(data.Pick(nil, sites, coarseToFine)))}
	v.obs.Gather(&r.points, r.order)
	r.placed = v.metric.place(r.points)
	if v.obs.Timed || len(sites) < v.obs.Len() {
		r.tree = nearest.New(r.placed, v.metric.lengths)
		return r, nil
	}
	tree.Renumber(coarseToFine) // the sites are the observations
	r.tree = tree
	return r, nil
}

// sortedBy lists observations, which are in order of step, in order of step and then the rank of their site.
func sortedBy(step, site, siteRank []int32) []int {
	keys := make([]int64, len(site))
	for i, s := range site {
		keys[i] = int64(siteRank[s])<<32 | int64(i)
	}
	for from, to := 0, 0; from < len(keys); from = to {
		for to < len(keys) && step[to] == step[from] {
			to++
		}
		slices.Sort(keys[from:to])
	}
	order := make([]int, len(keys))
	for rank, key := range keys {
		order[rank] = int(int32(key))
	}
	return order
}

// ranksOf returns those of one rank's factor. They are valid until the workspace's next search.
func (r ranking) ranksOf(rank, count int, w *Workspace) []int {
	place := coordinates(w.Floats(len(r.placed)), r.placed, rank)
	return append(w.searchOf(r.tree).Before(place, count, rank), rank)
}

// drawSample returns at most so many factors. The ranks are cut into that many stretches, and the middle of each stands
// for all of it. The early stretches are the shortest, since the few coarse points hold what is known of the long range.
func (v *vecchia) drawSample(ctx context.Context, most int) ([]conditional, error) {
	r, err := v.ranked(ctx)
	if err != nil {
		return nil, err
	}
	n := v.obs.Len()
	sample := make([]conditional, min(n, most))
	edge := func(i int) int {
		share := float64(i) / float64(len(sample))
		return i + int(float64(n-len(sample))*share*share)
	}
	return sample, ForEach(ctx, stretches, func(k int, w *Workspace) error {
		for i := k * len(sample) / stretches; i < (k+1)*len(sample)/stretches && ctx.Err() == nil; i++ {
			w.Reset()
			rank := (edge(i) + edge(i+1)) / 2
			if len(sample) == n {
				rank = int(r.tree.Layout()[i]) // which keeps the points of successive factors in the cache
			}
			ranks := r.ranksOf(rank, v.count, w)
			sample[i] = conditional{converted(make([]int32, 0, len(ranks)), ranks), float64(edge(i+1) - edge(i))}
		}
		return nil
	})
}

// converted appends indices to a list of another type.
func converted[To, From int | int32](dst []To, indices []From) []To {
	for _, i := range indices {
		dst = append(dst, To(i))
	}
	return dst
}

// sum adds up a vector for each factor: of the sample, or if that is nil of all. add finds the factor's points in the
// workspace, and is given memory for their matrix, and the columns' values at them.
func (v *vecchia) sum(ctx context.Context, size int, sample []conditional, columns [][]float64,
	add func(sum []float64, weight float64, k *mat.Dense, values [][]float64, w *Workspace) error,
) ([]float64, error) {
	r, err := v.ranked(ctx)
	if err != nil {
		return nil, err
	}
	const counted = 256 // factors at a time. A fit counts its own gradients, which are of a sample
	// In the tree's order, the points of successive factors stay in the cache.
	layout, count := r.tree.Layout(), v.obs.Len()
	if sample != nil {
		count = len(sample)
	}
	ranked := make([][]float64, len(columns))
	for c, column := range columns {
		ranked[c] = data.Pick(nil, column, r.order)
	}
	return NewSum(ctx, size, count, stretches).Of(ctx, func(sum []float64, i int, w *Workspace) error {
		var ranks []int
		weight := 1.0
		if sample != nil {
			w.ranks = converted(w.ranks[:0], sample[i].ranks)
			ranks, weight = w.ranks, sample[i].weight
		} else {
			ranks = r.ranksOf(int(layout[i]), v.count, w)
			if i%counted == 0 {
				countKriging(ctx, v.model, v.count, 1, counted)
			}
		}
		n := len(ranks)
		r.points.Gather(&w.points, ranks)
		w.values = w.values[:0]
		for _, column := range ranked {
			w.values = append(w.values, data.Pick(w.Floats(n), column, ranks))
		}
		return add(sum, weight, w.Matrix(n, n), w.values, w)
	})
}

func (v *vecchia) LogDensity(ctx context.Context, y []float64) (Density, error) {
	total, err := v.sum(ctx, 2, nil, [][]float64{y}, func(sum []float64, _ float64, k *mat.Dense, values [][]float64, w *Workspace) error {
		v.model.Covariance(k, w.points)
		terms, err := conditionalDensity(k, values[0], &w.Scratch)
		sum[0], sum[1] = sum[0]+terms.LogDet, sum[1]+terms.Quad
		return err
	})
	if err != nil {
		return Density{}, err
	}
	return v.density(total[0], total[1], v.count), nil
}

// density returns that of all the observations, each given so many neighbours.
func (v *vecchia) density(logDet, quad float64, neighbours int) Density {
	d := Density{N: v.obs.Len(), LogDet: logDet, Quad: quad}
	if neighbours < d.N-1 {
		d.Neighbours = neighbours
	}
	return d
}

func (v *vecchia) Solve(ctx context.Context, columns [][]float64) (*mat.Dense, error) {
	return v.solve(ctx, nil, columns)
}

// solve sums the products of the columns' standardised prediction errors.
func (v *vecchia) solve(ctx context.Context, sample []conditional, columns [][]float64) (*mat.Dense, error) {
	n := len(columns)
	total, err := v.sum(ctx, n*n, sample, columns, func(sum []float64, weight float64, k *mat.Dense, values [][]float64, w *Workspace) error {
		v.model.Covariance(k, w.points)
		factor, err := linalg.NewCholesky(k, &w.Scratch)
		if err != nil {
			return err
		}
		whitener, errs := lastColumnOfInverse(factor, &w.Scratch), w.Floats(n)
		for c, column := range values {
			errs[c] = vec.Dot(whitener, column)
		}
		for c, e := range errs {
			vec.Axpy(sum[c*n:][:n], weight*e, errs)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return mat.NewDense(n, n, total), nil
}

// Gradient works on the sample of factors. Like the neighbours, the fit to the basis is made once, at the first call.
func (v *vecchia) Gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error) {
	sample, y, err := v.sampleAndResiduals(ctx, y, basis)
	if err != nil {
		return Terms{}, err
	}
	size := len(grad)
	total, err := v.sum(ctx, size+2, sample, [][]float64{y}, func(sum []float64, weight float64, k *mat.Dense, values [][]float64, w *Workspace) error {
		pullback := v.model.CovariancePullback(k, w.points, &w.Scratch)
		terms, err := conditionalGradient(k, values[0], &w.Scratch)
		if err != nil {
			return err
		}
		own := w.Zeros(size + 2)
		pullback(own[:size], k)
		own[size], own[size+1] = terms.LogDet, terms.Quad
		vec.Axpy(sum, weight, own)
		return nil
	})
	if err != nil {
		return Terms{}, err
	}
	vec.AddTo(grad, grad, total[:size])
	return Terms{N: len(y), LogDet: total[size], Quad: total[size+1]}, nil
}

// sampleAndResiduals returns the sample of factors, and y less its fit to the basis.
func (v *vecchia) sampleAndResiduals(ctx context.Context, y []float64, basis [][]float64) ([]conditional, []float64, error) {
	sample, err := v.sample.Get(func() ([]conditional, error) { return v.drawSample(ctx, v.conditionals) })
	if err == nil && len(basis) > 0 {
		y, err = v.detrended(ctx, sample, y, basis)
	}
	return sample, y, err
}

func (v *vecchia) detrended(ctx context.Context, sample []conditional, y []float64, basis [][]float64) ([]float64, error) {
	if v.trend == nil {
		if len(sample) > maxConditionals { // which are enough, since the likelihood hardly couples the mean to the covariance
			var err error
			if sample, err = v.drawSample(ctx, maxConditionals); err != nil {
				return nil, err
			}
		}
		gram, err := v.solve(ctx, sample, append(slices.Clip(basis), y))
		if err != nil {
			return nil, err
		}
		trend, err := linalg.NewRegression(gram)
		if err != nil {
			return nil, err
		}
		v.trend = &trend
	}
	residuals := slices.Clone(y)
	v.trend.Subtract(residuals, basis)
	return residuals, nil
}
