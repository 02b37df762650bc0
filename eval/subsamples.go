package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/moments"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/result"
)

// sharedSeed draws the subsamples that every model and seed is scored on.
const sharedSeed = 0

// Windows holds the settings that decide which windows are drawn.
type Windows struct {
	Window int `toml:"sampling.window"`
	Starts int `toml:"sampling.starts"`
}

// subsampling scores a fixed model on numbered subsamples.
type subsampling struct {
	sampler *data.Sampler
	timed   bool
	count   int
	purpose rng.Purpose
	outputs int

	// score draws from the workspace's stream, and sets the outputs.
	score func(outputs []float64, w *likelihood.Workspace) error
}

const (
	batchCount = 20
	chunkSize  = 16      // subsamples that a goroutine takes at a time
	roundSize  = 1 << 14 // subsamples in memory at a time
)

// run returns the mean of each output. It is an error if no subsample can be scored.
func (s subsampling) run(ctx context.Context) ([]result.Score, error) {
	t, meter := s.newTotals(), work.MeterOf(ctx)
	size := min(s.count, roundSize)
	outputs, starts, failures := make([]float64, size*s.outputs), make([]int, size), make([]error, size)
	for first := 0; first < s.count; first += size {
		n := min(size, s.count-first)
		err := likelihood.ForEach(ctx, (n+chunkSize-1)/chunkSize, func(chunk int, w *likelihood.Workspace) error {
			for i := chunk * chunkSize; i < min(n, (chunk+1)*chunkSize) && ctx.Err() == nil; i++ {
				w.Reset()
				w.Stream.Reset(sharedSeed, s.purpose, first+i)
				failures[i] = s.score(outputs[i*s.outputs:][:s.outputs], w)
				starts[i] = w.Draw.Start
			}
			meter.AddShare(chunkSize / float64(s.count))
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i := range n {
			t.add(first+i, starts[i], outputs[i*s.outputs:][:s.outputs], failures[i])
		}
	}
	return t.finish()
}

// totals gathers subsamples in the order of their numbers.
type totals struct {
	subsampling
	calendar result.Calendar
	scores   []result.Score
	whole    []result.Tally    // each score by undivided block, which fixes the order of its sum
	moments  []moments.Running // of each output
	failed   []result.Failure
}

func (s subsampling) newTotals() *totals {
	t := &totals{subsampling: s, moments: make([]moments.Running, s.outputs)}
	batches := min(batchCount, s.count)
	unit, blocks := result.Draws, batches
	if s.timed {
		from, to := s.sampler.Starts()
		t.calendar = result.NewCalendar(from, to, s.sampler.Window()).Subdivided(s.sampler.Window())
		unit, blocks = result.CalendarBlocks, t.calendar.Blocks
	}
	for range s.outputs {
		t.scores = append(t.scores, result.Score{BlockUnit: unit, Subdivision: t.calendar.Subdivision, Blocks: result.NewTally(blocks), Batches: result.NewTally(batches)})
		t.whole = append(t.whole, result.NewTally(blocks))
	}
	return t
}

var errNotFinite = errors.New("the score is not finite")

func (t *totals) add(number, start int, outputs []float64, failure error) {
	batch := number * len(t.scores[0].Batches.Sums) / t.count
	block := batch
	if t.timed {
		block = t.calendar.Block(start)
	}
	if failure == nil && slices.ContainsFunc(outputs, func(x float64) bool { return !vec.Finite(x * x) }) {
		failure = errNotFinite
	}
	if failure != nil {
		i := slices.IndexFunc(t.failed, func(f result.Failure) bool { return f.Reason == failure.Error() })
		if i < 0 {
			i, t.failed = len(t.failed), append(t.failed, result.Failure{Reason: failure.Error()})
		}
		t.failed[i].Subsamples, t.failed[i].Blocks = append(t.failed[i].Subsamples, number), append(t.failed[i].Blocks, block)
		return
	}
	for k, x := range outputs {
		t.scores[k].Blocks.Add(block, x)
		t.whole[k].Add(block/max(1, t.calendar.Subdivision), x)
		t.scores[k].Batches.Add(batch, x)
		t.moments[k].Add(x)
	}
}

func (t *totals) finish() ([]result.Score, error) {
	if t.moments[0].Count == 0 {
		return nil, fmt.Errorf("no subsample could be scored: %s; a larger nugget may help", t.failed[0].Reason)
	}
	for k := range t.scores {
		score := &t.scores[k]
		score.Value, _ = t.whole[k].Mean()
		score.Failed = t.failed
		if m := t.moments[k]; m.Count > 1 {
			score.SE = math.Sqrt(m.Variance() / (m.Count - 1))
		}
	}
	return t.scores, nil
}
