// Package optima is the benchmark of the default fit: seeded, made-up regressions, and the best log-likelihood that
// random restarts reach on each.
package optima

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/covlab/covlab/models/gp"
)

// Count is the number of problems for each seed.
const Count = 112

// Problem is a regression and the model to fit to it.
type Problem struct {
	Kind   string
	Kernel string // in short
	Model  gp.Keys
	X      [][]float64
	Y      []float64
	Period float64 // the true one, if there is one
}

func (p Problem) String() string {
	return fmt.Sprintf("%s, %d x %d, %s", p.Kind, len(p.X), len(p.X[0]), p.Kernel)
}

var kinds = []struct {
	name string
	make func(g generator, rows int) Problem
}{
	{"trend", trend}, {"scales", scales}, {"periods", periods}, {"irrelevant", irrelevant},
	{"replicates", replicates}, {"clusters", clusters}, {"noiseless", noiseless},
}

// largeRows are the rows of the last problems. The others have from 30 to 400, uniform in the logarithm.
var largeRows = []int{600, 1000, 600, 600, 1000, 2000, 600}

// New makes a problem, numbered from 0 to Count - 1. The kinds take turns.
func New(seed uint64, number int) Problem {
	g, kind := generator{rand.New(rand.NewPCG(seed, uint64(number)))}, kinds[number%len(kinds)]
	rows := int(g.logUniform(30, 400))
	if large := number - (Count - len(largeRows)); large >= 0 {
		rows = largeRows[large]
	}
	p := kind.make(g, rows)
	p.Kind = kind.name
	// Nothing should depend on the units.
	unit := g.logUniform(0.01, 1000)
	for _, x := range p.X {
		for a := range x {
			x[a] *= unit
		}
	}
	p.Period *= unit
	return p
}

type generator struct{ *rand.Rand }

// function is a made-up signal on the unit cube.
type function func(x []float64) float64

func (g generator) logUniform(low, high float64) float64 {
	return low * math.Pow(high/low, g.Float64())
}

func (g generator) pick[T any](choices ...T) T { return choices[g.IntN(len(choices))] }

// inputs are uniform in the unit cube. A single input is evenly spaced half the time.
func (g generator) inputs(rows, axes int) [][]float64 {
	x, even := make([][]float64, rows), axes == 1 && g.IntN(2) == 0
	for i := range x {
		for range axes {
			x[i] = append(x[i], g.Float64())
		}
		if even {
			x[i][0] = float64(i) / float64(rows)
		}
	}
	return x
}

// field is a sum of random waves along the first axes, with variance near 1 and correlation near exp(-(distance/length)^2).
func (g generator) field(axes int, length float64) function {
	const count = 40
	var waves [count][]float64 // a phase, and then a wave number for each axis
	for w := range waves {
		waves[w] = []float64{2 * math.Pi * g.Float64()}
		for range axes {
			waves[w] = append(waves[w], math.Sqrt2*g.NormFloat64()/length)
		}
	}
	return func(x []float64) (sum float64) {
		for _, wave := range waves {
			angle := wave[0]
			for a, number := range wave[1:] {
				angle += number * x[a]
			}
			sum += math.Sqrt(2.0/count) * math.Cos(angle)
		}
		return sum
	}
}

// resolvedField is a field whose length is from a few spacings of the rows to half the extent.
func (g generator) resolvedField(rows, axes int) function {
	return g.field(axes, g.logUniform(min(0.4, 2*math.Pow(float64(rows), -1/float64(axes))), 0.5))
}

// slope is a linear, quadratic or exponential trend along the first axis.
func (g generator) slope(height float64) function {
	shape := g.pick(func(x float64) float64 { return x }, func(x float64) float64 { return x * x }, func(x float64) float64 { return math.Exp(3*x) / 19 })
	return func(x []float64) float64 { return height * shape(x[0]) }
}

// observe adds up the functions and normal noise.
func (g generator) observe(k kernel, x [][]float64, noise float64, functions ...function) Problem {
	p := Problem{Kernel: k.name, Model: k.keys, X: x, Y: make([]float64, len(x))}
	for i := range x {
		p.Y[i] = noise * g.NormFloat64()
		for _, f := range functions {
			p.Y[i] += f(x[i])
		}
	}
	return p
}

