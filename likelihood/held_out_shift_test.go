package likelihood

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
)

func TestHeldOutValuesHaveNoSayInTheShift(t *testing.T) {
	// Short panels are dense, and long ones block Toeplitz. The longer part needs the larger shift.
	for seed, steps := range [][2]int{{14, 8}, {8, 14}, {60, 30}, {30, 60}} {
		all, policy := fixture.WhiteNoise(int64(seed), 2, 3, steps[0]+steps[1]), DefaultPolicy()
		train, test := all.Period(0, steps[0]), all.Period(steps[0], all.To)
		m := fixture.Model(train, `kernel = "neural"`, 1e-4, int64(seed))
		trained := fixture.Must(policy.TrainingShift(t.Context(), m, train))
		solver := WithShiftOf(fixture.Must(policy.Exact(m, test)), trained, policy.EigenFloor)
		got := fixture.Must(solver.LogDensity(t.Context(), test.Value))

		shifted := wholeMatrix(m, test)
		var eigen mat.EigenSym
		eigen.Factorize(shifted, false)
		least := math.Max(0, policy.EigenFloor-eigen.RawValues()[0])
		shift := trained.Shift + math.Max(0, least-trained.Least)
		for i := range test.Len() {
			shifted.SetSym(i, i, shifted.At(i, i)+shift)
		}
		normal, _ := distmv.NewNormal(make([]float64, test.Len()), shifted, nil)
		if want := normal.LogProb(test.Value); !approx.Abs(got.Shift, shift, 1e-7) || !approx.Rel(got.LogDensity(), want, 1e-7) {
			t.Errorf("%v steps: %v at shift %v, want %v at %v", steps, got.LogDensity(), got.Shift, want, shift)
		}
	}
}

func TestLargeTrainingDataAreCutToChooseAShift(t *testing.T) {
	for _, steps := range []int{0, 3000} {
		train := fixture.WithGaps(fixture.WhiteNoise(1, 2, 9000/max(steps, 1), steps), 0.1)
		if got := DefaultPolicy().ShiftSample(fixture.Model(train, `kernel = "neural"`, 1e-4, 1), train).Len(); got != 2000 {
			t.Errorf("%d steps: %d values", steps, got)
		}
	}
}
