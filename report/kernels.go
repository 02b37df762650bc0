package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// profiled returns the runs with a kernel profile, proper or improper.
func (b *builder) profiled(improper bool) []*result.Run {
	var runs []*result.Run
	for i := range b.Runs {
		if r := &b.Runs[i]; r.KernelProfile != nil && r.Improper == improper {
			runs = append(runs, r)
		}
	}
	return runs
}

func lagLabel(a result.Axis) string {
	if a.Unit != "" && a.Unit[0] <= '9' { // a step such as 6 hours
		a.Unit = "steps of " + a.Unit
	}
	return bracketed(a.Name+" lag", a.Unit)
}

func (b *builder) profiles(improper bool) []doc.Block {
	const mostAxes = 6
	var blocks []doc.Block
	var together [][]*result.Run // runs that saw the same correlations
	for _, alike := range result.Partition(b.profiled(improper), func(r *result.Run) string {
		return fmt.Sprint(b.DataOf(r).Axes, b.DataOf(r).Autocorrelation)
	}) {
		together = slices.AppendSeq(together, slices.Chunk(alike, mostSeries))
	}
	for _, runs := range first(together, mostFigures/2) {
		var apart []string
		if tame := slices.DeleteFunc(slices.Clone(runs), growsWithLag); !improper && len(tame) > 0 {
			for _, r := range runs {
				apart = append(apart, only(growsWithLag(r), r.Model))
			}
			runs, apart = tame, distinct(apart)
		}
		d := b.DataOf(runs[0])
		f := figure.Figure{Columns: min(3, len(runs[0].KernelProfile.Profiles)), Height: 2.3}
		var names []string
		for i := range first(runs[0].KernelProfile.Profiles, mostAxes) {
			panel := figure.Panel{X: figure.Axis{Label: lagLabel(axis(d, i))}}
			if i%f.Columns == 0 {
				panel.Y.Label = "k(lag) / k(0)"
			}
			if d.Timed && !improper {
				panel.Series = append(panel.Series, observedAlong(d, i, runs[0].KernelProfile.Profiles[i].Lags))
			}
			for _, r := range runs {
				if i < len(r.KernelProfile.Profiles) {
					p := r.KernelProfile.Profiles[i]
					panel.Series, names = append(panel.Series, figure.Series{Name: b.taggedLabel(r), Style: b.style(r.Model), X: p.Lags, Y: p.Values}), append(names, r.Model)
				}
			}
			f.Panels = append(f.Panels, panel)
		}
		if isSeries(d) && len(f.Panels) == 3 {
			f.Panels[2].Y = f.Panels[0].Y
			f.Panels, f.Columns = f.Panels[2:], 1
		}
		shareRange(f.Panels)
		block := doc.Figure{
			Name: "profiles", Drawing: f, Caption: "Each kernel along one axis at a time, from the middle of the data and without its nugget, for " + b.firstRuns(runs) + ".",
			Alt: "Curves of the kernel against the lag along each axis, for " + listed(distinct(names)) + ".",
		}
		switch {
		case improper:
			kind := cmp.Or(b.tagText(runs[0]), "improper")
			block.Name, block.Caption = fileName("profiles", kind), "Each model's first "+kind+" kernel, along one axis at a time. A covariance cannot exceed its value at zero."
		case isSeries(d):
			block.Caption += " Dots are the data's correlations."
		case d.Timed:
			block.Caption += " Dots are the data's correlations: between stations that lie roughly along the axis, and at one station over time."
		}
		axes := len(runs[0].KernelProfile.Profiles)
		block.Caption = prose(block.Caption, only(axes > mostAxes, fmt.Sprintf("These are the first %d of the %d inputs.", mostAxes, axes)),
			only(apart != nil, "Left out, for growing with the lag: "+sentence(listed(apart))))
		if f.Panels != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// growsWithLag reports whether a kernel rises well past its value at lag zero, as a linear one does. It would flatten the other profiles.
func growsWithLag(r *result.Run) bool {
	return slices.ContainsFunc(r.KernelProfile.Profiles, func(p result.Profile) bool { return slices.Max(p.Values) > 1.25 })
}

// shareRange gives the panels one vertical range.
func shareRange(panels []figure.Panel) {
	var all []float64
	for _, p := range panels {
		for _, s := range p.Series {
			all = append(all, s.Y...)
		}
	}
	for i := range panels {
		panels[i].Y.Covers = slices.Concat(panels[i].Y.Covers, all)
	}
}

// observedLags returns the data's correlations at a time lag, each at the lag in space between its two stations.
func observedLags(d result.Data, timeLag int) (east, north, correlations []float64) {
	const most = 600
	pairs := slices.DeleteFunc(slices.Clone(d.Pairs), func(p result.Pair) bool { return p.TimeLag != timeLag })
	for _, p := range thinned(pairs, most) {
		from, to := d.Stations[p.From], d.Stations[p.To]
		east, north, correlations = append(east, to.East-from.East), append(north, to.North-from.North), append(correlations, p.Correlation)
		if timeLag == 0 { // the same pair, the other way round
			east, north, correlations = append(east, from.East-to.East), append(north, from.North-to.North), append(correlations, p.Correlation)
		}
	}
	return east, north, correlations
}

// observedAlong returns the data's correlations near one axis, as far out as the lags go.
func observedAlong(d result.Data, axis int, lags []float64) figure.Series {
	s := figure.Series{Name: "data", Mark: figure.Specks, Style: figure.Neutral}
	add := func(lag, correlation float64) {
		if len(lags) > 0 && lags[0] <= lag && lag <= lags[len(lags)-1] {
			s.X, s.Y = append(s.X, lag), append(s.Y, correlation)
		}
	}
	if axis == 2 {
		for i, lag := range d.Autocorrelation.X {
			add(lag, d.Autocorrelation.Y[i])
			add(-lag, d.Autocorrelation.Y[i])
		}
		return s
	}
	along, across, correlations := observedLags(d, 0)
	if axis == 1 {
		along, across = across, along
	}
	for i, correlation := range correlations {
		if math.Abs(across[i]) <= math.Tan(20*math.Pi/180)*math.Abs(along[i]) {
			add(along[i], correlation)
		}
	}
	return s
}

// lagMaps draws the profiled kernels, proper or improper, over the lags in space, beside the data's correlations.
func (b *builder) lagMaps(improper bool) []doc.Block {
	var blocks []doc.Block
	runs := slices.DeleteFunc(b.profiled(improper), func(r *result.Run) bool { return len(r.KernelProfile.Maps) == 0 || len(b.DataOf(r).Pairs) == 0 })
	// Kernels that lean one way come first, since profiles say all there is to say of the others. If none does, the best is drawn.
	slices.SortStableFunc(runs, func(x, y *result.Run) int { return cmp.Or(leans(y)-leans(x), b.place(x.Model)-b.place(y.Model)) })
	for i, r := range first(runs, mostFigures) {
		if i > 0 && leans(r) == 0 {
			break
		}
		d := b.DataOf(r)
		f := figure.Figure{Columns: 2, Height: 2.55}
		for _, m := range r.KernelProfile.Maps {
			f.Panels = append(f.Panels, mapPanels(d, m, r)...)
		}
		extreme, scales := "peak", "At each time lag the two share their colour scale."
		if r.Improper {
			extreme, scales = "trough", "This kernel is no correlation, so it has its own colour scale."
		}
		blocks = append(blocks, doc.Figure{
			Name: fileName("maps", r.Model, b.tagText(r)), Drawing: f,
			Caption: fmt.Sprintf("%s: the symmetrised kernel over lags in space, with a cross at its %s, and the correlations between pairs of stations. "+
				"A pattern that drifts moves off the dashed lines at a time lag of 1. %s", b.taggedLabel(r), extreme, scales),
			Alt: "Heat maps of the kernel of " + b.taggedLabel(r) + " over east and north lags at time lags 0 and 1, beside the data's correlations.",
		})
	}
	return blocks
}

// leans is 1 if the kernel differs between opposite lags in space at some time lag, as a drift makes it, and otherwise 0.
func leans(r *result.Run) int {
	const visible = 1e-3 // of the kernel at lag zero
	for _, m := range r.KernelProfile.Maps {
		for i, value := range m.Values {
			if math.Abs(value-m.Values[len(m.Values)-1-i]) > visible {
				return 1
			}
		}
	}
	return 0
}

// mapPeak returns where a map peaks, or dips if the kernel is improper. At time lag 1 that is the run's drift if it is in view,
// since the greatest value may be the narrow spike of a station's own persistence.
func mapPeak(m result.LagMap, r *result.Run) (east, north float64) {
	values := r.Bulk().Values
	if east, drifts := values["drift_east"]; drifts && m.TimeLag == 1 && max(math.Abs(east), math.Abs(values["drift_north"])) <= slices.Max(m.Lags) {
		return east, values["drift_north"]
	}
	peak := slices.Index(m.Values, slices.Max(m.Values))
	if r.Improper {
		peak = slices.Index(m.Values, slices.Min(m.Values))
	}
	return m.Lags[peak%len(m.Lags)], m.Lags[peak/len(m.Lags)]
}

func mapPanels(d result.Data, m result.LagMap, r *result.Run) []figure.Panel {
	east, north, correlations := observedLags(d, m.TimeLag)
	reach := 1.06 * m.Lags[len(m.Lags)-1] // leaves room for a dot at the edge
	x := figure.Axis{Label: lagLabel(axis(d, 0)), Rules: []float64{0}, Limits: []float64{-reach, reach}}
	y := figure.Axis{Label: lagLabel(axis(d, 1)), Rules: []float64{0}, Limits: x.Limits}
	peakEast, peakNorth := mapPeak(m, r)
	kernel := figure.Panel{
		Title: fmt.Sprintf("Kernel, time lag %d", m.TimeLag), X: x, Y: y, Square: true,
		Heat:   &figure.Heat{Label: "k(lag) / k(0)", X: m.Lags, Y: m.Lags, Values: m.Values},
		Series: []figure.Series{{Mark: figure.Cross, X: []float64{peakEast}, Y: []float64{peakNorth}}},
	}
	if slices.Min(m.Values) == slices.Max(m.Values) {
		kernel.Series = nil
	}
	observed := figure.Panel{
		Title: fmt.Sprintf("Data, time lag %d", m.TimeLag), X: x, Y: y, Square: true, Heat: &figure.Heat{Label: "correlation"},
		Series: []figure.Series{{Mark: figure.Dots, X: east, Y: north, Shades: correlations}},
	}
	if !r.Improper {
		kernel.Heat.Covers, observed.Heat.Covers = correlations, m.Values
	}
	return []figure.Panel{kernel, observed}
}

// validity says how far from a covariance those kernels are that do not promise to be one.
func (b *builder) validity() []doc.Block {
	t := doc.Table{
		Name: "validity", Caption: "How far each kernel is from a covariance: medians over seeds, with their range.",
		Header: b.header(b.tagHeading(), "Runs", "Asymmetry", "Smallest eigenvalue", "Mean shift"),
		Notes:  []string{"A covariance has no asymmetry and no negative eigenvalue, and needs no shift. Eigenvalues and shifts are variances of the prepared values. Kernels that are not listed are covariances by construction."},
	}
	for _, g := range b.groups {
		for _, runs := range b.byTags(g) {
			if _, ok := runs[0].Bulk().Values["asymmetry"]; !ok {
				continue
			}
			t.Rows = append(t.Rows, b.row(g, text(b.tagText(runs[0])), runsCell(g, len(runs)), valueSpread(runs, "asymmetry"),
				valueSpread(runs, "smallest_eigenvalue"), valueSpread(runs, "shift")))
		}
	}
	return finish(t)
}
