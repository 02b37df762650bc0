// Command custom-metric registers a metric from outside covlab's module, and ranks two models by it.
package main

import (
	"context"
	"log"
	"math"
	"os"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

func init() {
	eval.RegisterMetric(eval.Metric{
		Name: "hit_rate", Meaning: "share of errors below one unit", Direction: result.Higher, Least: new(0.0), Most: new(1.0),
		Rule: func(observed float64, p data.Distribution) float64 {
			if math.Abs(observed-p.Mean()) < 1 {
				return 1
			}
			return 0
		},
	})
}

const experiment = `
data = { builtin = "irish-wind" }
eval = { metrics = ["hit_rate"] }
model = [
  { name = "forgetful", kernel = "exponential", fit = "none", length_scale = [700, 700, 0.1] },
  { name = "persistent", kernel = "exponential", fit = "none", length_scale = [700, 700, 1.6] },
]`

func run() (*result.Results, error) {
	e, err := experiments.File{Path: "hit-rate.toml", Text: []byte(experiment)}.Decode()
	if err != nil {
		return nil, err
	}
	plan, err := e.Plan()
	if err != nil {
		return nil, err
	}
	return plan.Execute(context.Background(), experiments.Options{})
}

func main() {
	results, err := run()
	if err == nil {
		err = report.Terminal(os.Stdout, results)
	}
	if err != nil {
		log.Fatal(err)
	}
}
