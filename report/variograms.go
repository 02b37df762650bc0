package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// detailed returns the runs that have details: the first of each model and set of tags.
func (b *builder) detailed() (runs []*result.Run) {
	for i := range b.Runs {
		if b.Runs[i].Details != nil {
			runs = append(runs, &b.Runs[i])
		}
	}
	return runs
}

// variograms draws the sample variograms with the curve of each model. Models that prepare the data alike share figures.
func (b *builder) variograms() (blocks []doc.Block) {
	runs := slices.DeleteFunc(b.detailed(), func(r *result.Run) bool { return r.Details.Variograms == nil })
	for _, alike := range result.Partition(runs, func(r *result.Run) string {
		return fmt.Sprint(preparedName(b.DataOf(r)), len(r.Details.Variograms), r.Details.Variograms[0].Sample)
	}) {
		for some := range slices.Chunk(alike, mostSeries) {
			blocks = append(blocks, b.variogramFigure(some, false)...)
			blocks = append(blocks, b.variogramFigure(some, true)...)
		}
	}
	return first(blocks, mostFigures)
}

func (b *builder) variogramFigure(runs []*result.Run, byDirection bool) []doc.Block {
	d, all := b.DataOf(runs[0]), runs[0].Details.Variograms
	var highest, farthest float64
	for _, v := range all {
		if byDirection == (v.Along == result.OneDirection) {
			highest = max(highest, slices.Max(v.Sample))
		}
		if v.Along != result.InTime {
			farthest = max(farthest, slices.Max(v.Lags))
		}
	}
	f := figure.Figure{Height: 2.3}
	for i, v := range all {
		if byDirection != (v.Along == result.OneDirection) {
			continue
		}
		panel := figure.Panel{
			Title: variogramTitle(d, v), X: figure.Axis{Label: bracketed("distance", distanceUnit(d)), Covers: []float64{0, farthest}},
			Y: figure.Axis{Label: withUnit("semivariance", varianceUnit(d)), Covers: []float64{0, highest}},
		}
		if v.Along == result.InTime {
			panel.X = figure.Axis{Label: lagLabel(axis(d, 2)), Covers: []float64{0}}
		}
		for _, r := range runs {
			if curve := r.Details.Variograms[i].Model; curve.X != nil {
				panel.Series = append(panel.Series, figure.Series{Name: b.taggedLabel(r), Style: b.style(r.Model), X: curve.X, Y: upTo(curve.Y, 2*highest)})
			}
		}
		panel.Series = append(panel.Series, sampleDots(v)...)
		f.Panels = append(f.Panels, panel)
	}
	if f.Panels == nil {
		return nil
	}
	shareRange(f.Panels)
	of := "the training values"
	if slices.ContainsFunc(runs[0].Details.Trend, func(c result.Coefficient) bool { return c.Term != "" && c.Part != "station levels" }) {
		of += " less their trend"
	}
	var names, absent []string
	drawn := slices.DeleteFunc(slices.Clone(runs), func(r *result.Run) bool { return r.Details.Variograms[0].Model.X == nil })
	for _, r := range drawn {
		names = append(names, r.Model)
	}
	for _, r := range runs {
		absent = append(absent, only(!slices.Contains(names, r.Model), b.taggedLabel(r)))
	}
	caption := fmt.Sprintf("The sample semivariogram of %s, as %s, with the curve of %s. "+
		"A curve includes the nugget, %sand stops where it is far above the sample.",
		of, preparedName(d), b.firstRuns(drawn), only(!isSeries(d), "is taken from the middle of the sites, "))
	if slices.ContainsFunc(drawn, func(r *result.Run) bool { return r.Objective == "mse" && r.Bulk().Values["scale"] == 0 }) {
		caption += " A fit by mse does not set a kernel's variance, so only the shape of its curve can be judged."
	}
	if absent = distinct(absent); absent != nil {
		caption += " No curve can be drawn for " + sentence(listed(absent))
	}
	name := "variogram"
	if byDirection {
		name, caption = "variogram-directions", "The same semivariogram in four directions. Each takes the pairs within 22.5° of it."
		if d.Timed {
			caption = "The same semivariogram at time lag 0, in four directions. Each takes the pairs within 22.5° of it."
		}
	}
	return []doc.Block{doc.Figure{Name: name, Drawing: f, Caption: caption, Alt: "Dots of sample semivariance against the lag, with curves for " + listed(distinct(names)) + "."}}
}

func variogramTitle(d result.Data, v result.Variogram) string {
	switch {
	case v.Along == result.InTime:
		return "At one station, in time"
	case v.Along == result.OneDirection:
		return fmt.Sprintf("%d° clockwise from %s", v.Bearing, map[bool]string{true: "north", false: "the " + axis(d, 1).Name + " axis"}[axis(d, 1).Name == "north"])
	case d.Timed:
		return fmt.Sprintf("All directions, time lag %d", v.TimeLag)
	}
	return "All directions"
}

// sampleDots draws the bins of few pairs smaller, since they are rough.
func sampleDots(v result.Variogram) []figure.Series {
	const fewPairs = 30
	series := []figure.Series{{Name: "sample", Mark: figure.Dots, Style: figure.Neutral}, {Name: "sample, under 30 pairs", Mark: figure.Specks, Style: figure.Neutral}}
	for i, pairs := range v.Pairs {
		s := &series[0]
		if pairs < fewPairs {
			s = &series[1]
		}
		s.X, s.Y = append(s.X, v.Lags[i]), append(s.Y, v.Sample[i])
	}
	return slices.DeleteFunc(series, func(s figure.Series) bool { return s.X == nil })
}

// upTo hides the values that are larger than a limit, of either sign.
func upTo(values []float64, limit float64) []float64 {
	shown := slices.Clone(values)
	for i, x := range shown {
		if math.Abs(x) > limit {
			shown[i] = math.NaN()
		}
	}
	return shown
}
