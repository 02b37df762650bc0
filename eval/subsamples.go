package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// sharedSeed draws the subsamples that every model and seed is scored on.
const sharedSeed = 0

// workspace is what one goroutine needs to draw a subsample and work on it.
type workspace struct {
	models.Scratch
	stream    rng.Stream
	draw      data.Draw
	points    data.Points
	selection gp.Selection
}

// values returns the values of the current draw.
func (w *workspace) values(obs *data.Observations) []float64 {
	return obs.Values(w.Floats(len(w.draw.Index)), w.draw.Index)
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// forWorkspaces is parallel.For with a workspace for each call.
func forWorkspaces(ctx context.Context, n int, body func(i int, w *workspace)) error {
	return parallel.For(ctx, n, func() func(int) error {
		return func(i int) error {
			w := workspaces.Get().(*workspace)
			defer workspaces.Put(w)
			body(i, w)
			return ctx.Err()
		}
	})
}

// subsampling scores a fixed model on numbered subsamples.
type subsampling struct {
	sampler *data.Sampler
	timed   bool
	count   int
	seed    int64
	purpose rng.Purpose
	outputs int

	// score draws from the workspace's stream, and sets the outputs.
	score func(outputs []float64, w *workspace) error
}

const (
	batchCount = 20
	chunkSize  = 16      // subsamples that a goroutine takes at a time
	roundSize  = 1 << 14 // subsamples in memory at a time
)

// run returns the mean of each output. It is an error if no subsample can be scored.
func (s subsampling) run(ctx context.Context) ([]result.Score, error) {
	t := s.newTotals()
	size := min(s.count, roundSize)
	outputs, starts, failures := make([]float64, size*s.outputs), make([]int, size), make([]error, size)
	for first := 0; first < s.count; first += size {
		n := min(size, s.count-first)
		err := forWorkspaces(ctx, (n+chunkSize-1)/chunkSize, func(chunk int, w *workspace) {
			for i := chunk * chunkSize; i < min(n, (chunk+1)*chunkSize) && ctx.Err() == nil; i++ {
				w.Reset()
				w.stream.Reset(s.seed, s.purpose, first+i)
				failures[i] = s.score(outputs[i*s.outputs:][:s.outputs], w)
				starts[i] = w.draw.Start
			}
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
	calendar      calendar
	scores        []result.Score
	mean, squares []float64 // Welford's running mean, and sum of squared departures
	scored        int
	failed        []result.Failure
}

func (s subsampling) newTotals() *totals {
	t := &totals{subsampling: s, mean: make([]float64, s.outputs), squares: make([]float64, s.outputs)}
	batches := min(batchCount, s.count)
	unit, blocks := "subsample draws", batches
	if s.timed {
		from, to := s.sampler.Starts()
		t.calendar = newCalendar(from, to, s.sampler.Window())
		unit, blocks = "calendar blocks", t.calendar.count
	}
	for range s.outputs {
		t.scores = append(t.scores, result.Score{BlockUnit: unit, Blocks: newTally(blocks), Batches: newTally(batches)})
	}
	return t
}

var (
	errNotFinite  = errors.New("the score is not finite")
	errNoneScored = errors.New("no subsample could be scored")
)

func (t *totals) add(number, start int, outputs []float64, failure error) {
	batch := number * len(t.scores[0].Batches.Sums) / t.count
	block := batch
	if t.timed {
		block = t.calendar.block(start)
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
	t.scored++
	for k, x := range outputs {
		addTo(t.scores[k].Blocks, block, x)
		addTo(t.scores[k].Batches, batch, x)
		departure := x - t.mean[k]
		t.mean[k] += departure / float64(t.scored)
		t.squares[k] = math.FMA(departure, x-t.mean[k], t.squares[k])
	}
}

func (t *totals) finish() ([]result.Score, error) {
	if t.scored == 0 {
		return nil, fmt.Errorf("%w: %s; a larger nugget may help", errNoneScored, t.failed[0].Reason)
	}
	for k := range t.scores {
		score := &t.scores[k]
		score.Value, _ = meanOf(score.Blocks)
		if score.Failed = t.failed; t.scored > 1 {
			score.SE = math.Sqrt(t.squares[k] / float64(t.scored) / float64(t.scored-1))
		}
	}
	return t.scores, nil
}

// samplingKeys are the settings that decide which windows are drawn.
var samplingKeys = []string{"sampling.window", "sampling.starts"}

// splitKeys are those that decide a subsample's inputs and outputs.
var splitKeys = slices.Concat(samplingKeys, []string{"sampling.points", "sampling.overlap"})

// checkSampling refuses sampling settings that the test period cannot meet.
func checkSampling(t Task) error {
	_, err := data.NewSampler(t.Data.Test, t.Sampling)
	return err
}