func (g generator) noise() float64 { return g.logUniform(0.03, 0.6) }

func times(factor float64, f function) function {
	return func(x []float64) float64 { return factor * f(x) }
}

type kernel struct {
	name string
	keys gp.Keys
}

var (
	squared  = kernel{"se", gp.Keys{"kernel": "squared-exponential"}}
	matern   = kernel{"matern", gp.Keys{"kernel": "matern"}}
	smoother = kernel{"matern 2.5", gp.Keys{"kernel": "matern", "smoothness": 2.5}}
	rational = kernel{"rq", gp.Keys{"kernel": "rational-quadratic"}}
	periodic = kernel{"periodic", gp.Keys{"kernel": "periodic"}}
)

func sum(a, b kernel) kernel {
	return kernel{a.name + " + " + b.name, gp.Keys{"kernel": "sum", "parts": []any{a.keys, b.keys}}}
}

func product(a, b kernel) kernel {
	return kernel{a.name + " * " + b.name, gp.Keys{"kernel": "product", "parts": []any{a.keys, b.keys}}}
}

func (g generator) radial() kernel { return g.pick(squared, squared, matern, smoother, rational) }

func trend(g generator, rows int) Problem {
	axes := g.pick(1, 1, 2)
	return g.observe(g.radial(), g.inputs(rows, axes), g.noise(), g.slope(g.logUniform(2, 30)), g.resolvedField(rows, axes))
}

func scales(g generator, rows int) Problem {
	axes := g.pick(1, 1, 2)
	fine := g.field(axes, g.logUniform(1, 4)*math.Pow(float64(rows), -1/float64(axes))/float64(axes))
	k := g.pick(squared, g.radial(), sum(squared, squared), sum(squared, matern))
	return g.observe(k, g.inputs(rows, axes), g.noise()/2, g.field(axes, g.logUniform(0.15, 0.6)), times(g.logUniform(0.15, 1), fine))
}

func periods(g generator, rows int) Problem {
	period := 1 / g.logUniform(3, float64(rows)/8)
	var functions []function
	for harmonic := range 1 + g.IntN(3) {
		size, phase := g.logUniform(0.3, 1.5), 2*math.Pi*g.Float64()
		functions = append(functions, func(x []float64) float64 { return size * math.Sin(2*math.Pi*float64(harmonic+1)*x[0]/period+phase) })
	}
	k := periodic
	if g.IntN(4) > 0 {
		k = g.pick(sum(squared, periodic), sum(matern, periodic), sum(squared, product(squared, periodic)))
		functions = append(functions, g.slope(g.logUniform(1, 30)), times(g.logUniform(0.1, 1), g.field(1, 0.2)))
	}
	p := g.observe(k, g.inputs(rows, 1), g.noise(), functions...)
	p.Period = period
	return p
}

func irrelevant(g generator, rows int) Problem {
	relevant := g.pick(1, 2)
	return g.observe(g.radial(), g.inputs(rows, relevant+1+g.IntN(4)), g.noise(), g.resolvedField(rows, relevant))
}

func replicates(g generator, rows int) Problem {
	axes := g.pick(1, 1, 2)
	places, x := g.inputs(max(8, rows/(2+g.IntN(6))), axes), make([][]float64, rows)
	for i := range x {
		x[i] = append(x[i], places[i%len(places)]...)
	}
	return g.observe(g.radial(), x, g.noise(), g.resolvedField(len(places), axes))
}

func clusters(g generator, rows int) Problem {
	axes, width := g.pick(1, 2), g.logUniform(0.002, 0.05)
	centres, x := g.inputs(3+g.IntN(6), axes), make([][]float64, rows)
	for i := range x {
		for _, centre := range centres[i%len(centres)] {
			x[i] = append(x[i], centre+width*g.NormFloat64())
		}
	}
	return g.observe(g.radial(), x, g.noise(), g.field(axes, 0.3), times(g.logUniform(0.1, 1), g.field(axes, width)))
}

func noiseless(g generator, rows int) Problem {
	axes := g.pick(1, 2, 3)
	return g.observe(g.radial(), g.inputs(rows, axes), g.pick(0, 1e-3), g.resolvedField(rows, axes))
}
