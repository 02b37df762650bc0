package likelihood

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// scan finds the observations most correlated with a target by trying them all. It serves a kernel
// with no distance of its own, whose correlation may return far away as a periodic one does.
type scan struct {
	model    *models.Model
	observed data.Points
	sds      func() []float64
}

func newScan(m *models.Model, observed data.Points) *scan {
	return &scan{m, observed, sync.OnceValue(func() []float64 { return priorSDs(m, observed) })}
}

func priorSDs(m *models.Model, at data.Points) []float64 {
	const stretch = 1024
	var s Scratch
	sds := make([]float64, 0, at.Len())
	for from := 0; from < at.Len(); from += stretch {
		s.Reset()
		sds = append(sds, priorVariances(m, at.Slice(from, min(from+stretch, at.Len())), &s)...)
	}
	vec.SqrtTo(sds, sds)
	return sds
}

// distances yields the place of each target in its list, with 1 - |correlation| between it and each observation.
func (c *scan) distances(at data.Points, targets []int, s *Scratch) iter.Seq2[int, []float64] {
	const batch = 8 // of targets, which share the kernel's work on each observation
	return func(yield func(int, []float64) bool) {
		var points data.Points
		for from := 0; from < len(targets); from += batch {
			s.Reset()
			at.Gather(&points, targets[from:min(from+batch, len(targets))])
			rows := s.Matrix(points.Len(), c.observed.Len())
			c.model.Cross(rows, points, c.observed)
			for k, variance := range priorVariances(c.model, points, s) {
				row, own := rows.RawRowView(k), math.Sqrt(variance)
				for j, sd := range c.sds() {
					row[j] = 1 - math.Abs(row[j])/(float64(own*sd)+math.SmallestNonzeroFloat64)
				}
				if !yield(from+k, row) {
					return
				}
			}
		}
	}
}

// smallest returns the indices of the k least distances, the least first. Ties go to the lower index.
func smallest(distances []float64, k int) []int {
	found, limit := make([]int, 0, 2*k+1), math.Inf(1)
	trim := func() {
		slices.SortFunc(found, func(i, j int) int { return cmp.Or(cmp.Compare(distances[i], distances[j]), i-j) })
		found = found[:min(k, len(found))]
	}
	// The scan goes in interleaved sweeps, since distances that fall all the way would each be kept in turn.
	const sweeps = 8
	for first := range sweeps {
		for j := first; j < len(distances); j += sweeps {
			if distances[j] > limit {
				continue
			}
			found = append(found, j)
			if len(found) > 2*k {
				trim()
				limit = distances[found[k-1]]
			}
		}
	}
	trim()
	return found
}

// beats reports whether, at a few targets, the k most correlated observations are much more so than the k that a search finds.
func (c *scan) beats(search *nearest.Search, at data.Points, placed [][]float64, targets []int, k int) bool {
	const margin = 1.25
	var best, near float64
	for t, distances := range c.distances(at, targets, new(Scratch)) {
		best += vec.Sum(data.Pick(nil, distances, smallest(distances, k)))
		near += vec.Sum(data.Pick(nil, distances, search.Nearest(coordinates(nil, placed, targets[t]), k)))
	}
	return near > margin*best
}
