package models

import (
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
)

func init() {
	Register(Definition{
		Name:     "empirical",
		Formula:  "sum_t x_i(t) x_j(t + u) / sqrt(n_i n_j), over the centred training values of stations i and j",
		New:      func() Builder { return new(Empirical) },
		Training: map[string]any{"fit": "none", "nugget": 0.0},
	})
}

// Empirical is the kernel that reads the training period's cross-covariances. A gap counts as the
// station's mean, so every matrix is a Gram matrix of shifted series, and therefore semi-definite.
type Empirical struct{}

func (*Empirical) Traits() Traits { return Traits{Definite: true, Stationary: true} }

// maxCachedCovariances bounds the cached lags by 256 MB. Longer lags are summed again for each entry.
const maxCachedCovariances = 1 << 25

func (*Empirical) Build(c Context) (Kernel, error) {
	const maxStations = 2000
	if err := needStations(c, "empirical"); err != nil {
		return nil, err
	}
	train, n := c.Train, c.Train.SiteCount()
	if n > maxStations {
		return nil, fmt.Errorf("the empirical kernel takes at most %d stations, not %d", maxStations, n)
	}
	moments, sites := momentsBySite(train), make([]int32, n)
	for site := range sites {
		sites[site] = int32(site)
	}
	lagged, err := NewLaggedProducts(train, sites, func(i int) float64 {
		site := train.Site[i]
		return (train.Value[i] - moments.mean[site]) / math.Sqrt(moments.count[site])
	})
	if err != nil {
		return nil, err
	}
	cached := make([]cachedLag, min(lagged.Steps, maxCachedCovariances/(n*n)))
	return &empirical{lagged, cached, moments.squares, moments.pooledVariance()}, nil
}

type empirical struct {
	lagged  *LaggedProducts
	cached  []cachedLag
	squares []float64 // by station; one with none is white noise of the pooled variance
	pooled  float64
}

// cachedLag holds the covariances at one lag, from the first time that they are asked for.
type cachedLag struct {
	once   sync.Once
	values []float64
}

func (*empirical) Parameters() []Parameter { return nil }

// covariance is that of station from with station to, lag steps later.
func (k *empirical) covariance(from, to, lag int) float64 {
	if lag < 0 {
		from, to, lag = to, from, -lag
	}
	switch {
	case from == data.NewSite || to == data.NewSite:
		return math.NaN()
	case lag == 0 && from == to && k.squares[from] == 0:
		return k.pooled
	case lag >= k.lagged.Steps:
		return 0
	case lag >= len(k.cached):
		return k.lagged.product(from, to, lag)
	}
	cached := &k.cached[lag]
	cached.once.Do(func() { cached.values = k.lagged.AtLag(lag) })
	return cached.values[from*k.lagged.Series+to]
}

func (k *empirical) Eval(dst *mat.Dense, _ []float64, rows, cols data.Points, _ *Scratch) Pullback {
	for i, from := range rows.Axes[timeAxis] {
		row, site := dst.RawRowView(i), siteOf(rows, i)
		for j, to := range cols.Axes[timeAxis] {
			row[j] = k.covariance(site, siteOf(cols, j), int(math.Round(to-from)))
		}
	}
	return func([]float64, *mat.Dense) {}
}
