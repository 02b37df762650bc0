package eval

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
)

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// windTask returns a model at its starting values, on the wind data as the post prepared them.
func windTask(t testing.TB, nugget models.Value, kernel map[string]any) Task {
	source, preparation := data.DefaultSource(), data.DefaultPreparation()
	source.Builtin = "irish-wind"
	preparation.Transform, preparation.Season, preparation.Coordinates = "sqrt", "polynomial", "degrees"
	table, err := data.Read(source, "")
	succeed(t, err)
	set, err := data.Prepare(table, preparation)
	succeed(t, err)
	spec, err := models.NewSpec(kernel)
	succeed(t, err)
	model, err := models.New(spec.Builder, nugget, models.NewContext(set, set.Train, rng.New(1, rng.Weights, 0)))
	succeed(t, err)
	return Task{Data: set, Sampling: data.DefaultSampling(), Settings: DefaultSettings(), Model: model}
}

type postWeights struct {
	Hidden     [][]float64 `json:"hidden_weights"`
	HiddenBias []float64   `json:"hidden_bias"`
	Output     []float64   `json:"output_weights"`
	OutputBias float64     `json:"output_bias"`
}

func (w postWeights) flat() []float64 {
	return slices.Concat(slices.Concat(w.Hidden...), w.HiddenBias, w.Output, []float64{w.OutputBias})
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
	succeed(t, err)
	succeed(t, json.Unmarshal(text, &reference))
	m := windTask(t, models.Fixed(reference.Nugget), map[string]any{"kernel": "neural"}).Model
	copy(m.Values, reference.Weights.flat())
	for _, c := range reference.Cases {
		obs := &data.Observations{Sites: make([][]float64, 2), Timed: true, Value: slices.Concat(c.InputValues, c.OutputValues)}
		w := workspace{draw: data.Draw{Inputs: len(c.Inputs)}}
		for i, p := range slices.Concat(c.Inputs, c.Outputs) {
			obs.Sites[0], obs.Sites[1] = append(obs.Sites[0], p[0]), append(obs.Sites[1], p[1])
			obs.Site, obs.Step, w.draw.Index = append(obs.Site, int32(i)), append(obs.Step, int32(p[2])), append(w.draw.Index, i)
		}
		grad, want := make([]float64, len(m.Values)), c.Gradient.flat()
		loss, err := errorLoss(grad, m, obs, &w)
		succeed(t, err)
		if !scalar.EqualWithinRel(loss, c.Loss, 1e-8) {
			t.Errorf("loss %v, want %v", loss, c.Loss)
		}
		for i := range want {
			// A saturated unit's entries are near 1e-9, where the reference's own 1 - tanh^2 has rounded by 1e-16.
			if !scalar.EqualWithinAbs(grad[i], want[i], 1e-16) && !scalar.EqualWithinRel(grad[i], want[i], 1e-8) {
				t.Errorf("%d inputs: gradient %d is %v, want %v", len(c.Inputs), i, grad[i], want[i])
			}
		}
		// Against the reference's predictions, the loss is the square of our distance from them.
		copy(obs.Value[len(c.Inputs):], c.Prediction)
		if loss, _ := errorLoss(grad, m, obs, &w); math.Sqrt(loss*float64(len(c.Prediction))) > 1e-8*floats.Norm(c.Prediction, 2) {
			t.Errorf("predictions are off by %v", math.Sqrt(loss))
		}
	}
}

func TestObjectiveGradientsMatchFiniteDifferences(t *testing.T) {
	for _, kernel := range []map[string]any{{"kernel": "neural", "hidden": 2}, {"kernel": "exponential", "velocity": "fit"}} {
		task := windTask(t, models.Value{Numbers: []float64{0.3}}, kernel)
		task.Model.Scale, task.Sampling.Overlap, task.Settings.EigenFloor = 1.5, true, 0.1
		for _, c := range []struct {
			kind   string
			points int
		}{{"mse", 0}, {"loglik", 20}, {"loglik", 70}, {"loglik", 260}} {
			f, _, err := Objective{
				Model: task.Model, Kind: c.kind, Train: task.Data.Train, Sampling: task.Sampling, Settings: task.Settings, Points: c.points, Batches: 1 + 20/max(c.points, 10),
			}.Func(t.Context())
			succeed(t, err)
			x := task.Model.Free()
			got := make([]float64, len(x))
			want := fd.Gradient(nil, func(x []float64) float64 {
				loss, err := f(got, x, 0)
				succeed(t, err)
				return loss
			}, x, &fd.Settings{Formula: fd.Central})
			_, err = f(got, x, 0)
			if succeed(t, err); floats.Distance(got, want, 2) > 1e-5*floats.Norm(want, 2) {
				t.Errorf("%v, %+v: got %v, want %v", kernel, c, got, want)
			}
		}
	}
}

