package experiments

import (
	"slices"
	"sync"

	"github.com/covlab/covlab/result"
)

// compactor shrinks the records of runs, which all stay in memory for the report. Scores on one basis
// have the same counts and stations, which they can share, and lists read from the store have spare room.
type compactor struct {
	mutex  sync.Mutex
	first  map[string]result.Score   // by basis
	mapped map[[2]string]numberedRun // by model and data set
}

type numberedRun struct {
	*result.Run
	number int
}

// keepFirstMaps leaves maps and predictions only in the lowest-numbered run of each model on each data set, whatever the order in which runs end.
func (c *compactor) keepFirstMaps(run *result.Run, number int, dataset string) {
	if run.Maps == nil && run.Predictions == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.mapped == nil {
		c.mapped = map[[2]string]numberedRun{}
	}
	kind := [2]string{run.Model, dataset}
	other, seen := c.mapped[kind]
	if seen && other.number < number {
		run.Maps, run.Predictions = nil, nil
		return
	}
	if seen {
		other.Maps, other.Predictions = nil, nil
	}
	c.mapped[kind] = numberedRun{run, number}
}

func (c *compactor) compact(run *result.Run) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.first == nil {
		c.first = map[string]result.Score{}
	}
	for metric, s := range run.Scores {
		first, seen := c.first[s.Basis]
		if !seen {
			first, c.first[s.Basis] = s, s
		}
		s.Blocks, s.Batches = compactTally(s.Blocks, first.Blocks), compactTally(s.Batches, first.Batches)
		s.StationBlocks = compactTally(s.StationBlocks, first.StationBlocks)
		s.ByStation, s.Stations = slices.Clone(s.ByStation), shared(s.Stations, first.Stations)
		run.Scores[metric] = s
	}
	run.Curve = slices.Clone(run.Curve)
}

func compactTally(t, like result.Tally) result.Tally {
	return result.Tally{Sums: slices.Clone(t.Sums), Counts: shared(t.Counts, like.Counts)}
}

// shared returns other if it equals own, and otherwise own.
func shared[T comparable](own, other []T) []T {
	if len(own) > 0 && slices.Equal(own, other) {
		return other
	}
	return own
}
