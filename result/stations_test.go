package result

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// leftOut simulates the scores of left-out stations about a true mean of zero, from the standard
// deviations of a station's effect, a calendar block's effect, and their interaction.
func leftOut(random *rand.Rand, stations, blocks int, ofStation, ofBlock, ofBoth float64) Sample {
	score := Score{
		BlockUnit: CalendarBlocks, Stations: make([]string, stations),
		Blocks:        Tally{make([]float64, blocks), slices.Repeat([]int{stations}, blocks)},
		StationBlocks: Tally{make([]float64, stations), slices.Repeat([]int{blocks}, stations)},
	}
	byStation := errorSeries(random, stations, 0)
	for b, effect := range errorSeries(random, blocks, 0) {
		for s := range stations {
			loss := ofStation*byStation[s] + ofBlock*effect + ofBoth*random.NormFloat64()
			score.Blocks.Sums[b] += loss
			score.StationBlocks.Sums[s] += loss
			score.Value += loss / float64(stations*blocks)
		}
	}
	return Sample{NewReading(score, new(Run))}
}

func TestIntervalsOverStationsCoverTheTruth(t *testing.T) {
	const trials = 1000
	for name, c := range map[string]struct {
		stations                   int
		ofStation, ofBlock, ofBoth float64
		most                       float64
	}{
		"stations dominate": {12, 1, 0.1, 0.3, 98},
		"both alike":        {40, 1, 0.7, 0.5, 98},
		"blocks dominate":   {40, 0.1, 1, 0.5, 98},
		"three stations":    {3, 1, 0.1, 0.3, 98},
		"only noise":        {12, 0, 0, 1, 100}, // which both variances count
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var means, differences float64
		for range trials {
			a, b := leftOut(random, c.stations, 20, c.ofStation, c.ofBlock, c.ofBoth), leftOut(random, c.stations, 20, c.ofStation, c.ofBlock, c.ofBoth)
			if e := a.Mean(OtherPeriods); e.Low <= 0 && 0 <= e.High {
				means += 100.0 / trials
			}
			if e := a.Minus(b, OtherPeriods); e.Low <= 0 && 0 <= e.High {
				differences += 100.0 / trials
			}
		}
		t.Logf("%s: means covered %.1f%%, differences %.1f%%", name, means, differences)
		if min(means, differences) < 92 || max(means, differences) > c.most {
			t.Errorf("%s: want 92 to %v%%", name, c.most)
		}
	}
}

func TestStationsArePairedAndAreFixedForClaims(t *testing.T) {
	a := leftOut(rand.New(rand.NewPCG(1, 2)), 12, 20, 1, 0.1, 0.3)
	if e := a.Minus(a, OtherPeriods); e.Stations != 12 || e.High != 0 {
		t.Errorf("a model differs from itself: %+v", e)
	}
	if e := a.Mean(TheseData); !e.Exact() {
		t.Errorf("an interval about these data resampled stations: %+v", e)
	}
}
