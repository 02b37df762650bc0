package likelihood_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/likelihood"
)

// The determinant is 3, and y'K^-1 y is 2.
func ExampleDefinite() {
	k := mat.NewDense(2, 2, []float64{2, 1, 1, 2})
	terms, err := likelihood.Definite(k, []float64{1, -1}, new(likelihood.Scratch))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("log det %.4f, quadratic form %.4f, log density %.4f\n", terms.LogDet, terms.Quad, terms.LogDensity())
	// Output: log det 1.0986, quadratic form 2.0000, log density -3.3872
}

// The eigenvalues are 3 and -1, so a floor of 0.5 takes a shift of 1.5.
func ExampleShifted() {
	k := mat.NewDense(2, 2, []float64{1, 2, 2, 1})
	terms, err := likelihood.Shifted(k, []float64{1, -1}, 0.5, new(likelihood.Scratch))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("shift %.4f, quadratic form %.4f\n", terms.Shift, terms.Quad)
	// Output: shift 1.5000, quadratic form 4.0000
}
