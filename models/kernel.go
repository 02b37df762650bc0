// Package models holds the covariance kernels, one to a file, and the registry that names them.
package models

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
)

// Scratch hands out working memory that stays valid until its owner resets it.
type Scratch = linalg.Scratch

// Stream is a source of random numbers that are the same on every CPU.
type Stream = rng.Stream

// Kernel is a function of two points. It holds no parameter values and no working
// memory, so one kernel serves many goroutines.
type Kernel interface {
	// Parameters lists the entries of theta, with their starting values.
	Parameters() []Parameter

	// Eval sets dst[i][j] to k(rows[i], cols[j]); a lag is column point minus row point.
	// The pullback is valid while theta, dst, the points and the scratch are left alone.
	Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback
}

// Pullback adds sum_ij weights[i][j] dk_ij/dtheta to grad. It may overwrite weights.
type Pullback func(grad []float64, weights *mat.Dense)

// Traits are the properties that a kernel guarantees. Code asks for these, never for a kernel's name.
type Traits struct {
	Definite   bool // symmetric and positive semi-definite for all parameter values
	Stationary bool // depends on the two times only through their lag
	NewSites   bool // has values at places where nothing was observed
	Random     bool // draws its starting values, so runs differ by seed
}

// Builder is a kernel's settings: a pointer to a struct whose fields carry a toml tag,
// a help tag, and optionally min, above, max and oneof tags.
type Builder interface {
	Traits() Traits

	// Build makes the kernel. It is quick, and its errors name the setting at fault.
	Build(c Context) (Kernel, error)
}

// Context is what a kernel may know when it is built.
type Context struct {
	Train   *data.Observations
	Axes    []data.Axis
	Degrees bool    // positions are degrees, used as plane coordinates
	Scales  Scales  // of Train
	Random  *Stream // for starting values

	timeOnly    bool // the one axis is the time of station data, chosen with axes
	angleFitted bool // the space axes turn while the kernel is fitted
}

// Scales are typical sizes in the training data, for starting values that suit any units.
// Every entry is positive.
type Scales struct {
	Variance float64   // mean square of the values
	Centre   []float64 // by axis, the middle of the range; of any sign
	Extent   []float64 // by axis, the range; east and north share the larger of theirs, and an input's leaves out its wide gaps
	Spacing  []float64 // by axis, the usual distance between neighbours; 1 for time
}
