package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// Uncertainty says how well the data determine the estimated parameters. Each has a standard error, or is undetermined.
type Uncertainty struct {
	StandardErrors map[string]float64 `json:"standard_errors,omitempty"` // by name, in the parameter's own units
	Undetermined   []string           `json:"undetermined,omitempty"`
}

// mostParameters bounds the work that takes an evaluation or more for each free parameter.
const mostParameters = 64

// Uncertainty gives the errors of the covariance's parameters, and those of the mean's.
func (f *Fitted) Uncertainty(ctx context.Context) (Uncertainty, error) {
	u, err := f.covarianceUncertainty(ctx)
	if err != nil {
		return Uncertainty{}, err
	}
	err = f.addMeanErrors(ctx, &u)
	return u, err
}

// covarianceUncertainty inverts the observed information, at the cost of one gradient for each parameter.
// It is empty unless the fit converged to a maximum of the exact likelihood, with no network and at most 64 parameters.
func (f *Fitted) covarianceUncertainty(ctx context.Context) (Uncertainty, error) {
	m := f.Model.Clone()
	x := m.Free()
	if f.LogLikelihood == nil || f.Converged == nil || !*f.Converged || hasNetwork(m) || len(x) > mostParameters {
		return Uncertainty{}, nil
	}
	loss, _, err := Objective{Train: f.Train, Solver: f.Solver, Loss: DefaultLoss(), Unbatched: true}.Func(ctx, m)
	if err != nil {
		return Uncertainty{}, err
	}
	hessian, err := fit.Hessian(x, loss)
	if err != nil {
		return Uncertainty{}, ctx.Err() // a maximum beside a singular matrix has no curvature to measure
	}
	hessian.Scale(float64(f.Train.Len()), hessian)
	spreads := inverseRoots(hessian)
	if spreads == nil {
		return Uncertainty{}, nil
	}

	u, slopes := Uncertainty{StandardErrors: map[string]float64{}}, make([]float64, len(x))
	f.Model.FreeGradient(slopes, slices.Repeat([]float64{1}, len(m.Values)))
	for i, p := range m.Parameters {
		if p.Held {
			continue
		}
		if se := spreads[0] * math.Abs(slopes[0]); determined(p, f.Model.Values[i], spreads[0], se) {
			u.StandardErrors[p.Name] = se
		} else {
			u.Undetermined = append(u.Undetermined, p.Name)
		}
		spreads, slopes = spreads[1:], slopes[1:]
	}
	return u, nil
}

// flatSpread is the standard error, on the fitting scale, that stands for a direction in which the likelihood is flat.
// A larger one would spread the error of the differences to every parameter.
const flatSpread = 10

// inverseRoots returns the square roots of the diagonal of an information matrix's inverse, or nil if it is not finite.
func inverseRoots(information *mat.Dense) []float64 {
	size, _ := information.Dims()
	var eigen mat.EigenSym
	if math.IsNaN(0*mat.Sum(information)) || !eigen.Factorize(mat.NewSymDense(size, information.RawMatrix().Data), true) {
		return nil
	}
	roots := make([]float64, size)
	for k, value := range eigen.RawValues() {
		for i := range roots {
			roots[i] = math.Hypot(roots[i], eigen.RawQ().At(i, k)/math.Sqrt(max(value, 1.0/(flatSpread*flatSpread))))
		}
	}
	return roots
}

// determined reports whether a standard error means anything. spread is that on the fitting scale,
// so a positive parameter is determined if its standard error is below its value.
func determined(p models.Parameter, value, spread, se float64) bool {
	const mostSpread, mostShareOfPeriod = 1, 0.25
	if p.Range == models.Period {
		return spread < 0.9*flatSpread && se < mostShareOfPeriod*value
	}
	return spread < mostSpread
}

// addMeanErrors adds those of generalised least squares, which take the covariance as known. A fit by squared error
// does not determine its size, and so has none.
func (f *Fitted) addMeanErrors(ctx context.Context, u *Uncertainty) error {
	if !estimatesMean(f.Model) || f.Objective == "mse" {
		return nil
	}
	posterior, err := f.Given(ctx, f.Train, nil)
	if err != nil {
		return err
	}
	if u.StandardErrors == nil {
		u.StandardErrors = map[string]float64{}
	}
	terms := f.Model.Parameters[len(f.Model.Values)-f.Model.Mean.Len():]
	for k, p := range terms {
		column := make([]float64, len(terms))
		column[k] = 1
		posterior.trend.Information.Solve(column)
		u.StandardErrors[p.Name] = math.Sqrt(column[k])
	}
	return nil
}
