package likelihood

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// replicated is the solver for rows that share their inputs. It loses nothing: the mean of c replicates, with
// a c-th of the nugget, holds all that they say of the process, and their departures from it are independent noise.
type replicated struct {
	means  Solver // of the distinct inputs
	model  *models.Model
	group  []int     // by row, its distinct input
	counts []float64 // by distinct input
	trend  *linalg.Regression
}

// newReplicated solves the means with what solverOf returns. It returns nil if there are no replicates, or no noise.
func newReplicated(m *models.Model, obs *data.Observations, solverOf func(*models.Model, *data.Observations) Solver) *replicated {
	if obs.Timed || m.Noise() <= 0 {
		return nil
	}
	firsts := firstWithSameInputs(obs)
	r := &replicated{model: m, group: make([]int, obs.Len())}
	var distinct []int
	bySite := make([]float64, obs.SiteCount())
	for i, first := range firsts {
		r.group[i] = r.group[first]
		if first == i {
			r.group[i], distinct, r.counts = len(distinct), append(distinct, i), append(r.counts, 0)
		}
		r.counts[r.group[i]]++
		bySite[obs.Site[first]]++
	}
	if len(distinct) == obs.Len() {
		return nil
	}
	r.means = solverOf(m.OfMeans(bySite), obs.Select(distinct))
	return r
}

// firstWithSameInputs returns, for each row, the first that has its inputs.
func firstWithSameInputs(obs *data.Observations) []int {
	compare := func(i, j int) int {
		for _, axis := range obs.Sites {
			if order := cmp.Compare(axis[obs.Site[i]], axis[obs.Site[j]]); order != 0 {
				return order
			}
		}
		return 0
	}
	order, firsts := upTo(obs.Len()), upTo(obs.Len())
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	for k := 1; k < len(order); k++ {
		if compare(order[k-1], order[k]) == 0 {
			firsts[order[k]] = firsts[order[k-1]]
		}
	}
	return firsts
}

// split returns each column's means by distinct input, and its departures from them by row.
func (r *replicated) split(columns ...[]float64) (means, departures [][]float64) {
	for _, column := range columns {
		mean := make([]float64, len(r.counts))
		for i, g := range r.group {
			mean[g] += column[i]
		}
		vec.DivTo(mean, mean, r.counts)
		departure := data.Pick(nil, mean, r.group)
		vec.SubTo(departure, column, departure)
		means, departures = append(means, mean), append(departures, departure)
	}
	return means, departures
}

// withDepartures adds to the terms of the means those of the departures, which have a sum of squares.
func (r *replicated) withDepartures(t Terms, squares float64) Terms {
	t.N = len(r.group)
	t.LogDet += float64(float64(t.N-len(r.counts)) * vec.Log(r.model.Noise()))
	for _, count := range r.counts {
		t.LogDet += vec.Log(count)
	}
	t.Quad += squares / r.model.Noise()
	return t
}

func (r *replicated) LogDensity(ctx context.Context, y []float64) (Density, error) {
	means, departures := r.split(y)
	density, err := r.means.LogDensity(ctx, means[0])
	density.Terms = r.withDepartures(density.Terms, vec.Dot(departures[0], departures[0]))
	return density, err
}

// Gradient fits the basis once, at the first call, as Vecchia's approximation does.
func (r *replicated) Gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error) {
	if len(basis) > 0 {
		if r.trend == nil {
			trend, err := Regress(ctx, r, y, basis)
			if err != nil {
				return Terms{}, err
			}
			r.trend = &trend
		}
		y = slices.Clone(y)
		r.trend.Subtract(y, basis)
	}
	means, departures := r.split(y)
	terms, err := r.means.Gradient(ctx, grad, means[0], nil)
	squares := vec.Dot(departures[0], departures[0])
	*r.model.Split(grad).Nugget += (squares/r.model.Noise() - float64(len(y)-len(r.counts))) / (2 * r.model.Nugget())
	return r.withDepartures(terms, squares), err
}

func (r *replicated) Solve(ctx context.Context, columns [][]float64) (*mat.Dense, error) {
	means, departures := r.split(columns...)
	gram, err := r.means.Solve(ctx, means)
	if err != nil {
		return nil, err
	}
	within := linalg.Gram(departures)
	within.Scale(1/r.model.Noise(), within)
	gram.Add(gram, within)
	return gram, nil
}

func (r *replicated) Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error) {
	means, _ := r.split(columns...)
	return r.means.Predict(ctx, at, means)
}

func (r *replicated) Joint(ctx context.Context, at data.Points, columns [][]float64) (Kriged, *mat.Dense, error) {
	means, _ := r.split(columns...)
	return r.means.Joint(ctx, at, means)
}
