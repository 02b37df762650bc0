package diagnose

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// Detailer gives the details of fitted models. It keeps sample variograms, which models can share. The zero value is ready.
type Detailer struct {
	samples map[string][]result.Variogram // by the digest of the data, and the terms of the trend
}

// Details describes a run's model for reports.
func (d *Detailer) Details(set *data.Set, fitted *gp.Fitted, run *result.Run) *result.Details {
	m := fitted.Model
	details := &result.Details{Trend: trend(fitted, run.StandardErrors), Fit: fitCurve(set, fitted, run.Objective != "")}
	own := m.Parameters[:len(m.Parameters)-m.Mean.Len()]
	for i, p := range own {
		if p.Name != "" {
			details.Parameters = append(details.Parameters, result.Parameter{Name: p.Name, Unit: p.Unit, Variance: p.Variance || i == len(own)-1, Held: p.Held || run.Objective == ""})
		}
	}
	if details.Variograms = slices.Clone(d.sample(set, m)); details.Variograms == nil || !m.Traits.NewSites || run.Improper {
		return details
	}
	view := newViewpoint(m, set.Train)
	for i, v := range details.Variograms {
		if curve := view.curve(v, set.Train.Timed); vec.Finite(vec.Sum(curve.Y)) {
			details.Variograms[i].Model = curve
		}
	}
	return details
}

// sample takes out the trend by ordinary least squares, so that models with the same terms share one sample.
func (d *Detailer) sample(set *data.Set, m *models.Model) []result.Variogram {
	key, residuals := set.Digest, set.Train
	for _, p := range m.Parameters[len(m.Parameters)-max(0, m.Mean.Len()-1):] { // a constant alone changes no difference
		key += " " + p.Name
	}
	if known, ok := d.samples[key]; ok || !eval.IsPlane(residuals) {
		return known
	}
	if m.Mean.Len() > 1 {
		_, residuals, _ = m.Mean.LeastSquares(residuals) // the fit began with the same regression
	}
	if d.samples == nil {
		d.samples = map[string][]result.Variogram{}
	}
	d.samples[key] = SampleVariograms(residuals)
	return d.samples[key]
}

// trend lists the coefficients of the preparation, and those of the model's mean on the same scale.
// Where stations have scales of their own, the mean is of their anomalies, and stays on the prepared scale.
func trend(fitted *gp.Fitted, standardErrors map[string]float64) (all []result.Coefficient) {
	m, pipeline := fitted.Model, fitted.Train.Pipeline
	for _, c := range pipeline.Trend(fitted.Train.Covariates) {
		all = append(all, result.Coefficient(c))
	}
	part := "mean"
	if pipeline.HasLevels() {
		part = result.OfAnomalies
	}
	centre, sd := pipeline.CommonScale()
	for k, value := range m.Split(m.Values).Mean {
		name := m.Parameters[len(m.Parameters)-m.Mean.Len()+k].Name
		c := result.Coefficient{Part: part, Term: strings.TrimPrefix(name, "mean_"), Value: sd * value, SE: sd * standardErrors[name]}
		if k == 0 {
			c.Term, c.Value = "", c.Value+centre
		}
		all = append(all, c)
	}
	return slices.DeleteFunc(all, func(c result.Coefficient) bool { return !vec.Finite(c.Value + c.SE) })
}

// fitCurve predicts over the range of a plain regression's one input. That takes one more factorisation, which
// is left out where it would be felt; the test rows are then many, and trace the curve themselves.
func fitCurve(set *data.Set, fitted *gp.Fitted, searched bool) *result.Predictions {
	const fewestPoints, mostRows, mostAfterSearch = 200, 300, 1000
	train := set.Train
	if train.Dims() != 1 || train.Covariates != nil || train.Len() > mostAfterSearch || train.Len() > mostRows && !searched {
		return nil
	}
	low, high := vec.Range(set.All.Sites[0])
	x := floats.Span(make([]float64, min(max(fewestPoints, 3*set.All.Len()/2), mostAfterSearch)), low, high)
	estimates, err := fitted.Predict(context.Background(), slices.Collect(slices.Chunk(x, 1)))
	if err != nil {
		return nil // the run has its scores, and its figure falls back on the test rows
	}
	return new(eval.Packed([][]float64{x}, estimates))
}
