package result_test

import (
	"fmt"

	"github.com/covlab/covlab/result"
)

// The two models' errors vary far more from seed to seed than their difference does, so only pairing tells them apart.
func ExampleSample_Minus() {
	var r result.Results
	for model, errors := range [][]float64{{0.50, 0.60, 0.70}, {0.45, 0.56, 0.64}} {
		for seed, mse := range errors {
			r.Runs = append(r.Runs, result.Run{
				Model: []string{"narrow", "wide"}[model], Seed: new(int64(seed)), Status: result.OK,
				Scores: map[string]result.Score{"mse": {Value: mse}},
			})
		}
	}
	show := func(name string, e result.Estimate) {
		fmt.Printf("%s: %.3f (%.3f to %.3f)\n", name, e.Value, e.Low, e.High)
	}
	groups := r.Groups()
	narrow, wide := groups[0].Plain("mse"), groups[1].Plain("mse")
	show("narrow", narrow.Mean(result.OtherPeriods))
	show("wide less narrow", wide.Minus(narrow, result.OtherPeriods))
	// Output:
	// narrow: 0.600 (0.352 to 0.848)
	// wide less narrow: -0.050 (-0.075 to -0.025)
}
