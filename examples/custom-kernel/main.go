// Command custom-kernel registers a kernel from outside covlab's module, and compares it with a built-in one.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/covlab/covlab/experiments"
)

func main() {
	experiment, err := experiments.Load("experiment.toml")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := experiment.Plan()
	if err != nil {
		log.Fatal(err)
	}
	results, err := plan.Execute(context.Background(), experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range results.Runs {
		fmt.Printf("%s: %s, forecast RMSE %.2f\n", run.Model, run.Status, run.Scores["rmse"].Value)
	}
}
