package result

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/internal/approx"
)

// world simulates scores whose truth is known. A day's loss is autoregressive, with a part that all models share
// and a part of each model's own. A subsample averages the days of its window, so neighbours overlap.
type world struct {
	starts, window, seeds int
	memory                float64 // the correlation of one day with the next
	ofSeed, ofBoth        float64 // standard deviations of a seed's effect, and of its effect on one start
	coarse                bool    // blocks are stored without subdivision, as in version 1
}

func (w world) days(random *rand.Rand) []float64 {
	days := make([]float64, w.starts+w.window-1)
	days[0] = random.NormFloat64()
	for t := 1; t < len(days); t++ {
		days[t] = w.memory*days[t-1] + math.Sqrt(1-w.memory*w.memory)*random.NormFloat64()
	}
	return days
}

func (w world) sample(random *rand.Rand, truth float64, shared, own []float64) Sample {
	calendar := NewCalendar(0, w.starts, w.window)
	if !w.coarse {
		calendar = calendar.Subdivided(w.window)
	}
	blocks := calendar.Blocks
	sums, counts := make([]float64, blocks), make([]int, blocks)
	running := 0.0
	for t := range shared {
		running += shared[t] + own[t]/2
		if start := t - w.window + 1; start >= 0 {
			sums[start*blocks/w.starts] += running / float64(w.window)
			counts[start*blocks/w.starts]++
			running -= shared[start] + own[start]/2
		}
	}
	var sample Sample
	for seed := range int64(w.seeds) {
		level, tally, total := truth+w.ofSeed*random.NormFloat64(), Tally{Sums: make([]float64, blocks), Counts: counts}, 0.0
		for b, count := range counts {
			tally.Sums[b] = sums[b] + level*float64(count) + w.ofBoth*math.Sqrt(float64(count))*random.NormFloat64()
			total += tally.Sums[b]
		}
		sample = append(sample, NewReading(Score{Value: total / float64(w.starts), Blocks: tally, BlockUnit: CalendarBlocks, Subdivision: calendar.Subdivision}, &Run{Seed: &seed}))
	}
	return sample
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials = 1000
	for name, w := range map[string]world{
		"one fixed model":           {starts: 3000, window: 30, seeds: 1, memory: 0.6},
		"seeds and blocks alike":    {starts: 1500, window: 30, seeds: 5, memory: 0.6, ofSeed: 0.1, ofBoth: 1},
		"seeds dominate":            {starts: 1500, window: 30, seeds: 5, memory: 0.6, ofSeed: 1, ofBoth: 1},
		"the interaction dominates": {starts: 1500, window: 30, seeds: 20, memory: 0.6, ofSeed: 0.1, ofBoth: 10},
		"forecasts, long memory":    {starts: 2900, window: 4, seeds: 3, memory: 0.9, ofSeed: 0.05, ofBoth: 1},
		"blocks of version 1":       {starts: 1500, window: 30, seeds: 5, memory: 0.6, ofSeed: 0.1, ofBoth: 1, coarse: true},
		"two seeds":                 {starts: 1500, window: 30, seeds: 2, memory: 0.6, ofSeed: 0.3, ofBoth: 1},
		"a short period":            {starts: 90, window: 4, seeds: 5, memory: 0.5, ofSeed: 0.1, ofBoth: 1},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var means, differences, falseAlarms float64
		for range trials {
			shared, own := w.days(random), w.days(random)
			a, b := w.sample(random, 3, shared, own), w.sample(random, 5, shared, w.days(random))
			if e := a.Mean(OtherPeriods); e.Low <= 3 && 3 <= e.High {
				means += 100.0 / trials
			}
			if e := b.Minus(a, OtherPeriods); e.Low <= 2 && 2 <= e.High {
				differences += 100.0 / trials
			}
			if twin := w.sample(random, 3, shared, own); twin.Minus(a, OtherPeriods).Differs(1) {
				falseAlarms += 100.0 / trials
			}
		}
		t.Logf("%s: means covered %.1f%%, differences %.1f%%; twins called different %.1f%%", name, means, differences, falseAlarms)
		if min(means, differences) < 92 || max(means, differences) > 98 || falseAlarms > 6 {
			t.Errorf("%s: want 92 to 98%% covered, and about 5%% of twins at most", name)
		}
	}
}

