package gp_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

// smooth returns the model exp(-d^2) along one axis, with a nugget.
func smooth(nugget float64) *models.Model {
	kernel := map[string]any{"kernel": "squared-exponential", "variance": 1, "length_scale": 1}
	model, err := gp.NewModel(kernel, nugget, 1)
	if err != nil {
		log.Fatal(err)
	}
	return model
}

// Without noise the variance collapses at a datum. Far from the data the prior returns.
func ExamplePrior_Condition() {
	prior := gp.Prior{Model: smooth(0), Mean: func([]float64) float64 { return 10 }}
	posterior, err := prior.Condition(context.Background(), data.Points{Axes: [][]float64{{0}}}, []float64{12})
	if err != nil {
		log.Fatal(err)
	}
	at := []float64{0, 1, 5}
	mean, variance, err := posterior.Predict(context.Background(), data.Points{Axes: [][]float64{at}}, gp.Observed)
	if err != nil {
		log.Fatal(err)
	}
	for i, x := range at {
		fmt.Printf("x = %v: %.3f ± %.3f\n", x, mean[i], math.Sqrt(variance[i]))
	}
	// Output:
	// x = 0: 12.000 ± 0.000
	// x = 1: 10.736 ± 0.930
	// x = 5: 10.000 ± 1.000
}

// Observations and the latent process differ by the nugget, on the diagonal alone.
func ExamplePosterior_Joint() {
	posterior, err := gp.Prior{Model: smooth(0.25)}.Condition(context.Background(), data.Points{Axes: [][]float64{{0}}}, []float64{1})
	if err != nil {
		log.Fatal(err)
	}
	for _, of := range []gp.Quantity{gp.Observed, gp.Latent} {
		_, covariance, err := posterior.Joint(data.Points{Axes: [][]float64{{0, 1}}}, of)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.3f %.3f\n", covariance.At(0, 0), covariance.At(0, 1))
	}
	// Output:
	// 0.450 0.074
	// 0.200 0.074
}

// Every sample from a noise-free posterior passes through the data.
func ExamplePosterior_Sample() {
	posterior, err := gp.Prior{Model: smooth(0)}.Condition(context.Background(), data.Points{Axes: [][]float64{{0}}}, []float64{2})
	if err != nil {
		log.Fatal(err)
	}
	draws, err := posterior.Sample(data.Points{Axes: [][]float64{{0, 0.1, 3}}}, gp.Latent, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", draws)
	// Output:
	// [[2.00 1.96 0.66] [2.00 2.02 -0.26]]
}
