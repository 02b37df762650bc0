package likelihood

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// maxTableEntries keeps a table within 8 MB: gathering from a larger one is no faster than evaluating.
const maxTableEntries = 1 << 20

// lagTable caches a stationary kernel's values by (station, time lag, station).
type lagTable struct {
	obs              *data.Observations
	window           int
	noise            float64
	plain, symmetric func() []float64
}

// newLagTable caches the time lags below window. It returns nil unless that is cheaper than evaluating so many entries.
func newLagTable(m *models.Model, obs *data.Observations, window int, entries float64) *lagTable {
	sites, lags := obs.AllSites(), 2*window-1
	if float64(len(sites))*float64(len(sites))*float64(lags) > min(maxTableEntries, entries) {
		return nil
	}
	table := func(fill func(dst *mat.Dense, rows, cols data.Points)) func() []float64 {
		return sync.OnceValue(func() []float64 {
			values := mat.NewDense(len(sites), lags*len(sites), nil)
			fill(values, obs.Grid(sites, 0, 1), obs.Grid(sites, 1-window, window))
			return values.RawMatrix().Data
		})
	}
	return &lagTable{obs: obs, window: window, noise: m.Noise(), plain: table(m.Cross), symmetric: table(m.SymmetricCross)}
}

// cross is Model.Cross between the draw's observations, as rows, and as many of the first of them as dst has columns.
func (t *lagTable) cross(dst *mat.Dense, w *Workspace) { t.gather(dst, t.plain(), false, w) }

// covariance is Model.Covariance among the draw's observations.
func (t *lagTable) covariance(dst *mat.Dense, w *Workspace) {
	t.gather(dst, t.symmetric(), true, w)
	linalg.AddDiagonal(dst, t.noise)
}

func (t *lagTable) gather(dst *mat.Dense, values []float64, upper bool, w *Workspace) {
	raw, sites, index := dst.RawMatrix(), int32(t.obs.SiteCount()), w.Draw.Index
	origin := t.obs.Step[index[0]]
	w.columns = slices.Grow(w.columns[:0], raw.Cols)[:raw.Cols]
	for j, o := range index[:raw.Cols] {
		w.columns[j] = (t.obs.Step[o]-origin+int32(t.window-1))*sites + t.obs.Site[o]
	}
	w.rows = w.rows[:0]
	for _, o := range index {
		w.rows = append(w.rows, (t.obs.Site[o]*int32(2*t.window-1)-(t.obs.Step[o]-origin))*sites)
	}
	vec.GatherMatrix(vec.Rows{Data: raw.Data, Stride: raw.Stride}, values, w.rows, w.columns, upper)
}