// An effect is a mean over several pairs of settings, each of which may have lost other seeds.
func TestEffectsCoverTheTruthWhenRunsAreLost(t *testing.T) {
	const trials, pairs = 1000, 4
	random := rand.New(rand.NewPCG(1, 2))
	covered := 0.0
	for range trials {
		var luck [8]float64 // of each seed, at every setting
		for i := range luck {
			luck[i] = random.NormFloat64()
		}
		var terms []Term
		for i := range 2 * pairs {
			values := luck
			for seed := range values {
				values[seed] += float64(i) + random.NormFloat64()
			}
			sample := seeded(values[:]...)
			random.Shuffle(len(sample), func(a, b int) { sample[a], sample[b] = sample[b], sample[a] })
			terms = append(terms, Term{sample[:3+random.IntN(6)], float64(2*(i%2)-1) / pairs})
		}
		if e := Contrast(OtherPeriods, terms...); e.Low <= 1 && 1 <= e.High {
			covered += 100.0 / trials
		}
	}
	t.Logf("covered %.1f%%", covered)
	if covered < 92 || covered > 98 {
		t.Error("want 92 to 98%")
	}
}

// seeded makes a sample of plain values, with seeds from 1.
func seeded(values ...float64) Sample {
	var sample Sample
	for i, value := range values {
		sample = append(sample, NewReading(Score{Value: value}, &Run{Seed: new(int64(i + 1))}))
	}
	return sample
}

// blocked makes the sample of a model with no seed, from its means in blocks of ten.
func blocked(means ...float64) Sample {
	score := Score{Value: stat.Mean(means, nil)}
	for _, mean := range means {
		score.Blocks.Sums, score.Blocks.Counts = append(score.Blocks.Sums, 10*mean), append(score.Blocks.Counts, 10)
	}
	return Sample{NewReading(score, new(Run))}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !approx.Rel(got, want, 1e-4) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestOneWayDifferencesArePairedTTests(t *testing.T) {
	a, b, differences := []float64{10, 21, 33, 39}, []float64{9, 19, 30, 40}, []float64{1, 2, 3, -1}
	mean, sd := stat.MeanStdDev(differences, nil)
	want := mean + distuv.StudentsT{Sigma: 1, Nu: 3}.Quantile(0.975)*sd/2
	near(t, "over seeds", seeded(a...).Minus(seeded(b...), OtherPeriods).High, want)
	near(t, "over blocks", blocked(a...).Minus(blocked(b...), OtherPeriods).High, want)
	if e := blocked(a...).Mean(TheseData); !e.Exact() {
		t.Errorf("an interval about these data resampled blocks: %+v", e)
	}
}

func TestUnlikeBlocksCountAsIndependent(t *testing.T) {
	a, b := blocked(1, 2, 3, 4), blocked(0, 2, 7)
	near(t, "high", a.Minus(b, OtherPeriods).High, -0.5+math.Hypot(a.Mean(OtherPeriods).High-2.5, b.Mean(OtherPeriods).High-3))
}

func TestComparisonsDropBlocksWithUnlikeFailures(t *testing.T) {
	a, b := blocked(1, 2, 50, 4), blocked(2, 3, 4, 5)
	a[0].Failed = []Failure{{Subsamples: []int{7, 3}, Blocks: []int{2, 0}}}
	b[0].Failed = []Failure{{Subsamples: []int{3}, Blocks: []int{0}}}
	if e := a.Minus(b, OtherPeriods); e.Dropped != 1 || e.Parts != 3 || !approx.Abs(e.Value, -1, 1e-12) {
		t.Errorf("got %+v, want -1 from three blocks", e)
	}
	if p := a.Improvement(b, -1); p.Value != 1 {
		t.Errorf("P(improvement) = %v, want 1 on the blocks that both scored", p.Value)
	}
}

func TestGainFollowsTheDeltaMethod(t *testing.T) {
	// One side is 0.8 of the other in every block, so the gain is certain although neither mean is.
	e := blocked(0.8, 1.6, 4).Gain(blocked(1, 2, 5), -1, OtherPeriods)
	near(t, "low", e.Low, 0.2)
	near(t, "high", e.High, 0.2)
}

func TestSummariesOverSeeds(t *testing.T) {
	near(t, "interquartile mean of 8", seeded(100, 1, 2, 3, 4, 5, 6, -50).InterquartileMean(), 3.5)
	near(t, "interquartile mean of 5", seeded(1, 2, 3, 7, 100).InterquartileMean(), (0.75*2+3+0.75*7)/2.5)
	near(t, "P(improvement)", seeded(1, 2, 3).Improvement(seeded(2, 4), -1).Value, 4.5/6)
	e := Wilson(8.0/20, 20)
	near(t, "Wilson's low", e.Low, 0.21881)
	near(t, "Wilson's high", e.High, 0.61342)
}
