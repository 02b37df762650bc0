package experiments_test

import (
	"context"
	"fmt"
	"log"

	"github.com/covlab/covlab/experiments"
)

// An experiment can come from a file, through Load, or from text.
func Example() {
	e, err := experiments.File{Path: "example.toml", Text: []byte(`
		data = { builtin = "irish-wind", transform = "sqrt" }
		eval = { metrics = ["mse"], subsamples = 500 }

		[[model]]
		kernel = "exponential"
		fit = "none"
		sweep.length_scale = [[10, 10, 1], [700, 700, 1.4]]
	`)}.Decode()
	if err != nil {
		log.Fatal(err)
	}
	plan, err := e.Plan()
	if err != nil {
		log.Fatal(err)
	}
	results, err := plan.Execute(context.Background(), experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range results.Runs {
		fmt.Printf("%s: %.2f\n", run.Label(), run.Scores["mse"].Value)
	}
	// Output:
	// exponential length_scale=[10, 10, 1]: 0.96
	// exponential length_scale=[700, 700, 1.4]: 0.59
}
