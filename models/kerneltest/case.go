package kerneltest

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
)

// Stations returns noise with gaps, at stations in a square 300 wide. The last station has no value.
func Stations(sites, steps int) *data.Observations {
	random := rng.New(1, rng.Samples, 0)
	o := &data.Observations{Sites: positions(random, sites, 300), Timed: true, To: steps}
	for step := range int32(steps) {
		for site := range int32(sites - 1) {
			if random.Float64() > 0.2 {
				o.Site, o.Step, o.Value = append(o.Site, site), append(o.Step, step), append(o.Value, 1+float64(site%3+1)*random.Normal())
			}
		}
	}
	return o
}

// Rows returns a plain regression with the inputs x, by axis.
func Rows(x [][]float64, value func(i int) float64) *data.Observations {
	o := &data.Observations{Sites: x, To: 1}
	for i := range x[0] {
		o.Site, o.Step, o.Value = append(o.Site, int32(i)), append(o.Step, 0), append(o.Value, value(i))
	}
	return o
}

// positions returns n places in a square that lies away from the origin.
func positions(random *rng.Stream, n int, width float64) [][]float64 {
	axes := make([][]float64, 2)
	for a := range axes {
		for range n {
			axes[a] = append(axes[a], 50+width*random.Float64())
		}
	}
	return axes
}

// Case is a kernel built on some data, with values for its parameters.
// Use one to compare a kernel with its formula, which Check cannot know.
type Case struct {
	Kernel models.Kernel
	Traits models.Traits
	Theta  []float64
	Train  *data.Observations
}

// NewCase builds a kernel at its starting values. The axes are named east, north, x3, x4 and so on; a time axis is named time.
func NewCase(b models.Builder, train *data.Observations) (*Case, error) {
	axes := []data.Axis{{Name: "east"}, {Name: "north"}}[:min(2, len(train.Sites))]
	for len(axes) < len(train.Sites) {
		axes = append(axes, data.Axis{Name: fmt.Sprint("x", len(axes)+1)})
	}
	if train.Timed {
		axes = append(axes, data.Axis{Name: "time"})
	}
	kernel, err := b.Build(models.Context{Train: train, Axes: axes, Scales: models.ScalesOf(train), Random: rng.New(1, rng.Weights, 0)})
	if err != nil {
		return nil, err
	}
	c := &Case{Kernel: kernel, Traits: b.Traits(), Train: train}
	for _, p := range kernel.Parameters() {
		c.Theta = append(c.Theta, p.Start)
	}
	return c, nil
}

// unit returns the change in a parameter that counts as 1: a Positive or Unit parameter changes on the log or logit scale.
func unit(p models.Parameter, value float64) float64 {
	switch {
	case p.Range == models.Positive, p.Range == models.Period:
		return value
	case p.Range == models.Unit:
		return value * (1 - value)
	case p.Size != 0:
		return p.Size
	}
	return 1
}

// Perturbed returns the case with each estimated parameter moved at random, within its range.
func (c *Case) Perturbed(sd float64, seed int64) *Case {
	moved, random := *c, rng.New(seed, rng.Restart, 0)
	moved.Theta = slices.Clone(c.Theta)
	for i, p := range c.Kernel.Parameters() {
		value, change := c.Theta[i], sd*random.Normal()
		switch {
		case p.Held:
		case p.Range == models.Positive, p.Range == models.Period:
			moved.Theta[i] = p.Least + (value-p.Least)*math.Exp(change)
		case p.Range == models.Unit:
			moved.Theta[i] = 1 / (1 + (1-value)/value*math.Exp(-change))
		default:
			moved.Theta[i] += change * unit(p, value)
		}
	}
	return &moved
}

// Points returns n points, with repeats of sites and times, and with new sites if the kernel takes them.
func (c *Case) Points(n int) data.Points {
	random := rng.New(2, rng.Samples, 0)
	p := data.Points{Axes: make([][]float64, c.Train.Dims()), Timed: c.Train.Timed}
	for i := range n {
		site, offset := random.IntN(c.Train.SiteCount()), 0.0
		p.Site = append(p.Site, int32(site))
		if c.Traits.NewSites && i%4 == 3 {
			p.Site[i], offset = data.NewSite, 40*random.Float64()
		}
		for a, axis := range c.Train.Sites {
			p.Axes[a] = append(p.Axes[a], axis[site]+offset)
		}
		if c.Train.Timed {
			time := len(c.Train.Sites)
			p.Axes[time] = append(p.Axes[time], float64(20+random.IntN(1+n/5)))
		}
	}
	return p
}

// Matrix returns the kernel's values.
func (c *Case) Matrix(rows, cols data.Points) *mat.Dense {
	k := dirtyMatrix(rows, cols)
	c.Kernel.Eval(k, c.Theta, rows, cols, dirtyScratch())
	return k
}

// dirtyMatrix and dirtyScratch hold NaN, to show up a kernel that reads memory before it writes it.
func dirtyMatrix(rows, cols data.Points) *mat.Dense {
	return mat.NewDense(rows.Len(), cols.Len(), slices.Repeat([]float64{math.NaN()}, rows.Len()*cols.Len()))
}

func dirtyScratch() *models.Scratch {
	s := new(models.Scratch)
	floats.AddConst(math.NaN(), s.Floats(4096))
	s.Reset()
	return s
}

// Equal returns an error unless the matrices agree to a tolerance relative to the Frobenius norm. NaN agrees with nothing.
func Equal(got, want mat.Matrix, tolerance float64) error {
	var difference mat.Dense
	difference.Sub(got, want)
	gap, size := mat.Norm(&difference, 2), mat.Norm(want, 2)
	if !approx.Abs(gap, 0, tolerance*size) {
		return fmt.Errorf("off by %g in %g", gap, size)
	}
	return nil
}
