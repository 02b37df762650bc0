package eval

import (
	"context"
	"fmt"

	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
)

// maxConditionals bounds the work in one evaluation of a Vecchia objective.
const maxConditionals = 10000

// vecchiaLoss is minus Vecchia's log density by point, in the form of Objective.loss. The neighbours are those
// of the model's present metric, and stay fixed so that the loss is smooth.
//
// Past maxConditionals, the ranks are cut into so many stretches, and the middle of each stands for all of it.
// The early stretches are the shortest, since the few coarse points hold what is known of the long range.
func (o Objective) vecchiaLoss(ctx context.Context) (l loss, count int, notes []string, err error) {
	m, train, n := o.Model, o.Train, o.Train.Len()
	v, err := newVecchia(ctx, m, train, o.Settings.Neighbours)
	if err != nil {
		return nil, 0, nil, err
	}
	count = min(n, maxConditionals)
	edge := func(i int) int { return i + int(int64(n-count)*int64(i*i)/int64(count*count)) }
	sets := make([][]int, count)
	err = forWorkspaces(ctx, count, func(i int, w *workspace) {
		w.Reset()
		sets[i] = v.set((edge(i)+edge(i+1))/2, v.tree.Search(), &w.Scratch)
	})
	note := fmt.Sprintf("The %d training rows are too many for the exact likelihood, so the fit maximised Vecchia's approximation with %d neighbours (eval.neighbours)", n, v.neighbours)
	if count < n {
		note += fmt.Sprintf(", estimated from the conditional densities of %d rows", count)
	}
	return func(grad []float64, number int, w *workspace) (float64, error) {
		i := number % count
		k, y := v.gather(sets[i], w)
		pullback := m.CovariancePullback(k, w.points, &w.Scratch)
		terms, err := likelihood.ConditionalGradient(k, y, &w.Scratch)
		if err != nil {
			return 0, err
		}
		rise, weight := w.Zeros(len(grad)), -float64(edge(i+1)-edge(i))*float64(count)/float64(n)
		pullback(rise, k)
		vec.Axpy(grad, weight, rise)
		return float64(weight * terms.LogDensity()), nil
	}, count, []string{note + "."}, err
}
