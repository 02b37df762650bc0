package data

import (
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// Z95 is the half-width of a normal's central 95% interval, in standard deviations.
const Z95 = 1.959963984540054

// Normals are predictions at a list of points, each normal on a transformed scale.
type Normals struct {
	Mean, SD  []float64 // SD is nil where the predictions have none
	Transform Transform
}

// Prediction is what a model says of a list of points.
type Prediction struct {
	Normals
	NoSD  string   // why SD is nil
	Notes []string // sentences that a reader must see
}

// Merge copies the prediction of some of so many points into its rows. The whole has sds only if every part has.
func (p *Prediction) Merge(part Prediction, rows []int, points int) {
	if p.Mean == nil {
		p.Mean, p.SD, p.Transform = make([]float64, points), make([]float64, points), part.Transform
	}
	if part.SD == nil {
		p.SD, p.NoSD = nil, part.NoSD
	}
	for k, i := range rows {
		p.Mean[i] = part.Mean[k]
		if p.SD != nil {
			p.SD[i] = part.SD[k]
		}
	}
	for _, note := range part.Notes {
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
}

// Estimates sums up the prediction at each point.
func (n Normals) Estimates() []Estimate {
	estimates := make([]Estimate, len(n.Mean))
	for i := range estimates {
		estimates[i] = n.At(i).Estimate()
	}
	return estimates
}

// At returns the prediction at point i.
func (n Normals) At(i int) Distribution {
	d := Distribution{mu: n.Mean[i], sigma: math.NaN(), transform: n.Transform}
	if n.SD != nil {
		d.sigma = n.SD[i]
	}
	return d
}

// Distribution is the prediction of one value. Where it has no sd, all but its mean is NaN.
type Distribution struct {
	mu, sigma float64
	transform Transform
}

// Normal returns a normal distribution.
func Normal(mean, sd float64) Distribution { return Distribution{mu: mean, sigma: sd} }

// Estimate is a prediction in the data's own units, with its central 95% interval.
type Estimate struct{ Mean, SD, Low, High float64 }

// Estimate sums the distribution up.
func (d Distribution) Estimate() Estimate {
	mean, sd := d.moments()
	low, high := d.Interval(Z95)
	return Estimate{mean, sd, low, high}
}

// Mean returns the mean.
func (d Distribution) Mean() float64 {
	mean, _ := d.moments()
	return mean
}

func (d Distribution) moments() (mean, sd float64) {
	mean, sd = d.mu, d.sigma
	variance := sd * sd
	if math.IsNaN(sd) {
		variance = 0
	}
	switch d.transform.kind {
	case "sqrt":
		mean, sd = mean*mean+variance, sd*math.Sqrt(4*mean*mean+2*variance)
	case "log":
		mean = vec.Exp(mean + variance/2)
		sd = mean * math.Sqrt(math.Expm1(sd*sd))
	}
	return mean / d.transform.factor(), sd / d.transform.factor()
}

// Interval returns the central one that reaches z standard deviations either way on the transformed scale.
func (d Distribution) Interval(z float64) (low, high float64) {
	low, high = d.mu-z*d.sigma, d.mu+z*d.sigma
	if d.transform.kind == "sqrt" {
		low, high = max(low, 0), max(high, 0)
	}
	return d.transform.Inverse(low), d.transform.Inverse(high)
}

// CRPS returns the continuous ranked probability score of a value, for a normal distribution:
// sd (z (2 Phi(z) - 1) + 2 phi(z) - 1/sqrt(pi)), with z the standardised error.
func (d Distribution) CRPS(y float64) float64 {
	err := y - d.mu
	if d.sigma == 0 {
		return math.Abs(err)
	}
	z := err / d.sigma
	return err*math.Erf(z/math.Sqrt2) + d.sigma*(math.Sqrt2*vec.Exp(-z*z/2)-1)/math.SqrtPi
}

// LogDensity returns that of a value, for a normal distribution.
func (d Distribution) LogDensity(y float64) float64 {
	z := (y - d.mu) / d.sigma
	return -z*z/2 - vec.Log(math.Sqrt2*math.SqrtPi*d.sigma)
}
