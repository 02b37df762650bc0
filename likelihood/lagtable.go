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
	plain, symmetric func() []float64 // the second has the nugget
}

// newLagTable caches the time lags below window. It returns nil unless that is cheaper than evaluating so many entries.
func newLagTable(m *models.Model, obs *data.Observations, window int, entries float64) *lagTable {
	sites, lags := obs.AllSites(), 2*window-1
	if float64(len(sites))*float64(len(sites))*float64(lags) > min(maxTableEntries, entries) {
		return nil
	}
	table := func(fill func(dst *mat.Dense, rows, cols data.Points), noise float64) func() []float64 {
		return sync.OnceValue(func() []float64 {
			values := mat.NewDense(len(sites), lags*len(sites), nil)
			fill(values, obs.Grid(sites, 0, 1), obs.Grid(sites, 1-window, window))
			linalg.AddDiagonal(values.Slice(0, len(sites), (window-1)*len(sites), window*len(sites)).(*mat.Dense), noise)
			return values.RawMatrix().Data
		})
	}
	return &lagTable{obs: obs, window: window, plain: table(m.Cross, 0), symmetric: table(m.SymmetricCross, m.Noise())}
}

// cross is Model.Cross between the draw's observations, as rows, and as many of the first of them as dst has columns.
func (t *lagTable) cross(dst *mat.Dense, w *Workspace) { t.gather(dst, t.plain(), false, w) }

// covariance is Model.Covariance among the draw's observations, which must be distinct.
func (t *lagTable) covariance(dst *mat.Dense, w *Workspace) { t.gather(dst, t.symmetric(), true, w) }

func (t *lagTable) gather(dst *mat.Dense, values []float64, upper bool, w *Workspace) {
	sites, index := int32(t.obs.SiteCount()), w.Draw.Index
	w.rows, w.columns = slices.Grow(w.rows[:0], len(index))[:len(index)], slices.Grow(w.columns[:0], len(index))[:len(index)]
	rows, columns, steps, siteOf := w.rows, w.columns, t.obs.Step, t.obs.Site
	origin, reach := steps[index[0]], int32(t.window-1)
	for i, o := range index {
		site, lag := siteOf[o], steps[o]-origin
		rows[i], columns[i] = (site*(2*reach+1)-lag)*sites, (lag+reach)*sites+site
	}
	vec.GatherMatrix(linalg.RowsOf(dst), values, rows, columns[:min(len(columns), dst.RawMatrix().Cols)], upper)
}
