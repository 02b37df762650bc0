// Package field kriges one number over a network of stations, such as their mean level.
// It gives the same bits on every CPU, since prepared values rest on it.
package field

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// Site is a place, with the covariates that inform the trend.
type Site struct {
	East, North float64
	Covariates  []float64
}

// Input is an estimate at a station, with the variance of its error.
type Input struct {
	Site
	Value, Noise float64
}

// Field is a linear trend in the covariates, plus a process with the covariance
//
//	sill exp(-d/length) + nugget (0.9 exp(-d/micro) + 0.1 [same site]).
//
// micro is a small share of the stations' spacing, so most of what is a station's own also holds a few steps away.
// It serves many goroutines at once.
type Field struct {
	inputs []Input
	covariance
	tree *nearest.Tree

	terms     []term
	trend     linalg.Regression
	inflation float64 // of variances, since the covariance is itself estimated

	whole func() neighbourhood // of all the inputs
}

// term is a covariate less its mean.
type term struct {
	covariate int
	centre    float64
}

type covariance struct{ sill, length, nugget, micro float64 }

const (
	whiteShare = 0.1

	// A prediction is conditioned on all the inputs up to mostWhole, and otherwise on its nearest.
	mostWhole, neighbours = 100, 64
)

func distances(dst []float64, from Site, to []Site) {
	for j, site := range to {
		east, north := site.East-from.East, site.North-from.North
		dst[j] = math.Sqrt(math.FMA(east, east, north*north))
	}
}

// at replaces distances between different sites by their covariances. work is as long.
func (c covariance) at(d, work []float64) {
	vec.ScaleTo(work, -1/c.micro, d)
	vec.ExpTo(work, work)
	vec.ScaleTo(d, -1/c.length, d)
	vec.ExpTo(d, d)
	vec.ScaleTo(d, c.sill, d)
	vec.Axpy(d, c.nugget*(1-whiteShare), work)
}

// between returns the covariances of one list of sites with another.
func (c covariance) between(rows, cols []Site, s *linalg.Scratch) *mat.Dense {
	k, work := s.Matrix(len(rows), len(cols)), s.Floats(len(cols))
	for i, site := range rows {
		distances(k.RawRowView(i), site, cols)
		c.at(k.RawRowView(i), work)
	}
	return k
}

// among returns the covariance of sites in the upper triangle of a matrix.
func (c covariance) among(sites []Site, s *linalg.Scratch) *mat.Dense {
	k, work := s.Matrix(len(sites), len(sites)), s.Floats(len(sites))
	for i, site := range sites {
		row := k.RawRowView(i)[i:]
		distances(row, site, sites[i:])
		c.at(row, work[i:])
		row[0] = c.sill + c.nugget
	}
	return k
}

func sitesOf(inputs []Input) []Site {
	sites := make([]Site, len(inputs))
	for i, in := range inputs {
		sites[i] = in.Site
	}
	return sites
}

// basis returns the trend's columns at the sites, the constant first.
func (f *Field) basis(sites []Site) [][]float64 {
	columns := [][]float64{slices.Repeat([]float64{1}, len(sites))}
	for _, t := range f.terms {
		column := make([]float64, len(sites))
		for i, site := range sites {
			column[i] = site.Covariates[t.covariate] - t.centre
		}
		columns = append(columns, column)
	}
	return columns
}

// neighbourhood is some inputs, with their covariance A = U'U factorised.
type neighbourhood struct {
	sites  []Site
	factor linalg.Cholesky
	basis  [][]float64 // U'^-1 F
	values []float64   // U'^-1 y
}

// condition fails only for a covariance that the search for it would refuse.
func (f *Field) condition(c covariance, inputs []Input, s *linalg.Scratch) (n neighbourhood, err error) {
	n.sites, n.values = sitesOf(inputs), make([]float64, len(inputs))
	a := c.among(n.sites, s)
	for i, in := range inputs {
		a.Set(i, i, a.At(i, i)+in.Noise)
		n.values[i] = in.Value
	}
	if n.factor, err = linalg.NewCholesky(a, s); err != nil {
		return n, err
	}
	n.basis = f.basis(n.sites)
	for _, column := range append(slices.Clip(n.basis), n.values) {
		n.factor.Forward(column)
	}
	return n, nil
}

