package gp

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// maxTableEntries keeps a table within 8 MB: gathering from a larger one is no faster than evaluating.
const maxTableEntries = 1 << 20

// Table gives a fixed model's matrices among observations that lie within one window of time.
// Where it pays, it gathers them from the kernel's values by (station, time lag, station);
// otherwise it evaluates the kernel. Goroutines may share it, each with its own Selection.
type Table struct {
	model            *models.Model
	obs              *data.Observations
	window           int
	plain, symmetric []float64
}

// NewTable prepares for windows of so many steps, and about so many matrix entries in all.
func NewTable(m *models.Model, obs *data.Observations, window int, entries float64) *Table {
	t := &Table{model: m, obs: obs, window: window}
	sites, lags := obs.SiteCount(), 2*window-1
	if size := float64(sites) * float64(sites) * float64(lags); !obs.Timed || !m.Traits.Stationary || size > min(maxTableEntries, entries) {
		return t
	}
	values := mat.NewDense(sites, lags*sites, nil)
	m.Cross(values, Grid(obs, 0, 1), Grid(obs, 1-window, window))
	t.plain = values.RawMatrix().Data
	if t.symmetric = t.plain; !m.Traits.Definite {
		t.symmetric = make([]float64, len(t.plain))
		for from := range sites {
			for lag := range lags {
				for to := range sites {
					there, back := (from*lags+lag)*sites+to, (to*lags+lags-1-lag)*sites+from
					t.symmetric[there] = (t.plain[there] + t.plain[back]) / 2
				}
			}
		}
	}
	return t
}

// Grid returns every site of station data at each step of [from, to), step by step.
func Grid(obs *data.Observations, from, to int) data.Points {
	grid := data.Observations{Sites: obs.Sites, Timed: true}
	for step := from; step < to; step++ {
		for site := range obs.SiteCount() {
			grid.Site, grid.Step = append(grid.Site, int32(site)), append(grid.Step, int32(step))
		}
	}
	grid.Value = make([]float64, len(grid.Site))
	return grid.Points()
}

// Selection is one goroutine's working memory for a Table. The zero value is ready.
type Selection struct {
	points        data.Points
	rows, columns []int32 // a table entry lies at the sum of the two
}

// Cross is gp.Cross between the listed observations, as rows, and as many of the first of them as dst has columns.
func (t *Table) Cross(dst *mat.Dense, index []int, s *Selection) {
	if _, cols := dst.Dims(); t.plain == nil {
		t.obs.Gather(&s.points, index)
		t.model.Cross(dst, s.points, s.points.Slice(0, cols))
		return
	}
	t.gather(dst, t.plain, index, false, s)
}

// Covariance is gp.Covariance among the listed observations.
func (t *Table) Covariance(dst *mat.Dense, index []int, s *Selection) {
	if t.plain == nil {
		t.obs.Gather(&s.points, index)
		t.model.Covariance(dst, s.points)
		return
	}
	t.gather(dst, t.symmetric, index, true, s)
	linalg.AddDiagonal(dst, float64(t.model.Scale*t.model.Nugget()))
}

func (t *Table) gather(dst *mat.Dense, values []float64, index []int, upper bool, s *Selection) {
	raw, sites, origin := dst.RawMatrix(), t.obs.SiteCount(), t.obs.Step[index[0]]
	s.columns = slices.Grow(s.columns[:0], raw.Cols)[:raw.Cols]
	for j, o := range index[:raw.Cols] {
		s.columns[j] = (t.obs.Step[o]-origin+int32(t.window-1))*int32(sites) + t.obs.Site[o]
	}
	s.rows = s.rows[:0]
	for _, o := range index {
		s.rows = append(s.rows, (t.obs.Site[o]*int32(2*t.window-1)-(t.obs.Step[o]-origin))*int32(sites))
	}
	vec.GatherMatrix(vec.Rows{Data: raw.Data, Stride: raw.Stride}, values, s.rows, s.columns, upper)
}
