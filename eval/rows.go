package eval

import (
	"errors"
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/result"
)

// byBlocks is the value of eval.leave_out that asks for contiguous blocks of rows.
const byBlocks = "blocks"

// RowBlocks divides the targets of a plain regression into the parts over which their scores are resampled.
type RowBlocks struct {
	Of                 []int // by target
	Count, Subdivision int
	Unit               string
}

// dealtBlocks deals groups of rows out in turn, since they are sorted by their inputs.
func dealtBlocks(set *data.Set, rows *data.Observations) *RowBlocks {
	const mostBlocks = 64
	of, sizes := set.Groups(rows)
	for i := range of {
		of[i] %= mostBlocks
	}
	return &RowBlocks{Of: of, Count: min(len(sizes), mostBlocks), Unit: "rows"}
}

func contiguousBlocks(set *data.Set, rows *data.Observations, most int) *RowBlocks {
	of, count := set.Blocks(rows, most)
	return &RowBlocks{Of: of, Count: count, Unit: "contiguous blocks"}
}

// blocksAlongFirstInput treats the first input as time: the errors of an extrapolation are alike for long stretches of it.
func blocksAlongFirstInput(set *data.Set, rows *data.Observations) *RowBlocks {
	x, of := data.Pick(nil, set.Table.InputValues[0], rows.Site), make([]int, rows.Len())
	for i := 1; i < len(x); i++ {
		of[i] = of[i-1]
		if x[i] != x[i-1] {
			of[i]++
		}
	}
	calendar := result.NewCalendar(0, of[len(of)-1]+1, 1).Subdivided(1)
	for i, step := range of {
		of[i] = calendar.Block(step)
	}
	return &RowBlocks{Of: of, Count: calendar.Blocks, Subdivision: calendar.Subdivision, Unit: result.CalendarBlocks}
}

// testRowBlocks chooses the blocks of the test rows.
func testRowBlocks(set *data.Set, leaveOut string) *RowBlocks {
	const contiguous = 20
	switch {
	case leaveOut == byBlocks:
		return contiguousBlocks(set, set.Test, contiguous)
	case set.SplitKind == data.LaterPart:
		return blocksAlongFirstInput(set, set.Test)
	}
	return dealtBlocks(set, set.Test)
}

// randomFolds deals groups of rows into at most so many folds, the same for every model.
func randomFolds(set *data.Set, rows *data.Observations, most int) (of []int, count int) {
	of, sizes := set.Groups(rows)
	if len(sizes) <= most {
		return of, len(sizes)
	}
	places := rng.New(0, rng.Folds, 0).Perm(len(sizes))
	for i, group := range of {
		of[i] = places[group] % most
	}
	return of, most
}

// leaveOutRows folds the training rows, at random or in contiguous blocks.
func (c *crossValidation) leaveOutRows(set *data.Set) (Design, error) {
	d := Design{Targets: set.Train, Of: "left-out rows", References: rowReferences(set)}
	var foldOf []int
	kind := "random folds"
	if c.LeaveOut == byBlocks {
		d.Of, d.Blocks = "left-out blocks of rows", contiguousBlocks(set, set.Train, c.Folds)
		foldOf, d.Tasks, kind = d.Blocks.Of, d.Blocks.Count, "contiguous blocks"
	} else {
		foldOf, d.Tasks = randomFolds(set, set.Train, c.Folds)
	}
	d.Method = fmt.Sprintf("The training rows are divided into %d %s. Each is predicted from the rest, to which the preparation and the model are fitted again.", d.Tasks, kind)
	g := groups{d.Tasks, set.Train.SiteIndex(nil)}
	for i, site := range set.Train.Site {
		g.of[site] = int32(foldOf[i])
	}
	if !g.leaveEnough(set.Train) {
		return Design{}, errors.New("the cv_ metrics need at least two training rows outside each fold; raise eval.folds or take them out of eval.metrics")
	}
	d.Task = func(k int) Task {
		train := g.outside(k, set.Train)
		return Task{Train: train, Given: train, Targets: g.inside(k, set.Train)}
	}
	return d, nil
}