// krige returns the means at the sites, and W and R such that their errors have the covariance K - W'W + R'R.
func (f *Field) krige(n neighbourhood, sites []Site, s *linalg.Scratch) (means []float64, white, trend *mat.Dense) {
	white = f.between(n.sites, sites, s)
	n.factor.ForwardMatrix(white, s)
	means, kriged, basis := make([]float64, len(sites)), s.Floats(len(sites)), f.basis(sites)
	linalg.MulVec(means, white, linalg.Transposed, n.values)
	for k, column := range basis {
		linalg.MulVec(kriged, white, linalg.Transposed, n.basis[k])
		vec.SubTo(column, column, kriged)
		vec.Axpy(means, f.trend.Coefficients[k], column)
	}
	return means, white, f.trend.Errors(basis)
}

// near returns the neighbourhood of the sites, of at most count inputs for each, without one input; -1 leaves none out.
func (f *Field) near(sites []Site, count, without int, s *linalg.Scratch) neighbourhood {
	if len(f.inputs) <= mostWhole && without < 0 {
		return f.whole()
	}
	search := f.tree.Search()
	var index []int
	for _, site := range sites {
		found := slices.DeleteFunc(search.Nearest([]float64{site.East, site.North}, count+1), func(i int) bool { return i == without })
		index = append(index, found[:min(count, len(found))]...)
	}
	slices.Sort(index)
	var inputs []Input
	for _, i := range slices.Compact(index) {
		inputs = append(inputs, f.inputs[i])
	}
	const mostJoint = 3000
	if len(inputs) > mostJoint && count > 1 {
		return f.near(sites, count/2, without, s)
	}
	n, _ := f.condition(f.covariance, inputs, s) // the nugget keeps it definite
	return n
}

var scratches = sync.Pool{New: func() any { return new(linalg.Scratch) }}

// At returns the mean and the variance of the field at a new site.
func (f *Field) At(site Site) (mean, variance float64) { return f.Without(-1, site) }

// Without is At, from all the inputs but one. The trend still rests on all of them.
func (f *Field) Without(input int, site Site) (mean, variance float64) {
	if input >= 0 && len(f.inputs) == 1 {
		return f.inputs[0].Value, math.Inf(1)
	}
	s := scratches.Get().(*linalg.Scratch)
	defer scratches.Put(s)
	s.Reset()
	sites := []Site{site}
	means, white, trend := f.krige(f.near(sites, neighbours, input, s), sites, s)
	var explained, added [1]float64
	linalg.AddColumnProducts(explained[:], white, white)
	linalg.AddColumnProducts(added[:], trend, trend)
	return means[0], float64(f.inflation * (f.sill + f.nugget - explained[0] + added[0]))
}

// Errors returns a function that draws the field's departures from its means, jointly at one or more new sites.
func (f *Field) Errors(sites []Site) (func(random *rng.Stream) []float64, error) {
	s := new(linalg.Scratch)
	_, white, trend := f.krige(f.near(sites, neighbours, -1, s), sites, s)
	k := f.among(sites, s)
	linalg.AddMul(k, -1, white, linalg.Transposed, white, linalg.Plain, s)
	linalg.AddMul(k, 1, trend, linalg.Transposed, trend, linalg.Plain, s)
	root, err := linalg.NewCholesky(k, s)
	return func(random *rng.Stream) []float64 { return root.Draw(math.Sqrt(f.inflation), random.Normal) }, err
}

// Coefficient is one of the trend's, by generalised least squares.
type Coefficient struct {
	Covariate int // -1 for the constant
	Value, SE float64
}

// Trend lists the coefficients, the constant first.
func (f *Field) Trend() []Coefficient {
	all := make([]Coefficient, len(f.trend.Coefficients))
	for k, value := range f.trend.Coefficients {
		unit := make([]float64, len(all))
		unit[k] = 1
		f.trend.Information.Forward(unit)
		all[k] = Coefficient{Covariate: -1, Value: value, SE: math.Sqrt(f.inflation * vec.Dot(unit, unit))}
		if k > 0 {
			all[k].Covariate = f.terms[k-1].covariate
		}
	}
	return all
}
