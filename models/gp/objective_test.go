package gp

import (
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/models"
)

// windObjective returns a model at its starting values, and its objective on the wind data.
func windObjective(keys string, loss Loss, batches int) (*models.Model, Objective) {
	p := fixture.Must(newProblem(fixture.Wind().All, Settings{Model: fixture.Keys(keys)}))
	return fixture.Must(p.Start(0)), Objective{Problem: p, Loss: loss, Batches: batches}
}

func TestObjectiveGradientsMatchFiniteDifferences(t *testing.T) {
	for _, kernel := range []string{`kernel = "neural", hidden = 2`, `kernel = "exponential", velocity = "fit"`} {
		for _, loss := range []Loss{{Objective: "mse"}, {Objective: "loglik", BatchPoints: 20}, {Objective: "loglik", BatchPoints: 70}, {Objective: "loglik", BatchPoints: 260}} {
			m, o := windObjective(kernel+", nugget = { start = 0.3 }", loss, 1+20/max(loss.BatchPoints, 10))
			m.Scale, o.Sampling.Overlap, o.Solver.EigenFloor = 1.5, true, 0.1
			f, _, err := o.Func(t.Context(), m)
			fixture.Must(0, err)
			x := m.Free()
			got := make([]float64, len(x))
			want := fd.Gradient(nil, func(x []float64) float64 { return fixture.Must(f(got, x, 0)) }, x, &fd.Settings{Formula: fd.Central})
			fixture.Must(f(got, x, 0))
			if !approx.Abs(floats.Distance(got, want, 2), 0, 1e-5*floats.Norm(want, 2)) {
				t.Errorf("%v, %+v: got %v, want %v", kernel, loss, got, want)
			}
		}
	}
}

func BenchmarkTrainingStep(b *testing.B) {
	for _, c := range [][2]string{{"neural", "mse"}, {"neural", "loglik"}, {"exponential", "mse"}, {"exponential", "loglik"}} {
		b.Run(c[0]+"/"+c[1], func(b *testing.B) {
			m, o := windObjective(`nugget = 1e-4, kernel = "`+c[0]+`"`, Loss{Objective: c[1], BatchPoints: 100}, 1)
			f, _, err := o.Func(b.Context(), m)
			fixture.Must(0, err)
			x, grad := m.Free(), m.Free()
			for batch := 0; b.Loop(); batch++ {
				fixture.Must(f(grad, x, batch))
			}
		})
	}
}
