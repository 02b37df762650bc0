package eval

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models/fit"
)

// mixtureShape briefly trains the neural mixture on the first half of the observations, and reads its drift on the second.
func mixtureShape(t *testing.T, obs *data.Observations) map[string]float64 {
	t.Helper()
	train := obs.Period(0, obs.To/2)
	task := wholeTask(train, `kernel = "neural-mixture"`, 0, 1)
	task.Model = withFreeNugget(train, `kernel = "neural-mixture"`)
	task.Data.Test, task.Sampling = obs.Period(obs.To/2, obs.To), data.Sampling{Window: 8, Points: [2]int{2, 51}}
	f, _, err := Objective{Model: task.Model, Kind: "loglik", Train: train, Sampling: task.Sampling, Points: 64, Batches: 1, Stochastic: true}.Func(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	x := task.Model.Free()
	if _, err := fit.Adam(t.Context(), x, f, fit.Schedule{Steps: 600, Rate: 0.04, Decay: 1}); err != nil {
		t.Fatal(err)
	}
	task.Model.SetFree(x)
	findings, err := Shape.Score(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	return findings.Values
}

func TestMixtureRecoversADriftInAnyUnits(t *testing.T) {
	for unit, velocity := range map[float64][2]float64{1: {0.3, 0.1}, 1e5: {-0.1, -0.25}} {
		obs := advected(1, 15, 1600, velocity)
		for _, axis := range obs.Sites {
			floats.Scale(unit, axis)
		}
		shape := mixtureShape(t, obs)
		miss := math.Hypot(shape["drift_east"]/unit-velocity[0], shape["drift_north"]/unit-velocity[1])
		if _, claimed := shape["drift_speed"]; !claimed || miss > 0.15*math.Hypot(velocity[0], velocity[1]) {
			t.Errorf("a drift of %v in units of %v was read as %v", velocity, unit, shape)
		}
	}
}

func TestMixtureClaimsNoDriftWhereThereIsNone(t *testing.T) {
	for seed := range int64(3) {
		shape := mixtureShape(t, advected(seed, 15, 1600, [2]float64{}))
		if _, claimed := shape["drift_bearing"]; claimed || math.Hypot(shape["drift_east"], shape["drift_north"]) > 0.05 {
			t.Errorf("seed %d: %v", seed, shape)
		}
	}
}
