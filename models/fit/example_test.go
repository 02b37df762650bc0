package fit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/covlab/covlab/models/fit"
)

// The minimum of (x - 3)^2 + 10 (y + 1)^2 + 5.
func ExampleLBFGS() {
	bowl := func(grad, x []float64, _ int) (float64, error) {
		a, b := x[0]-3, x[1]+1
		grad[0], grad[1] = 2*a, 20*b
		return a*a + 10*b*b + 5, nil
	}
	x := []float64{0, 0}
	minimum, err := fit.LBFGS(context.Background(), x, bowl, 100, 1e-12)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f at %.3f; converged: %v\n", minimum.Loss, x, minimum.Converged)
	// Output: 5.000 at [3.000 -1.000]; converged: true
}

// Each batch is the squared distance to one value, so the descent settles at their mean.
func ExampleSGD() {
	values := []float64{1, 2, 6}
	distance := func(grad, x []float64, batch int) (float64, error) {
		d := x[0] - values[batch%len(values)]
		grad[0] = 2 * d
		return d * d, nil
	}
	x := []float64{0}
	if _, err := fit.SGD(context.Background(), x, distance, fit.Schedule{Steps: 3000, Rate: 0.01, Decay: 1}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", x[0])
	// Output: 3.00
}
