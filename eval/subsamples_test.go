package eval

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// held returns a kernel, given as the keys of an inline table, at its starting values. It is refitted to the same.
func held(set *data.Set, keys string) Subject {
	settings := gp.Settings{Model: fixture.Keys(keys + `, fit = "none"`)}
	return Subject{Data: set, Fitted: fixture.Must(gp.Start(set.Train, settings)), Settings: settings}
}

func scoringOf(metric string, s Settings) *Scoring {
	return fixture.Must(fixture.Must(ProtocolOf(metric)).With(data.DefaultSampling(), s))
}

func score(ctx context.Context, metric string, subject Subject, s Settings) result.Findings {
	return fixture.Must(scoringOf(metric, s).Score(ctx, subject))
}

// TestSubsampleScoresMatchGonum redoes each subsample with no table and none of covlab's linear algebra.
func TestSubsampleScoresMatchGonum(t *testing.T) {
	for _, kernel := range []string{`kernel = "neural"`, `kernel = "matern", velocity = [1, 0.5]`} {
		subject, settings := held(fixture.Wind(), kernel+", nugget = 0.05"), DefaultSettings()
		settings.Subsamples, settings.LikelihoodPoints, settings.EigenFloor = 40, 30, 0.01
		m, test := subject.Fitted.Model, subject.Data.Test
		m.Scale = 2
		sampler := fixture.Must(data.NewSampler(test, data.DefaultSampling()))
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
		for i := range settings.Subsamples {
			sampler.Split(&draw, rng.New(sharedSeed, rng.ErrorSubsample, i))
			k, y := drawn()
			n := draw.Inputs
			var alpha, predicted mat.VecDense
			fixture.Must(0, alpha.SolveVec(k.Slice(0, n, 0, n), mat.NewVecDense(n, y[:n])))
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
			findings := score(t.Context(), metric, subject, settings)
			mean, sd := stat.MeanStdDev(values, nil)
			if got := findings.Scores[metric]; !approx.Rel(got.Value, mean, 1e-8) || !approx.Rel(got.SE, stat.StdErr(sd, 40), 1e-8) {
				t.Errorf("%v: %s is %v (%v), want %v (%v)", kernel, metric, got.Value, got.SE, mean, stat.StdErr(sd, 40))
			}
		}
	}
}

func TestASingularSubsampleIsCountedAndTheRestGoOn(t *testing.T) {
	all := *fixture.Wind().All
	all.Sites = [][]float64{slices.Clone(all.Sites[0]), slices.Clone(all.Sites[1])}
	for _, axis := range all.Sites {
		axis[1] = axis[0]
	}
	settings := DefaultSettings()
	settings.Subsamples = 300
	got := score(t.Context(), "mse", held(&data.Set{All: &all, Train: &all, Test: &all}, `kernel = "exponential", nugget = 0`), settings).Scores["mse"]
	if _, scored := got.Blocks.Mean(); len(got.Failed) != 1 || scored < 150 || scored+len(got.Failed[0].Subsamples) != 300 || !(got.Value <= 2) {
		t.Errorf("scored %d at %v; failed %+v", scored, got.Value, got.Failed)
	}
}

func TestTotalsThatAModelCannotGiveAreBlank(t *testing.T) {
	start := fixture.Wind().All.Period(0, 100)
	set := &data.Set{All: start, Train: start, Test: start}
	const singular = `kernel = "squared-exponential", length_scale = 50, nugget = 0`
	for _, c := range [][3]string{{exactMetric, singular, "nugget"}, {vecchiaMetric, singular, "nugget"}, {vecchiaMetric, `kernel = "neural"`, "not a covariance"}} {
		if f := score(t.Context(), c[0], held(set, c[1]), DefaultSettings()); len(f.Scores) > 0 || !strings.Contains(f.Blank[c[0]], c[2]) {
			t.Errorf("%q: %+v", c, f)
		}
	}
}

func BenchmarkSubsamples(b *testing.B) {
	for _, kernel := range []string{"exponential", "neural"} {
		for _, metric := range []string{"mse", "loglik"} {
			b.Run(kernel+"/"+metric, func(b *testing.B) {
				subject := held(fixture.Wind(), `nugget = 1e-4, kernel = "`+kernel+`"`)
				for b.Loop() {
					score(b.Context(), metric, subject, DefaultSettings())
				}
			})
		}
	}
}
