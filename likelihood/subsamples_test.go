package likelihood

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
)

type postWeights struct {
	Hidden     [][]float64 `json:"hidden_weights"`
	HiddenBias []float64   `json:"hidden_bias"`
	Output     []float64   `json:"output_weights"`
	OutputBias float64     `json:"output_bias"`
}

func (w postWeights) flat() []float64 {
	return slices.Concat(slices.Concat(w.Hidden...), w.HiddenBias, w.Output, []float64{w.OutputBias})
}

func TestFreezingChangesNoScore(t *testing.T) {
	const window, points = 6, 21
	obs := fixture.WithGaps(fixture.WhiteNoise(1, 2, 9, 40), 0.2)
	sampler := fixture.Must(data.NewSampler(obs, data.Sampling{Window: window, Points: [2]int{2, 15}, Overlap: true}))
	for _, keys := range []string{`kernel = "exponential"`, `kernel = "neural"`} { // the second is not symmetric, and needs a shift
		m := fixture.Model(obs, keys, 0.1, 1)
		plain, frozen := NewSubsamples(m, obs, 0.01), NewSubsamples(m, obs, 0.01)
		frozen.Freeze(window, 1000, points)
		if frozen.table == nil {
			t.Fatal(keys, "has no table")
		}
		var w Workspace
		for k := range 20 {
			random := rng.New(1, rng.Training, k)
			sampler.Subset(&w.Draw, points, random)
			got, want := fixture.Must(frozen.LogDensity(&w)).LogDensity(), fixture.Must(plain.LogDensity(&w)).LogDensity()
			if !approx.Rel(got, want, 1e-9) {
				t.Errorf("%s: the log density is %v, want %v", keys, got, want)
			}
			sampler.Split(&w.Draw, random)
			if got, want := fixture.Must(frozen.SquaredError(&w)), fixture.Must(plain.SquaredError(&w)); !approx.Rel(got, want, 1e-9) {
				t.Errorf("%s: the squared error is %v, want %v", keys, got, want)
			}
		}
	}
}

func TestLossAndGradientMatchThePostsGraph(t *testing.T) {
	var reference struct {
		Nugget  float64
		Weights postWeights
		Cases   []struct {
			Inputs       [][]float64 `json:"input_points"`
			InputValues  []float64   `json:"input_values"`
			Outputs      [][]float64 `json:"output_points"`
			OutputValues []float64   `json:"output_values"`
			Prediction   []float64
			Loss         float64
			Gradient     postWeights
		}
	}
	text, err := os.ReadFile("../testdata/neural.json")
	fixture.Must(0, errors.Join(err, json.Unmarshal(text, &reference)))
	m := fixture.Model(fixture.Wind().All, `kernel = "neural"`, reference.Nugget, 1)
	copy(m.Values, reference.Weights.flat())
	for _, c := range reference.Cases {
		obs := &data.Observations{Sites: make([][]float64, 2), Timed: true, Value: slices.Concat(c.InputValues, c.OutputValues)}
		w := Workspace{Draw: data.Draw{Inputs: len(c.Inputs)}}
		for i, p := range slices.Concat(c.Inputs, c.Outputs) {
			obs.Sites[0], obs.Sites[1] = append(obs.Sites[0], p[0]), append(obs.Sites[1], p[1])
			obs.Site, obs.Step, w.Draw.Index = append(obs.Site, int32(i)), append(obs.Step, int32(p[2])), append(w.Draw.Index, i)
		}
		grad, want := make([]float64, len(m.Values)), c.Gradient.flat()
		solver := NewSubsamples(m, obs, 0)
		loss := fixture.Must(solver.ErrorLoss(grad, &w))
		if !approx.Rel(loss, c.Loss, 1e-8) {
			t.Errorf("loss %v, want %v", loss, c.Loss)
		}
		for i := range want {
			// A saturated unit's entries are near 1e-9, where the reference's own 1 - tanh^2 has rounded by 1e-16.
			if !approx.Abs(grad[i], want[i], 1e-16) && !approx.Rel(grad[i], want[i], 1e-8) {
				t.Errorf("%d inputs: gradient %d is %v, want %v", len(c.Inputs), i, grad[i], want[i])
			}
		}
		// Against the reference's predictions, the loss is the square of our distance from them.
		copy(obs.Value[len(c.Inputs):], c.Prediction)
		if loss := fixture.Must(solver.SquaredError(&w)); !approx.Abs(math.Sqrt(loss*float64(len(c.Prediction))), 0, 1e-8*floats.Norm(c.Prediction, 2)) {
			t.Errorf("predictions are off by %v", math.Sqrt(loss))
		}
	}
}
