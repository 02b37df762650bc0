package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

const vecchiaMetric = "loglik_vecchia"

func init() {
	register(Protocol{Name: vecchiaMetric, Metrics: []string{vecchiaMetric}, Reads: []string{"eval.neighbours"}, Score: scoreVecchia})
}

// vecchia ranks observations, and conditions each on the nearest of those ranked before it.
type vecchia struct {
	obs        *data.Observations
	neighbours int
	order      []int         // the observation at each rank
	ranked     data.Points   // their places
	tree       *nearest.Tree // of those
}

// newVecchia ranks by time step, and within a step from coarse to fine, in the model's present metric.
func newVecchia(ctx context.Context, m *models.Model, obs *data.Observations, neighbours int) (*vecchia, error) {
	lengths := reach(m, obs)
	sites := data.Observations{Sites: obs.Sites, Site: sitesOf(obs)}
	sites.Value = obs.Value[:len(sites.Site)] // only their number matters
	coarseToFine, err := nearest.New(sites.Points().Axes, lengths[:len(obs.Sites)]).Maximin(ctx)
	if err != nil {
		return nil, err
	}
	siteRank := make([]int32, obs.SiteCount())
	for rank, i := range coarseToFine {
		siteRank[sites.Site[i]] = int32(rank)
	}
	v := &vecchia{obs: obs, neighbours: neighbours, order: sortedBy(obs.Step, obs.Site, siteRank)}
	obs.Gather(&v.ranked, v.order)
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

// appendSet appends the observations that the one at a rank is conditioned on, and last that one.
func (v *vecchia) appendSet(index []int, rank int, search *nearest.Search, s *models.Scratch) []int {
	for _, near := range search.Before(placeOf(s.Floats(len(v.ranked.Axes)), v.ranked, rank), v.neighbours, rank) {
		index = append(index, v.order[near])
	}
	return append(index, v.order[rank])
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
			w.draw.Index = v.appendSet(w.draw.Index[:0], int(rank), search, &w.Scratch)
			v.obs.Gather(&w.points, w.draw.Index)
			k := w.Matrix(w.points.Len(), w.points.Len())
			gp.Covariance(k, m, w.points)
			terms, err := likelihood.Conditional(k, w.values(v.obs), &w.Scratch)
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
	if findings.Scores != nil && v.neighbours < v.obs.Len()-1 {
		findings.Notes = []string{fmt.Sprintf("%s is an approximation: each value is conditioned on at most %d near ones (eval.neighbours).", vecchiaMetric, v.neighbours)}
	}
	return findings, err
}
