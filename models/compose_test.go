package models_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/kerneltest"
)

// sheared is any kernel after a transform from outside the package, which adds shear times north to east.
type sheared struct{ models.Builder }

func (s sheared) Build(c models.Context) (models.Kernel, error) {
	k, err := s.Builder.Build(c)
	if err != nil {
		return nil, err
	}
	return models.Transformed(k, shear{}, c, c.Scales), nil
}

type shear struct{}

func (shear) Parameters() []models.Parameter { return []models.Parameter{{Name: "shear", Start: 0.5}} }

func (shear) Apply(theta []float64, p data.Points, _ *models.Scratch) (data.Points, models.TransformPullback) {
	north := p.Axes[1]
	p.Axes = slices.Clone(p.Axes)
	p.Axes[0] = slices.Clone(p.Axes[0])
	for i := range north {
		p.Axes[0][i] += theta[0] * north[i]
	}
	return p, func(grad []float64, byPoints, byMapped [][]float64) {
		for i := range north {
			grad[0] += byMapped[0][i] * north[i]
			byMapped[1][i] += theta[0] * byMapped[0][i]
			for a, byAxis := range byPoints {
				if byAxis != nil {
					byAxis[i] += byMapped[a][i]
				}
			}
		}
	}
}

// The periodic and Gneiting kernels have no gradient for their points, so they are differenced.
func TestAnyKernelTakesATransform(t *testing.T) {
	for _, keys := range []string{
		`kernel = "matern", velocity = "fit"`,
		`kernel = "periodic"`,
		`kernel = "product", parts = [{ kernel = "gneiting" }, { kernel = "exponential" }]`,
	} {
		c, err := kerneltest.NewCase(sheared{specOf(t, keys)}, kerneltest.Stations(7, 40))
		if err == nil {
			err = c.Check()
		}
		if err != nil {
			t.Errorf("%s: %v", keys, err)
		}
	}
}

// A squared exponential, and a product of them, is exp(-r^2) in its embedding.
func TestEmbeddingMakesTheCorrelationIsotropic(t *testing.T) {
	const drifting = `kernel = "squared-exponential", variance = 1, length_scale = [200, 90, 3], velocity = [40, -15]`
	for _, b := range []models.Builder{
		specOf(t, drifting),
		sheared{specOf(t, drifting)},
		specOf(t, `kernel = "product", parts = [{ `+drifting+` }, { kernel = "squared-exponential", variance = 1, length_scale = 70 }]`),
	} {
		c, err := kerneltest.NewCase(b, kerneltest.Stations(7, 40))
		if err != nil {
			t.Fatal(err)
		}
		p := c.Points(20)
		axes, want := models.Embed(c.Kernel, c.Theta, p), mat.NewDense(20, 20, nil)
		want.Apply(func(i, j int, _ float64) float64 {
			r := 0.0
			for _, axis := range axes {
				r = math.Hypot(r, axis[i]-axis[j])
			}
			return math.Exp(-r * r)
		}, want)
		wantEqual(t, "exp(-r^2)", c.Matrix(p, p), want, 1e-12)
	}
}

func TestSumWeighsItsPartsLengthsByVariance(t *testing.T) {
	const first = `{ kernel = "matern", variance = 3, length_scale = [10, 20, 1] }`
	train := kerneltest.Stations(7, 40)
	c := mustBuild(t, `kernel = "sum", parts = [`+first+`, { kernel = "matern", variance = 1, length_scale = [10, 5, 1e9] }]`, train)
	got, want := c.Kernel.(models.Metric).Lengths(c.Theta), []float64{10, 1 / math.Sqrt(0.75/400+0.25/25), 1 / math.Sqrt(0.75)}
	if !approx.Slices(got, want, 1e-9) {
		t.Errorf("the lengths are %v, want %v", got, want)
	}
	if c := mustBuild(t, `kernel = "sum", parts = [`+first+`, { kernel = "periodic" }]`, train); models.HasEmbedding(c.Kernel) {
		t.Error("a sum claims an embedding that one of its parts lacks")
	}
}

func TestSumForwardsStagesAndPenalties(t *testing.T) {
	train := kerneltest.Stations(7, 40)
	sum := mustBuild(t, `kernel = "sum", parts = [{ kernel = "neural-mixture" }, { kernel = "gneiting" }]`, train).Perturbed(0.3, 1)
	stages := sum.Kernel.(models.Staged).Stages()
	if len(stages) != 4 || !slices.Equal(stages[0].Fit, []string{"part2_nu", "part2_c"}) || !slices.Equal(stages[0].Without, []string{"nugget", "part2_lambda"}) {
		t.Errorf("the stages are %v", stages)
	}
	part, grad := mustBuild(t, `kernel = "neural-mixture"`, train), make([]float64, len(sum.Theta))
	got, want := sum.Kernel.(models.Penalised).Penalty(grad, sum.Theta), part.Kernel.(models.Penalised).Penalty(grad, sum.Theta)
	if want == 0 || !approx.Rel(got, want, 1e-12) {
		t.Errorf("the penalty is %v, want %v", got, want)
	}
}
