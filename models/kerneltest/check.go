// Package kerneltest checks that a kernel keeps the contract of package models. It serves covlab's kernels and yours:
//
//	if err := kerneltest.Check(new(mySettings)); err != nil {
//		t.Error(err)
//	}
package kerneltest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/BurntSushi/toml"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// Check builds a kernel on station data and on a plain regression with two inputs, and returns every fault that it finds.
// The kernel may refuse one of the two. b is a kernel's settings, or a [models.Spec].
//
// It checks the gradients for the parameters and the points against finite differences, zero lags included;
// the traits; large matrices against single entries; the optional interfaces; and the settings' round trip through TOML.
// A value that is NaN is a fault.
func Check(b models.Builder) error {
	rows := Rows(positions(rng.New(1, rng.Samples, 0), 12, 100), func(i int) float64 { return float64(i%5) - 2 })
	faults, refusals := []error{labelled("settings", checkRoundTrip(b))}, []error{}
	for i, train := range []*data.Observations{Stations(7, 40), rows} {
		kind := []string{"station data", "plain regression"}[i]
		c, err := NewCase(b, train)
		if err != nil {
			refusals = append(refusals, labelled(kind, err))
			continue
		}
		faults = append(faults, labelled(kind, c.Check()))
	}
	if len(refusals) == 2 {
		faults = append(faults, refusals...)
	}
	return errors.Join(faults...)
}

// Check runs the checks of the function Check on one case, for a kernel that needs other data.
func (c *Case) Check() error {
	moved := c.Perturbed(0.3, 1)
	return errors.Join(
		labelled("parameters", c.checkParameters()),
		labelled("gradient", moved.checkGradient()),
		labelled("gradient for the points", moved.checkPointGradient()),
		labelled("single entries", moved.checkSingleEntries()),
		labelled("definite", c.checkDefinite()),
		labelled("stationary", moved.checkStationary()),
		labelled("lengths", moved.checkLengths()),
		labelled("embedding", moved.checkEmbedding()),
	)
}

func labelled(label string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", label, err)
}

// checkRoundTrip writes the settings as TOML, and reads them back.
func checkRoundTrip(b models.Builder) error {
	spec, isSpec := b.(models.Spec)
	before := settings.Table(b)
	if isSpec {
		before = spec.Setting().(map[string]any)
	}
	text, err := toml.Marshal(before)
	if err != nil {
		return err
	}
	var table map[string]any
	if err := toml.Unmarshal(text, &table); err != nil {
		return err
	}
	var after any
	if isSpec {
		if spec, err = models.NewSpec(table); err != nil {
			return err
		}
		after = spec.Setting()
	} else {
		again := reflect.New(reflect.Indirect(reflect.ValueOf(b)).Type()).Interface()
		if err := settings.Bind(table, again); err != nil {
			return err
		}
		after = settings.Table(again)
	}
	if !reflect.DeepEqual(after, before) {
		return fmt.Errorf("%v came back as %v", before, after)
	}
	return nil
}

// checkParameters wants finite starts, distinct names, and stages that use only those names.
func (c *Case) checkParameters() error {
	named := map[string]bool{"nugget": true}
	for i, p := range c.Kernel.Parameters() {
		switch {
		case named[p.Name]:
			return fmt.Errorf("the name %s is taken", p.Name)
		case !vec.Finite(p.Start):
			return fmt.Errorf("parameter %d starts at %v", i, p.Start)
		}
		named[p.Name] = p.Name != ""
	}
	if staged, ok := c.Kernel.(models.Staged); ok {
		for _, stage := range staged.Stages() {
			for _, name := range slices.Concat(stage.Fit, stage.Without) {
				if !named[name] {
					return fmt.Errorf("a stage names %q, which is no parameter", name)
				}
			}
		}
	}
	return nil
}

// checkSingleEntries compares a large matrix with entries evaluated one at a time.
func (c *Case) checkSingleEntries() error {
	points := c.Points(270)
	rows := points.Slice(100, 141)
	whole := c.Matrix(rows, points)
	single := mat.DenseCopyOf(whole)
	for j := 0; j < points.Len(); j += 2 {
		i := j % rows.Len()
		single.Set(i, j, c.Matrix(rows.Slice(i, i+1), points.Slice(j, j+1)).At(0, 0))
	}
	return Equal(whole, single, 1e-12)
}

// checkDefinite tries parameters ever further from their starts.
func (c *Case) checkDefinite() error {
	if !c.Traits.Definite {
		return nil
	}
	points := c.Points(50)
	for seed := range int64(4) {
		k := c.Perturbed(float64(seed), seed).Matrix(points, points)
		if err := Equal(k.T(), k, 1e-13); err != nil {
			return fmt.Errorf("the transpose is %w", err)
		}
		var eigen mat.EigenSym
		if !eigen.Factorize(mat.NewSymDense(points.Len(), k.RawMatrix().Data), false) {
			return errors.New("the matrix has no eigenvalues")
		}
		values := eigen.Values(nil)
		least, greatest := values[0], slices.Max(values)
		if definite := greatest > 0 && least >= -1e-12*greatest; !definite {
			return fmt.Errorf("the eigenvalues run from %g to %g", least, greatest)
		}
	}
	return nil
}

func (c *Case) checkStationary() error {
	if !c.Traits.Stationary || !c.Train.Timed {
		return nil
	}
	points, later := c.Points(21), c.Points(21)
	floats.AddConst(1e6, later.Axes[len(c.Train.Sites)])
	return labelled("a million steps later", Equal(c.Matrix(later, later), c.Matrix(points, points), 1e-12))
}

func (c *Case) checkLengths() error {
	metric, ok := c.Kernel.(models.Metric)
	if !ok {
		return nil
	}
	lengths := metric.Lengths(c.Theta)
	if len(lengths) != c.Train.Dims() || slices.ContainsFunc(lengths, func(l float64) bool { return !vec.Finite(l) || l <= 0 }) {
		return fmt.Errorf("%v are not %d positive numbers", lengths, c.Train.Dims())
	}
	return nil
}

// checkEmbedding wants a point's coordinates not to depend on the other points.
func (c *Case) checkEmbedding() error {
	const n, from = 21, 5
	points := c.Points(n)
	last := models.Embed(c.Kernel, c.Theta, points.Slice(from, n))
	for a, axis := range models.Embed(c.Kernel, c.Theta, points) {
		if err := Equal(mat.NewVecDense(n-from, last[a]), mat.NewVecDense(n-from, axis[from:]), 1e-12); err != nil {
			return fmt.Errorf("axis %d, without the first points, is %w", a, err)
		}
	}
	return nil
}
