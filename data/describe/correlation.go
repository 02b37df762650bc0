package describe

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

const (
	mostCells     = 1_000_000 // stations times steps that correlations are taken from
	mostPairs     = 600       // that are kept for the figure
	partners      = 12        // near ones, and as many at random, when there are too many to pair them all
	longestLag    = 30
	fewestInPair  = 10
	fewestToJudge = 6 // stations, to say that one differs from the rest
)

// correlation is that of a with b so many steps later, over the steps that both have.
func correlation(a, b data.Series, lag int) (float64, bool) {
	m := a.Against(b, lag)
	r := m.XY / math.Sqrt(m.XX) / math.Sqrt(m.YY)
	return r, m.Pairs >= fewestInPair && vec.Finite(r)
}

// gather lays out the sites' series, each less its own mean, over the training period or over its end if it is long.
func gather(train *data.Observations, sites []int) []data.Series {
	numbers := make([]int32, len(sites))
	for k, site := range sites {
		numbers[k] = int32(site)
	}
	return train.Recent(len(sites), mostCells).Series(numbers, func(mean float64) float64 { return mean })
}

// pair is two stations with their correlation at lag 0.
type pair struct {
	a, b                  int
	distance, correlation float64
}

func correlate(d *result.Data, set *data.Set, sites []int) {
	all := gather(set.Train, sites)
	var pairs []pair
	for _, p := range choosePairs(d.Stations) {
		var ok bool
		if p.correlation, ok = correlation(all[p.a], all[p.b], 0); ok {
			pairs = append(pairs, p)
		}
	}
	for _, k := range spread(len(pairs), mostPairs) {
		p := pairs[k]
		d.Pairs = append(d.Pairs, result.Pair{From: p.a, To: p.b, Correlation: p.correlation})
		for _, way := range [][2]int{{p.a, p.b}, {p.b, p.a}} {
			if r, ok := correlation(all[way[0]], all[way[1]], 1); ok {
				d.Pairs = append(d.Pairs, result.Pair{From: way[0], To: way[1], TimeLag: 1, Correlation: r})
			}
		}
	}
	d.Autocorrelation = autocorrelation(all, fmt.Sprintf("time lag (%s)", set.All.Axes[2].Unit))
	if outliers := judge(d.Stations, pairs); outliers != nil {
		d.Notes = append(d.Notes, fmt.Sprintf(
			"Less correlated with the other stations than is usual at their distances: %s. Consider data.exclude.", table.Listed(outliers)))
	}
}

// autocorrelation is the mean over stations, by lag.
func autocorrelation(all []data.Series, label string) result.Series {
	curve := result.Series{Label: label}
	for lag := range longestLag + 1 {
		var found []float64
		for _, s := range all {
			if r, ok := correlation(s, s, lag); ok {
				found = append(found, r)
			}
		}
		if found != nil {
			curve.X, curve.Y = append(curve.X, float64(lag)), append(curve.Y, vec.Sum(found)/float64(len(found)))
		}
	}
	return curve
}

// choosePairs returns pairs in order of distance: all of them, or for each of many stations its nearest and some others.
func choosePairs(stations []result.Station) (pairs []pair) {
	n := len(stations)
	distances, nearest := make([]float64, n), make([]int, 0, partners+1)
	random := rng.New(1, rng.Diagnostics, 0)
	for a, from := range stations {
		nearest = nearest[:0]
		add := func(b int) {
			if a != b {
				pairs = append(pairs, pair{a: min(a, b), b: max(a, b), distance: distances[b]})
			}
		}
		for b, to := range stations {
			east, north := to.East-from.East, to.North-from.North
			distances[b] = math.Sqrt(math.FMA(east, east, north*north))
			if n <= 4*partners {
				add(b)
			} else if b != a && (len(nearest) < partners || distances[b] < distances[nearest[partners-1]]) {
				at, _ := slices.BinarySearchFunc(nearest, distances[b], func(k int, x float64) int { return cmp.Compare(distances[k], x) })
				nearest = slices.Insert(nearest, at, b)[:min(len(nearest)+1, partners)]
			}
		}
		for _, b := range nearest {
			add(b)
			add(random.IntN(n))
		}
	}
	slices.SortFunc(pairs, func(p, q pair) int { return cmp.Or(cmp.Compare(p.distance, q.distance), p.a-q.a, p.b-q.b) })
	return slices.Compact(pairs)
}

// judge sets each station's misfit, and names those that lie below the rest by
// more than 0.08 and by more than 3.5 robust standard deviations.
func judge(stations []result.Station, pairs []pair) (outliers []string) {
	count := make([]int, len(stations))
	for k, usual := range usualCorrelations(pairs) {
		for _, site := range []int{pairs[k].a, pairs[k].b} {
			stations[site].Misfit += pairs[k].correlation - usual
			count[site]++
		}
	}
	var misfits []float64
	for site, n := range count {
		if n > 0 {
			stations[site].Misfit /= float64(n)
			misfits = append(misfits, stations[site].Misfit)
		}
	}
	if len(misfits) < fewestToJudge {
		return nil
	}
	centre := median(misfits)
	for k, x := range misfits {
		misfits[k] = math.Abs(x - centre)
	}
	limit := centre - max(0.08, 3.5*1.4826*median(misfits))
	for site := range stations {
		if s := &stations[site]; count[site] > 0 && s.Misfit < limit {
			s.Outlier, outliers = true, append(outliers, s.Name)
		}
	}
	return outliers
}

func median(values []float64) float64 {
	slices.Sort(values)
	return stat.Quantile(0.5, stat.Empirical, values, nil)
}

// usualCorrelations smooths correlation against distance, with a straight line through each pair's neighbours in distance.
func usualCorrelations(pairs []pair) []float64 {
	width := min(len(pairs), max(30, min(len(pairs)/8, 300)))
	usual := make([]float64, len(pairs))
	for k, p := range pairs {
		from := min(max(k-width/2, 0), len(pairs)-width)
		var x, y, xx, xy float64
		for _, q := range pairs[from : from+width] {
			away := q.distance - p.distance
			x, y, xx, xy = x+away, y+q.correlation, math.FMA(away, away, xx), math.FMA(away, q.correlation, xy)
		}
		n := float64(width)
		usual[k] = y / n
		if determinant := math.FMA(n, xx, -x*x); determinant > 1e-9*n*xx {
			usual[k] = math.FMA(xx, y, -x*xy) / determinant
		}
	}
	return usual
}
