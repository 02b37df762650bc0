package data

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/internal/rng"
)

// withCounts returns observations that have so many sites at each step.
func withCounts(counts ...int) *Observations {
	o := &Observations{Timed: true, To: len(counts)}
	for step, n := range counts {
		for site := range n {
			o.Site, o.Step, o.Value = append(o.Site, int32(site)), append(o.Step, int32(step)), append(o.Value, 0)
		}
	}
	return o
}

func mustSample(t testing.TB, o *Observations, s Sampling) *Sampler {
	t.Helper()
	sampler, err := NewSampler(o, s)
	if err != nil {
		t.Fatal(err)
	}
	return sampler
}

func distinct(index []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(index)))) == len(index)
}

func TestDrawsStayInTheirWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := withCounts(append(rapid.SliceOfN(rapid.SampledFrom([]int{0, 0, 1, 3, 40, 2000}), 1, 12).Draw(t, "counts"), 2)...)
		asked := Sampling{Window: rapid.IntRange(1, 15).Draw(t, "window"), Points: [2]int{2, 20}, Overlap: rapid.Bool().Draw(t, "overlap")}
		s, err := NewSampler(o, asked)
		if err != nil {
			t.Fatal(err)
		}
		var d Draw
		check := func(ok bool) {
			from, to := s.Starts()
			low, high := o.Span(d.Start, d.Start+s.Window())
			if !ok || d.Start < from || d.Start >= to || slices.Min(d.Index) < low || slices.Max(d.Index) >= high {
				t.Fatalf("%+v", d)
			}
		}
		for k := range 20 {
			random := rng.New(1, rng.Training, k)
			s.Split(&d, random)
			outputs := d.Index[d.Inputs:]
			check(distinct(d.Index[:d.Inputs]) && distinct(outputs) && (asked.Overlap || distinct(d.Index)) && len(outputs) > 0 && len(outputs) <= 20)
			s.Subset(&d, 1+k, random)
			check(len(d.Index) == s.SubsetSize(1+k) && slices.IsSorted(d.Index) && distinct(d.Index))
		}
	})
}

func TestDrawsAreUniform(t *testing.T) {
	const draws = 20000
	s := mustSample(t, withCounts(slices.Repeat([]int{11}, 100)...), Sampling{Window: 30, Starts: 50, Points: [2]int{2, 51}, Overlap: true})
	starts, sizes, places, shared, outputs := make([]float64, 50), make([]float64, 50), make([]float64, 330), 0, 0
	var d Draw
	for k := range draws {
		s.Split(&d, rng.New(1, rng.Training, k))
		starts[d.Start]++
		sizes[d.Inputs-2]++
		places[d.Index[len(d.Index)-1]-11*d.Start]++
		for _, i := range d.Index[d.Inputs:] {
			if outputs++; slices.Contains(d.Index[:d.Inputs], i) {
				shared++
			}
		}
	}
	for _, counts := range [][]float64{starts, sizes, places} {
		expected, statistic := draws/float64(len(counts)), 0.0
		for _, n := range counts {
			statistic += (n - expected) * (n - expected) / expected
		}
		if p := (distuv.ChiSquared{K: float64(len(counts) - 1)}).Survival(statistic); p < 1e-4 {
			t.Errorf("p = %v for %v", p, counts)
		}
	}
	near(t, "share of outputs that are inputs", float64(shared)/float64(outputs), 26.5/330, 0.003)
	random := rng.New(1, rng.Training, 0)
	if n := testing.AllocsPerRun(100, func() { s.Split(&d, random); s.Subset(&d, 100, random) }); n != 0 {
		t.Errorf("%v allocations a draw", n)
	}
}

func TestSizesAreCutToFitAndReported(t *testing.T) {
	s := mustSample(t, withCounts(3, 3, 3, 3), DefaultSampling())
	notes := strings.Join(append(s.SplitNotes(), s.SubsetNotes("eval.likelihood_points", 100)...), " ")
	for _, want := range []string{"sampling.window was cut to 4 steps", "sampling.points was cut to [2, 6]", "eval.likelihood_points was cut to 12"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q lacks %q", notes, want)
		}
	}
	if _, err := NewSampler(withCounts(1, 0, 0, 1), Sampling{Window: 2, Points: [2]int{1, 1}}); err == nil || !strings.Contains(err.Error(), "sampling.window") {
		t.Error(err)
	}
}

func BenchmarkDraw(b *testing.B) {
	for _, stations := range []int{11, 1000} {
		s := mustSample(b, withCounts(slices.Repeat([]int{stations}, 1000)...), DefaultSampling())
		var d Draw
		random := rng.New(1, rng.Training, 0)
		for name, draw := range map[string]func(){"split": func() { s.Split(&d, random) }, "subset": func() { s.Subset(&d, 100, random) }} {
			b.Run(fmt.Sprintf("%s/stations=%d", name, stations), func(b *testing.B) {
				for b.Loop() {
					draw()
				}
			})
		}
	}
}
