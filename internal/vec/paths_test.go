//go:build (amd64 || arm64) && !purego

package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A trial runs one routine on a problem of size n. It makes its operands with numbers, and returns any other results.
type trial func(n int, numbers func(n int) []float64) []float64

func binary(op func(dst, x, y []float64)) trial {
	return func(n int, numbers func(int) []float64) []float64 {
		op(numbers(n), numbers(n), numbers(n))
		return nil
	}
}

func unary(op func(dst, x []float64)) trial { return binary(func(dst, x, _ []float64) { op(dst, x) }) }

func scaled(op func(dst []float64, a float64, x []float64)) trial {
	return unary(func(dst, x []float64) { op(dst, 0.3, x) })
}

func logistic(tame bool) trial {
	return func(n int, numbers func(int) []float64) []float64 {
		rows, cols := n+1, Lanes*(1+n%3)-n%2*(n/2%Lanes)
		wide := padded(cols)
		matrix := func(rows, stride int) Rows { return Rows{numbers(rows * stride), stride} }
		factors, dst, g := matrix(Units, rows+wide), matrix(rows, wide), matrix(rows, wide)
		slopes, lanes := matrix(2, rows+wide), matrix(2, rows*Lanes)
		for i, x := range factors.Data {
			if (tame || cols < wide) && !(math.Abs(x) < 1e20) {
				factors.Data[i] = 1
			}
			if cols < wide {
				factors.Data[i] = math.Abs(factors.Data[i])
			}
		}
		for i := range rows {
			clear(g.Row(i, cols, wide))
		}
		AddLogistic(dst, factors, factors.From(0, rows), (*[Units]float64)(numbers(Units)), rows, cols, tame)
		LogisticSums(slopes, lanes, (*[2 * Lanes]float64)(numbers(2*Lanes)), g, factors, factors.From(0, rows), rows, cols, tame)
		for i := range rows {
			clear(dst.Row(i, cols, wide))
		}
		if cols < wide {
			AddConstTo(lanes.Data, 0, lanes.Data) // the padding can turn -0 into 0
		}
		clear(slopes.Row(0, cols, wide))
		clear(slopes.Row(1, cols, wide))
		return nil
	}
}

