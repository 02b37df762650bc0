package gp_test

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
)

const (
	networkStations, networkSteps = 24, 30
	anomalyLength, anomalyMemory  = 0.8, 0.5
)

// network is stations in the unit square, and the truth at further places, under fields of levels, sds and anomalies.
type network struct {
	posterior *gp.Posterior
	fitted    *gp.Fitted
	truth     [][]float64 // by step and place
}

// fieldDraws returns a function that draws a field with the correlation exp(-d/length) at the places.
func fieldDraws(places [][2]float64, length float64, random *rng.Stream) func() []float64 {
	k := mat.NewSymDense(len(places), nil)
	for i, a := range places {
		for j, b := range places[:i+1] {
			k.SetSym(i, j, math.Exp(-math.Hypot(a[0]-b[0], a[1]-b[1])/length))
		}
	}
	var factor mat.Cholesky
	factor.Factorize(k)
	return func() []float64 {
		white := mat.NewVecDense(len(places), nil)
		for i := range places {
			white.SetVec(i, random.Normal())
		}
		var draw mat.VecDense
		draw.MulVec(factor.RawU().T(), white)
		return draw.RawVector().Data
	}
}

// newNetwork holds the anomalies' kernel at the true one, so that what is tested is the uncertainty of the levels.
func newNetwork(ctx context.Context, seed int64, further [][2]float64) network {
	random := rng.New(seed, rng.Diagnostics, 0)
	var places [][2]float64
	for range networkStations {
		places = append(places, [2]float64{random.Float64(), random.Float64()})
	}
	places = append(places, further...)
	levels, logSDs, fresh := fieldDraws(places, 0.4, random)(), fieldDraws(places, 0.6, random)(), fieldDraws(places, anomalyLength, random)
	var n network
	var rows [][]float64
	var values []float64
	anomalies := fresh()
	for step := range networkSteps {
		now := make([]float64, len(places))
		for i, e := range fresh() {
			anomalies[i] = anomalyMemory*anomalies[i] + math.Sqrt(1-anomalyMemory*anomalyMemory)*e
			now[i] = 10 + 3*levels[i] + math.Exp(0.2*logSDs[i])*anomalies[i]
		}
		for i, place := range places[:networkStations] {
			rows, values = append(rows, []float64{place[0], place[1], float64(step)}), append(values, now[i])
		}
		n.truth = append(n.truth, now[networkStations:])
	}
	n.fitted = fixture.Must(gp.Fit(ctx, fixture.Must(data.FromStations(rows, values)), gp.Settings{Model: gp.Keys{
		"kernel": "product", "fit": "none", "nugget": 1e-4, "parts": []any{
			gp.Keys{"kernel": "exponential", "axes": []any{"east", "north"}, "variance": 1.0, "length_scale": anomalyLength},
			gp.Keys{"kernel": "exponential", "axes": []any{"time"}, "variance": 1.0, "length_scale": -1 / math.Log(anomalyMemory)},
		},
	}}))
	n.posterior = fixture.Must(n.fitted.Given(ctx, n.fitted.Train, nil))
	return n
}

// meanOver returns the mean and the sd of the mean over some points, from joint samples.
func (n network) meanOver(ctx context.Context, points [][]float64, samples int) (mean, sd float64) {
	var means []float64
	for _, draw := range fixture.Must(n.posterior.Draws(ctx, fixture.Must(n.fitted.Train.Locate(points)), gp.Observed, samples, 1)) {
		means = append(means, stat.Mean(draw, nil))
	}
	return stat.MeanStdDev(means, nil)
}

// square returns the centres of side x side cells over a square of 0.3.
func square(side int) (places [][2]float64, atStep5 [][]float64) {
	for k := range side * side {
		east, north := 0.35+0.3*(float64(k%side)+0.5)/float64(side), 0.35+0.3*(float64(k/side)+0.5)/float64(side)
		places, atStep5 = append(places, [2]float64{east, north}), append(atStep5, []float64{east, north, 5})
	}
	return places, atStep5
}

func TestMeansOverAnAreaAndAMonthAreCovered(t *testing.T) {
	const networks = 150
	places, area := square(4)
	var month [][]float64
	for step := range networkSteps {
		month = append(month, []float64{places[0][0], places[0][1], float64(step)})
	}
	covered := map[string]float64{"area": 0, "month": 0}
	for seed := range int64(networks) {
		n, ofMonth := newNetwork(t.Context(), seed, places), 0.0
		for _, now := range n.truth {
			ofMonth += now[0] / networkSteps
		}
		for name, c := range map[string]struct {
			points [][]float64
			truth  float64
		}{"area": {area, stat.Mean(n.truth[5], nil)}, "month": {month, ofMonth}} {
			if mean, sd := n.meanOver(t.Context(), c.points, 100); math.Abs(mean-c.truth) <= data.Z95*sd {
				covered[name] += 1.0 / networks
			}
		}
	}
	for name, share := range covered {
		t.Logf("%s: %.3f", name, share)
		if share < 0.90 || share > 0.98 {
			t.Errorf("the intervals of the mean over an %s cover %.3f", name, share)
		}
	}
}

func TestTheSDOfAnAreaMeanSettlesAsItsGridIsRefined(t *testing.T) {
	n := newNetwork(t.Context(), 1, nil)
	var sds []float64
	for _, side := range []int{5, 10, 20} {
		_, points := square(side)
		_, sd := n.meanOver(t.Context(), points, 1000)
		sds = append(sds, sd)
	}
	t.Log(sds)
	if !approx.Rel(sds[1], sds[2], 0.08) || !approx.Rel(sds[0], sds[2], 0.15) {
		t.Errorf("the sds are %v", sds)
	}
}

func TestPredictionsPassCloseToTheStations(t *testing.T) {
	n := newNetwork(t.Context(), 2, nil)
	sites := n.fitted.Train.Sites
	for site := range networkStations {
		both := fixture.Must(n.fitted.Predict(t.Context(), [][]float64{{sites[0][site], sites[1][site], 5}, {sites[0][site] + 1e-6, sites[1][site], 5}}))
		if !approx.Abs(both[0].Mean, both[1].Mean, 0.5) { // the levels have an sd of 3
			t.Errorf("station %d is at %v, and a point beside it at %v", site, both[0].Mean, both[1].Mean)
		}
	}
}