// TestSubsampleScoresMatchGonum redoes each subsample with no table and none of covlab's linear algebra.
func TestSubsampleScoresMatchGonum(t *testing.T) {
	for _, kernel := range []map[string]any{{"kernel": "neural"}, {"kernel": "matern", "velocity": []any{1, 0.5}}} {
		task := windTask(t, models.Fixed(0.05), kernel)
		task.Model.Scale, task.Settings.Subsamples, task.Settings.LikelihoodPoints, task.Settings.EigenFloor = 2, 40, 30, 0.01
		m, test := task.Model, task.Data.Test
		sampler, err := data.NewSampler(test, task.Sampling)
		succeed(t, err)
		var draw data.Draw
		drawn := func() (*mat.Dense, []float64) {
			var points data.Points
			test.Gather(&points, draw.Index)
			k := mat.NewDense(points.Len(), points.Len(), nil)
			m.Cross(k, points, points)
			for i := range draw.Inputs {
				k.Set(i, i, k.At(i, i)+2*0.05)
			}
			return k, test.Values(make([]float64, len(draw.Index)), draw.Index)
		}
		want := map[string][]float64{}
		for i := range task.Settings.Subsamples {
			sampler.Split(&draw, rng.New(sharedSeed, rng.ErrorSubsample, i))
			k, y := drawn()
			n := draw.Inputs
			var alpha, predicted mat.VecDense
			succeed(t, alpha.SolveVec(k.Slice(0, n, 0, n), mat.NewVecDense(n, y[:n])))
			predicted.MulVec(k.Slice(n, len(y), 0, n), &alpha)
			want["mse"] = append(want["mse"], math.Pow(floats.Distance(predicted.RawVector().Data, y[n:], 2), 2)/float64(len(y)-n))

			sampler.Subset(&draw, 30, rng.New(sharedSeed, rng.LikelihoodSubsample, i))
			k, y = drawn()
			k.Add(k, mat.DenseCopyOf(k.T()))
			k.Scale(0.5, k)
			symmetric := mat.NewSymDense(30, k.RawMatrix().Data)
			var eigen mat.EigenSym
			eigen.Factorize(symmetric, false)
			for j := range 30 {
				symmetric.SetSym(j, j, symmetric.At(j, j)+max(0, 0.01-eigen.Values(nil)[0]))
			}
			normal, _ := distmv.NewNormal(make([]float64, 30), symmetric, nil)
			want["loglik"] = append(want["loglik"], normal.LogProb(y))
		}
		for metric, values := range want {
			protocol, _ := ProtocolOf(metric)
			findings, err := protocol.Score(t.Context(), task)
			succeed(t, err)
			mean, sd := stat.MeanStdDev(values, nil)
			if got := findings.Scores[metric]; !scalar.EqualWithinRel(got.Value, mean, 1e-8) || !scalar.EqualWithinRel(got.SE, stat.StdErr(sd, 40), 1e-8) {
				t.Errorf("%v: %s is %v (%v), want %v (%v)", kernel, metric, got.Value, got.SE, mean, stat.StdErr(sd, 40))
			}
		}
	}
}

func TestASingularSubsampleIsCountedAndTheRestGoOn(t *testing.T) {
	task := windTask(t, models.Fixed(0), map[string]any{"kernel": "exponential"})
	for _, axis := range task.Data.Test.Sites {
		axis[1] = axis[0]
	}
	task.Settings.Subsamples = 300
	findings, err := scoreSquaredError(t.Context(), task)
	succeed(t, err)
	score := findings.Scores["mse"]
	if _, scored := meanOf(score.Blocks); len(score.Failed) != 1 || scored < 150 || scored+len(score.Failed[0].Subsamples) != 300 || score.Value > 2 {
		t.Errorf("scored %d at %v; failed %+v", scored, score.Value, score.Failed)
	}
}

func TestDriftIsClaimedOnlyWhereTheDataAgree(t *testing.T) {
	for east, claimed := range map[float64]bool{3: true, -3: false} { // Irish weather moves east
		findings, err := Shape.Score(t.Context(), windTask(t, models.Fixed(0.05), map[string]any{"kernel": "matern", "length_scale": []any{8, 5, 1.4}, "velocity": []any{east, 0.7}}))
		succeed(t, err)
		v := findings.Values
		if speed, ok := v["drift_speed"]; math.Hypot(v["drift_east"]-east, v["drift_north"]-0.7) > 1e-3 || ok != claimed || ok && math.Abs(speed-math.Hypot(3, 0.7)) > 1e-3 {
			t.Errorf("velocity %v: got %v", east, v)
		}
	}
}

func BenchmarkTrainingStep(b *testing.B) {
	for _, c := range [][2]string{{"neural", "mse"}, {"neural", "loglik"}, {"exponential", "mse"}, {"exponential", "loglik"}} {
		b.Run(c[0]+"/"+c[1], func(b *testing.B) {
			task := windTask(b, models.Fixed(1e-4), map[string]any{"kernel": c[0]})
			f, _, err := Objective{Model: task.Model, Kind: c[1], Train: task.Data.Train, Sampling: task.Sampling, Settings: task.Settings, Points: 100, Batches: 1}.Func(b.Context())
			succeed(b, err)
			x, grad := task.Model.Free(), task.Model.Free()
			for batch := 0; b.Loop(); batch++ {
				_, err := f(grad, x, batch)
				succeed(b, err)
			}
		})
	}
}

func BenchmarkSubsamples(b *testing.B) {
	for _, kernel := range []string{"exponential", "neural"} {
		for _, metric := range []string{"mse", "loglik"} {
			b.Run(kernel+"/"+metric, func(b *testing.B) {
				task := windTask(b, models.Fixed(1e-4), map[string]any{"kernel": kernel})
				protocol, _ := ProtocolOf(metric)
				for b.Loop() {
					_, err := protocol.Score(b.Context(), task)
					succeed(b, err)
				}
			})
		}
	}
}
