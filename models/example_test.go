package models_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
)

// A kernel gives a matrix, and a pullback that turns weights on its entries into a gradient.
func ExampleKernel() {
	train := &data.Observations{Sites: [][]float64{{0, 2}}, To: 1, Site: []int32{0, 1}, Step: []int32{0, 0}, Value: []float64{1, -1}}
	settings := &models.Exponential{Variance: models.Fixed(3), LengthScale: models.Fixed(2)}
	kernel, err := settings.Build(models.Context{Train: train, Axes: []data.Axis{{Name: "x"}}, Scales: models.ScalesOf(train)})
	if err != nil {
		log.Fatal(err)
	}
	var theta []float64
	for _, p := range kernel.Parameters() {
		theta = append(theta, p.Start)
	}
	k := mat.NewDense(2, 2, nil)
	pullback := kernel.Eval(k, theta, train.Points(), train.Points(), new(models.Scratch))
	fmt.Printf("k = %.4f\n", k.RawRowView(0))

	grad := make([]float64, len(theta))
	pullback(grad, mat.NewDense(2, 2, []float64{0, 1, 0, 0}))
	for i, p := range kernel.Parameters() {
		fmt.Printf("dk[0][1]/d%s = %.4f\n", p.Name, grad[i])
	}
	// Output:
	// k = [3.0000 1.1036]
	// dk[0][1]/dvariance = 0.3679
	// dk[0][1]/dlength_scale_x = 0.5518
}
