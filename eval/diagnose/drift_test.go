package diagnose

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/models/gp"
)

// shapeOf fits a model to the first half of the observations, and reads its drift on the second.
func shapeOf(t *testing.T, obs *data.Observations, keys string) map[string]float64 {
	set := &data.Set{All: obs, Train: obs.Period(0, obs.To/2), Test: obs.Period(obs.To/2, obs.To)}
	fitted := fixture.Must(gp.Fit(t.Context(), set.Train, gp.Settings{Model: fixture.Keys(keys)}))
	return fixture.Must(new(shape).Score(t.Context(), eval.Subject{Data: set, Fitted: fitted})).Values
}

func mixtureShape(t *testing.T, obs *data.Observations) map[string]float64 {
	return shapeOf(t, obs, `kernel = "neural-mixture", steps = 600, batches = 1, batch_points = 64, batch_window = 8`)
}

func TestDriftIsClaimedOnlyWhereTheDataAgree(t *testing.T) {
	for east, claimed := range map[float64]bool{3: true, -3: false} { // Irish weather moves east
		v := shapeOf(t, fixture.Wind().All, fmt.Sprintf(`kernel = "matern", fit = "none", length_scale = [8, 5, 1.4], velocity = [%v, 0.7]`, east))
		speed, ok := v["drift_speed"]
		if !approx.Abs(math.Hypot(v["drift_east"]-east, v["drift_north"]-0.7), 0, 1e-3) || ok != claimed || ok && !approx.Abs(speed, math.Hypot(3, 0.7), 1e-3) {
			t.Errorf("velocity %v: got %v", east, v)
		}
	}
}

func TestMixtureRecoversADriftInAnyUnits(t *testing.T) {
	for unit, velocity := range map[float64][2]float64{1: {0.3, 0.1}, 1e5: {-0.1, -0.25}} {
		obs := fixture.Advected(1, 15, 1600, velocity)
		for _, axis := range obs.Sites {
			floats.Scale(unit, axis)
		}
		shape := mixtureShape(t, obs)
		miss := math.Hypot(shape["drift_east"]/unit-velocity[0], shape["drift_north"]/unit-velocity[1])
		if _, claimed := shape["drift_speed"]; !claimed || !approx.Abs(miss, 0, 0.15*math.Hypot(velocity[0], velocity[1])) {
			t.Errorf("a drift of %v in units of %v was read as %v", velocity, unit, shape)
		}
	}
}

func TestMixtureClaimsNoDriftWhereThereIsNone(t *testing.T) {
	for seed := range int64(3) {
		shape := mixtureShape(t, fixture.Advected(seed, 15, 1600, [2]float64{}))
		if _, claimed := shape["drift_bearing"]; claimed || !approx.Abs(math.Hypot(shape["drift_east"], shape["drift_north"]), 0, 0.05) {
			t.Errorf("seed %d: %v", seed, shape)
		}
	}
}