var trials = map[string]trial{
	"ExpTo": unary(ExpTo), "LogTo": unary(LogTo), "TanhTo": unary(TanhTo), "SqrtTo": unary(SqrtTo), "Swap": unary(Swap),
	"AddTo": binary(AddTo), "SubTo": binary(SubTo), "MulTo": binary(MulTo), "DivTo": binary(DivTo), "MulAdd": binary(MulAdd),
	"ScaleTo": scaled(ScaleTo), "AddConstTo": scaled(AddConstTo), "Axpy": scaled(Axpy),
	"AffineTo": unary(func(dst, x []float64) { AffineTo(dst, 0.3, x, 0.7) }),
	"Fill":     unary(func(dst, _ []float64) { Fill(dst, 0.3) }),
	"Sum and Dot": func(n int, numbers func(int) []float64) []float64 {
		return []float64{Sum(numbers(n)), Dot(numbers(n), numbers(n))}
	},
	"Dot that underflows": func(n int, _ func(int) []float64) []float64 {
		return []float64{Dot(slices.Repeat([]float64{-1e-200}, n), slices.Repeat([]float64{1e-200}, n))}
	},
	"Every edge in every lane": func(n int, numbers func(int) []float64) []float64 {
		signalling := math.Float64frombits(0x7ff0000000000001)
		x := slices.Concat(numbers(n%Lanes), edges, []float64{signalling, -signalling})
		for _, op := range []func(dst, x []float64){ExpTo, LogTo, TanhTo, SqrtTo} {
			op(numbers(len(x)), x)
		}
		for _, op := range []func(dst, x, y []float64){AddTo, SubTo, MulTo, DivTo, MulAdd} {
			op(numbers(len(x)), x, slices.Repeat([]float64{edges[n%len(edges)]}, len(x)))
		}
		return nil
	},
	"Range": func(n int, numbers func(int) []float64) []float64 {
		x := numbers(n + 1)
		for i := range x {
			if math.IsNaN(x[i]) || x[i] == 0 {
				x[i] = 1
			}
		}
		low, high := Range(x)
		return []float64{low, high}
	},
	"Dots and Totals": func(n int, numbers func(int) []float64) []float64 {
		Dots(numbers(n%11), Rows{numbers(11 * (n + 1)), n + 1}, numbers(n))
		Totals(numbers(n), numbers(n*Lanes))
		return nil
	},
	"Transpose": func(n int, numbers func(int) []float64) []float64 {
		Transpose(Rows{numbers(n % 11 * (n + 1)), n + 1}, Rows{numbers(n * 11), 11}, n, n%11)
		return nil
	},
	"AddProduct": func(n int, numbers func(int) []float64) []float64 {
		for m := range 18 {
			k := (m + n) % 5
			AddProduct(Rows{numbers(m * (n + 1)), n + 1}, 1, numbers(m*k), k, 1, Rows{numbers(k * n), n}, m, n, k)
			AddProduct(Rows{numbers(m * n), n}, -1, numbers(m*k), 1, m, Rows{numbers(k * (n + 3)), n + 3}, m, n, k)
		}
		return nil
	},
	"Substitute": func(n int, numbers func(int) []float64) []float64 {
		var t Tile
		for r := range t {
			copy(t[r][:], numbers(Lanes))
		}
		for rows := 1; rows <= Lanes; rows++ {
			Substitute(numbers(rows*(n+1)), 0, n+1, &t, rows, n)
			Substitute(numbers(rows*n), (rows-1)*n, -n, &t, rows, n)
		}
		return nil
	},
	"FactorTile": func(_ int, numbers func(int) []float64) []float64 {
		a := Rows{numbers(Lanes * 9), 9}
		for i := range Lanes {
			a.Data[i*10] += 20
		}
		var t Tile
		var pivots [Lanes]float64
		FactorTile(&t, &pivots, a, Lanes)
		results := pivots[:]
		for r := range t {
			results = append(results, t[r][r:]...)
		}
		return results
	},
	"UpdateAndApply": func(n int, numbers func(int) []float64) []float64 {
		size := Lanes + n&^(Lanes-1)
		UpdateAndApply(Rows{numbers(size * size), size}, n%4*4, numbers(size), numbers(size), numbers(size), numbers(size), numbers(size))
		return nil
	},
	"Logistic":      logistic(false),
	"Tame logistic": logistic(true),
	"MulRows and ScaleRows": func(n int, numbers func(int) []float64) []float64 {
		rows := 1 + n%5
		matrix := func(stride int) Rows { return Rows{numbers(rows*stride + n + 1), stride} }
		MulRows(matrix(n+1), matrix(n), matrix(n%2*n), rows, n)
		ScaleRows(matrix(n+2), matrix(n%3), matrix(n%2*n), rows, n)
		return nil
	},
	"In place": func(n int, numbers func(int) []float64) []float64 {
		x := numbers(n)
		ExpTo(x, x)
		MulAdd(x, x, x)
		AffineTo(x, 0.3, x, 0.7)
		return nil
	},
	"Eliminate": func(n int, numbers func(int) []float64) []float64 {
		a := Rows{numbers((n + 1) * 9), 9}
		for i, x := range a.Data {
			if !(math.Abs(x) < 1e100) || x == 0 {
				a.Data[i] = 1
			}
		}
		return []float64{float64(Eliminate(a, n%Lanes, n, Lanes, 0.3-float64(n%3)))}
	},
}

// run returns a trial's results and all its operands, with the memory on either side of each.
func (tr trial) run(n, atWidth int, wild bool) []float64 {
	defer func(old int) { width = old }(width)
	width = atWidth
	random := rand.New(rand.NewPCG(uint64(n), 1))
	var operands [][]float64
	results := tr(n, func(n int) []float64 {
		x := make([]float64, n+2*Lanes)
		for i := range x {
			x[i] = 4*random.Float64() - 2
			if wild && random.IntN(4) == 0 {
				x[i] = []float64{edges[random.IntN(len(edges))], 400 * x[i], math.Float64frombits(random.Uint64())}[random.IntN(3)]
			}
		}
		operands = append(operands, x)
		return x[Lanes : Lanes+n : Lanes+n]
	})
	for _, x := range operands {
		results = append(results, x...)
	}
	return results
}

func TestAssemblyGivesTheSameBits(t *testing.T) {
	if widest() == 0 {
		t.Skip("this CPU has no AVX2")
	}
	for name, tr := range trials {
		for n := range 2 * 60 {
			want := tr.run(n/2, 0, n%2 == 1)
			for w := 4; w <= widest(); w *= 2 {
				for i, got := range tr.run(n/2, w, n%2 == 1) {
					if !same(got, want[i]) {
						t.Fatalf("%s, size %d, width %d: number %d is %x, want %x", name, n/2, w, i, got, want[i])
					}
				}
			}
		}
	}
}
