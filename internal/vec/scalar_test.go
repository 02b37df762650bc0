package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

var edges = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 2, -3, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, -math.MaxFloat64,
	5e-324, 1e-310, 0x1p-1022, 1e-200, 709, 709.79, 711, -708.5, -745, -745.2, -747, 19, 21,
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func near(got, want, roundings float64) bool {
	return same(got, want) || Finite(want) && math.Abs(got-want) <= roundings*0x1p-52*math.Abs(want)+5e-324
}

func TestFunctionsAgainstTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	points := edges
	for range 20000 {
		points = append(points, math.Ldexp(2*random.Float64()-1, random.IntN(30)-20))
	}
	for _, x := range points {
		// The library's logarithm is wrong for subnormal numbers on amd64.
		wantLog := math.Log(x)
		if x > 0 && x < 0x1p-1022 {
			wantLog = math.Log(x*0x1p60) - 60*math.Ln2
		}
		if !near(Exp(x), math.Exp(x), 2) || !near(Log(x), wantLog, 2) || !near(Tanh(x), math.Tanh(x), 4) {
			t.Fatalf("at %v: Exp %v, Log %v, Tanh %v", x, Exp(x), Log(x), Tanh(x))
		}
		if Finite(x) && math.Abs(x) > 1e6 {
			continue
		}
		if !near(2+Sin(x), 2+math.Sin(x), 1) || !near(2+Cos(x), 2+math.Cos(x), 1) || math.Abs(x) < 1 && !near(Sin(x), math.Sin(x), 2) {
			t.Fatalf("at %v: Sin %v, Cos %v", x, Sin(x), Cos(x))
		}
	}
}

func TestPow(t *testing.T) {
	for _, x := range edges {
		for _, y := range append([]float64{0.3, -2.5, 3}, edges...) {
			subnormal := x > 0 && x < 0x1p-1022
			if got, want := Pow(x, y), math.Pow(x, y); !subnormal && !near(got, want, 4+math.Abs(math.Log(math.Abs(want)))) {
				t.Errorf("Pow(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
}

func BenchmarkExpTo(b *testing.B) {
	x, dst := make([]float64, 1000), make([]float64, 1000)
	Fill(x, -0.7)
	for b.Loop() {
		ExpTo(dst, x)
	}
}

func TestFiniteOfAProduct(t *testing.T) {
	for x, want := range map[float64]bool{0: true, 0.1: true, -1e150: true, 1e200: false, math.Inf(-1): false, math.NaN(): false} {
		if got := Finite(x * x); got != want {
			t.Errorf("the square of %v: got %v", x, got)
		}
	}
}
