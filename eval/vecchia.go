package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

const vecchiaMetric = "loglik_vecchia"

func init() {
	register(Protocol{Name: vecchiaMetric, Metrics: []string{vecchiaMetric}, Reads: []string{"eval.neighbours"}, Score: scoreVecchia})
}

// vecchia ranks observations, and conditions each on the nearest of those ranked before it.
type vecchia struct {
	neighbours int
	ranked     data.Points // copied by rank, which keeps neighbours near in memory
	values     []float64
	tree       *nearest.Tree
}

// newVecchia ranks by time step, and within a step from coarse to fine, in the model's present metric.
func newVecchia(ctx context.Context, m *models.Model, obs *data.Observations, neighbours int) (*vecchia, error) {
	lengths := reach(m, obs)
	sites := data.Observations{Sites: obs.Sites, Site: obs.ObservedSites()}
	sites.Value = obs.Value[:len(sites.Site)] // only their number matters
	coarseToFine, err := nearest.New(sites.Points().Axes, lengths[:len(obs.Sites)]).Maximin(ctx)
	if err != nil {
		return nil, err
	}
	siteRank := make([]int32, obs.SiteCount())
	for rank, i := range coarseToFine {
		siteRank[sites.Site[i]] = int32(rank)
	}
	order := sortedBy(obs.Step, obs.Site, siteRank)
	v := &vecchia{neighbours: neighbours, values: obs.Values(make([]float64, len(order)), order)}
	obs.Gather(&v.ranked, order)
	v.tree = nearest.New(v.ranked.Axes, lengths)
	return v, nil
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

// set returns the ranks that one is conditioned on, and last that one. They are valid until the next search.
func (v *vecchia) set(rank int, search *nearest.Search, s *models.Scratch) []int {
	return append(search.Before(placeOf(s.Floats(len(v.ranked.Axes)), v.ranked, rank), v.neighbours, rank), rank)
}

// gather sets the workspace's points to those of a set, and returns memory for their matrix, and their values.
func (v *vecchia) gather(set []int, w *workspace) (*mat.Dense, []float64) {
	points := &w.points
	if len(points.Axes) != len(v.ranked.Axes) {
		points.Axes = make([][]float64, len(v.ranked.Axes))
	}
	for a, axis := range v.ranked.Axes {
		points.Axes[a] = pick(points.Axes[a], axis, set)
	}
	points.Site, points.Timed = pick(points.Site, v.ranked.Site, set), v.ranked.Timed
	return w.Matrix(len(set), len(set)), pick(w.Floats(len(set)), v.values, set)
}

// pick returns the listed entries of all, reusing dst.
func pick[T any](dst, all []T, index []int) []T {
	dst = slices.Grow(dst[:0], len(index))[:len(index)]
	for k, i := range index {
		dst[k] = all[i]
	}
	return dst
}

// vecchiaChunk is the number of points that a goroutine takes at a time, and sums.
const vecchiaChunk = 256

// density multiplies the conditional densities. It visits them in the tree's order, in which their points stay in the cache.
func (v *vecchia) density(ctx context.Context, m *models.Model) (total likelihood.Terms, err error) {
	chunks := slices.Collect(slices.Chunk(v.tree.Layout(), vecchiaChunk))
	sums, failures := make([]likelihood.Terms, len(chunks)), make([]error, len(chunks))
	err = forWorkspaces(ctx, len(chunks), func(chunk int, w *workspace) {
		search := v.tree.Search()
		for _, rank := range chunks[chunk] {
			w.Reset()
			k, y := v.gather(v.set(int(rank), search, &w.Scratch), w)
			m.Covariance(k, w.points)
			terms, err := likelihood.Conditional(k, y, &w.Scratch)
			if failures[chunk] = cmp.Or(err, ctx.Err()); failures[chunk] != nil {
				return
			}
			sums[chunk] = sums[chunk].Add(terms)
		}
	})
	for _, sum := range sums {
		total = total.Add(sum)
	}
	return total, cmp.Or(err, cmp.Or(failures...))
}

func scoreVecchia(ctx context.Context, t Task) (result.Findings, error) {
	if !t.Model.Traits.Definite {
		return blankFindings([]string{vecchiaMetric}, "the kernel is not a covariance, so it has no conditional densities; "+
			exactMetric+" shifts its whole matrix to make one"), nil
	}
	v, err := newVecchia(ctx, t.Model, t.Data.Test, t.Settings.Neighbours)
	if err != nil {
		return result.Findings{}, err
	}
	terms, err := v.density(ctx, t.Model)
	findings, err := totalFindings(vecchiaMetric, terms, err)
	if findings.Scores != nil && v.neighbours < len(v.values)-1 {
		findings.Notes = []string{fmt.Sprintf("%s is an approximation: each value is conditioned on at most %d near ones (eval.neighbours).", vecchiaMetric, v.neighbours)}
	}
	return findings, err
}
