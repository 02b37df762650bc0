package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/vec"
)

// FromRows makes the observations of a plain regression: x[i] holds the inputs of the value y[i].
// The inputs are named x1, x2 and so on. Covariates may be added to the result, in the same order.
func FromRows(x [][]float64, y []float64) (*Observations, error) {
	axes, err := columnsOf(x, y)
	if err != nil {
		return nil, err
	}
	o := &Observations{Sites: axes, To: 1, Step: make([]int32, len(y)), Value: slices.Clone(y)}
	o.Site, o.Axes = o.AllSites(), o.NamedAxes()
	return o, nil
}

// FromStations makes station data: x[i] holds the east, north and time step of the value y[i], and then any covariates.
// Each position is a station, and steps are whole numbers from 0 on.
func FromStations(x [][]float64, y []float64) (*Observations, error) {
	const mostSteps = 20_000_000
	axes, err := columnsOf(x, y)
	if err != nil {
		return nil, err
	}
	if len(axes) < 3 {
		return nil, fmt.Errorf("a row of station data holds east, north and time step, not %d numbers", len(axes))
	}
	order := make([]int, len(y))
	for i, step := range axes[2] {
		if step < 0 || step > mostSteps || step != math.Trunc(step) {
			return nil, fmt.Errorf("row %d: the time step must be a whole number from 0 to %d, not %v", i+1, mostSteps, step)
		}
		order[i] = i
	}
	byPosition := func(a, b int) int { return slices.Compare(x[a][:2], x[b][:2]) }
	slices.SortFunc(order, byPosition)
	o, sites := &Observations{Sites: make([][]float64, 2), Timed: true}, make([]int32, len(y))
	for k, i := range order {
		if k == 0 || byPosition(order[k-1], i) != 0 {
			o.Sites[0], o.Sites[1] = append(o.Sites[0], x[i][0]), append(o.Sites[1], x[i][1])
		}
		sites[i] = int32(o.SiteCount() - 1)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(axes[2][a], axes[2][b]) })
	for k, i := range order {
		if k > 0 && slices.Equal(x[order[k-1]][:3], x[i][:3]) {
			return nil, fmt.Errorf("rows %d and %d are at one position and time", min(order[k-1], i)+1, max(order[k-1], i)+1)
		}
		o.Site, o.Step, o.Value = append(o.Site, sites[i]), append(o.Step, int32(axes[2][i])), append(o.Value, y[i])
	}
	for c, values := range axes[3:] {
		o.Covariates = append(o.Covariates, Covariate{fmt.Sprint("covariate", c+1), Pick(nil, values, order)})
	}
	o.From, o.To, o.Axes = int(o.Step[0]), int(o.Step[len(y)-1])+1, o.NamedAxes()
	return o, nil
}

// columnsOf checks rows and their values, and returns the rows' columns.
func columnsOf(x [][]float64, y []float64) ([][]float64, error) {
	if len(x) != len(y) || len(y) == 0 {
		return nil, fmt.Errorf("there are %d rows of inputs and %d values; each of one or more rows needs one value", len(x), len(y))
	}
	if i := slices.IndexFunc(y, notFinite); i >= 0 {
		return nil, fmt.Errorf("value %d is not finite; leave gaps out", i+1)
	}
	if len(x[0]) == 0 {
		return nil, errors.New("row 1 has no inputs")
	}
	return transposeRows(x, len(x[0]))
}

func notFinite(x float64) bool { return !vec.Finite(x) }

func transposeRows(rows [][]float64, width int) ([][]float64, error) {
	columns := make([][]float64, width)
	for i, row := range rows {
		if len(row) != width || slices.ContainsFunc(row, notFinite) {
			return nil, fmt.Errorf("row %d must hold %d finite numbers, and is %v", i+1, width, row)
		}
		for a, x := range row {
			columns[a] = append(columns[a], x)
		}
	}
	return columns, nil
}

// Locate returns the points that rows give: coordinates as FromRows or FromStations takes them, and then any covariates.
// A point at the position of a station is that station.
func (o *Observations) Locate(rows [][]float64) (Points, error) {
	columns, err := transposeRows(rows, o.Dims()+len(o.Covariates))
	if err != nil {
		return Points{}, err
	}
	points := Points{Axes: columns[:o.Dims()], Timed: o.Timed}
	for c, covariate := range o.Covariates {
		points.Covariates = append(points.Covariates, Covariate{covariate.Name, columns[o.Dims()+c]})
	}
	if !o.Timed {
		return points, nil
	}
	sites := map[[2]float64]int32{}
	for _, site := range slices.Backward(o.AllSites()) {
		sites[[2]float64{o.Sites[0][site], o.Sites[1][site]}] = site
	}
	for _, row := range rows {
		site, known := sites[[2]float64(row)]
		if !known {
			site = NewSite
		}
		points.Site = append(points.Site, site)
	}
	return points, nil
}

// NamedAxes returns Axes, or if there are none, east, north and time for station data, and x1, x2, ... for plain regression.
func (o *Observations) NamedAxes() []Axis {
	switch {
	case o.Axes != nil:
		return o.Axes
	case o.Timed:
		return []Axis{{Name: "east"}, {Name: "north"}, {Name: "time"}}
	}
	axes := make([]Axis, len(o.Sites))
	for a := range axes {
		axes[a].Name = fmt.Sprint("x", a+1)
	}
	return axes
}

// Check refuses observations whose fields do not fit together.
func (o *Observations) Check() error {
	if o == nil || o.Len() == 0 || len(o.Sites) == 0 {
		return errors.New("there are no observations; make them with data.FromRows, data.FromStations or data.Load")
	}
	sound := len(o.Site) == o.Len() && len(o.Step) == o.Len() && (!o.Timed || len(o.Sites) == 2) && len(o.NamedAxes()) == o.Dims() &&
		!slices.ContainsFunc(o.Sites, func(axis []float64) bool { return len(axis) != o.SiteCount() || slices.ContainsFunc(axis, notFinite) })
	for _, c := range o.Covariates {
		sound = sound && len(c.Values) == o.Len() && !slices.ContainsFunc(c.Values, notFinite)
	}
	sound = sound && o.inOrder() && !slices.ContainsFunc(o.Value, notFinite)
	if !sound {
		return errors.New("the observations must be finite, in order of step and then site, and with fields that fit together; make them with data.FromRows or data.FromStations")
	}
	return nil
}

// inOrder reports whether the observations are of known sites and within the period, by step and then site, with none twice.
func (o *Observations) inOrder() bool {
	sites, steps, last := o.SiteCount(), o.Step, o.From*o.SiteCount()-1
	for i, site := range o.Site {
		cell := int(steps[i])*sites + int(site)
		if site < 0 || int(site) >= sites || cell <= last {
			return false
		}
		last = cell
	}
	return last < o.To*sites
}

// Prepare returns the observations, which are in their own units, prepared as p says. All that is fitted is fitted to all of them,
// and the settings that choose rows or project positions play no part. A season needs SeasonPeriod.
func (o *Observations) Prepare(p Preparation) (*Observations, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Pipeline != nil {
		return nil, errors.New("the observations are prepared already")
	}
	checked := DefaultPreparation()
	if err := settings.Bind(settings.Table(p), &checked); err != nil {
		return nil, err
	}
	return checked.prepare(o, o, origin{clock: table.Clock{Scale: table.Numbers, Size: 1}})
}
