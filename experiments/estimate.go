package experiments

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/shelf"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/models/gp"
)

// Estimate is what is left of a plan to compute. Its time can be out by a factor of three, and more on another kind of CPU.
type Estimate struct {
	Runs    int     // that have something left to compute
	Seconds float64 // on one core
	Jobs    int     // the cores that will share that time
	Memory  int64   // the most bytes in use at once
	Budget  int64   // the bytes that may be used

	Programs bool // some of the runs start programs, whose own time and memory are unknown

	held    int64 // bytes that stay in use throughout: the program, the data and the results
	largest Run   // the one that needs most memory
	least   int64 // bytes with which that run fits
}

// programBytes is what the program itself takes.
const programBytes = 60e6

// resultsBytes estimates what the plan, the results and their report hold.
func (p *Plan) resultsBytes(o Options) float64 {
	const ofSettings, ofRun, ofReading, ofBulk, ofScore = 2e3, 1e3, 50, 3e3, 2.5e3
	runs, scores, settings := float64(len(p.jobs)), float64(len(p.glossary.Metrics)), float64(len(p.Experiment.Setups)*len(p.Experiment.Variants))
	whole := runs * (ofBulk + ofScore*scores)
	if o.shelves() {
		whole = min(whole, 2*shelf.SmallBytes)
	}
	return settings*ofSettings + runs*(ofRun+ofReading*scores) + whole
}

// dataBytes estimates a data set with the table that it was prepared from. A run's own copies take as much again.
func dataBytes(set *data.Set) float64 {
	return float64(set.All.Len())*56 + float64(set.All.SiteCount()*set.All.Dims())*24
}

// DefaultMemory is the budget when none is given: four fifths of the machine's memory, or of the container's if that is less.
func DefaultMemory() int64 { return defaultMemory() }

var defaultMemory = sync.OnceValue(func() int64 {
	least := uint64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			least = min(least, bytes)
		}
	}
	return int64(least / 5 * 4)
})

// cost is that of the job's steps which the folder does not hold, or of them all if the folder is nil.
func (j *job) cost(folder *store.Folder) (cost work.Cost) {
	if j.outside == nil && (folder == nil || !folder.Has(j.key)) {
		cost = j.fitCost
	}
	for _, s := range j.scorings {
		if folder == nil || !folder.Has(j.scoreKey(s)) {
			cost = cost.Then(s.cost)
		}
	}
	return cost
}

// bytes is the memory that is reserved for the job while it runs.
func (j *job) bytes() int64 { return int64(j.cost(nil).Bytes + j.data.bytes) }

func (o Options) newEstimate() Estimate {
	return Estimate{Jobs: cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)), Budget: cmp.Or(o.Memory, DefaultMemory())}
}

// Estimate says what Execute would take. It changes nothing.
func (p *Plan) Estimate(o Options) Estimate {
	e := o.newEstimate()
	var folder *store.Folder
	if o.Out != "" && !o.Force {
		folder = store.At(o.Out)
	}
	var largestData float64
	var needs []int64
	for i := range p.jobs {
		j := p.job(i)
		largestData = max(largestData, j.data.bytes)
		if !o.Shard.Has(i) {
			continue
		}
		if left := j.cost(folder); left.Seconds > 0 {
			e.Runs, e.Seconds, needs = e.Runs+1, e.Seconds+left.Seconds, append(needs, j.bytes())
			e.Programs = e.Programs || j.Variant.Program != nil
			if j.bytes() > e.least {
				e.largest, e.least = j.Run, j.bytes()
			}
		}
	}
	e.held = int64(programBytes + largestData + p.resultsBytes(o))
	e.least, e.Memory = e.least+e.held, e.held
	slices.Sort(needs)
	for _, need := range needs[max(0, len(needs)-e.Jobs):] {
		e.Memory += need
	}
	e.Memory = max(e.least, min(e.Memory, e.Budget))
	return e
}

// Estimate says what Answer would take. Of the options it reads Jobs and Memory.
func (q *Query) Estimate(o Options) Estimate {
	var cost work.Cost
	model, points := q.fitted, q.Places.Points.Len()
	if model == nil {
		model, _ = gp.Start(q.Data.Train, q.Run.Settings()) // Query has reported any error
		cost = model.FitCost(q.Data.Train, q.Run.Settings())
	}
	predicting := model.Solver.PredictingCost(model.Model, q.Data.All, nil, points)
	if q.Samples > 0 {
		predicting.Bytes += 8 * float64(points) * float64(2*points+q.Samples+model.Solver.LargestMatrix(q.Data.All, nil))
	}
	cost = cost.Then(predicting)
	e := o.newEstimate()
	e.Runs, e.Seconds, e.largest, e.least = 1, cost.Seconds, q.Run, int64(programBytes+2*dataBytes(q.Data)+cost.Bytes)
	e.Memory = e.least
	return e
}

// Check refuses work that cannot fit in the budget, even one run at a time.
func (e Estimate) Check() error {
	if e.least <= e.Budget {
		return nil
	}
	what := "holding the data and the results"
	if e.Runs > 0 {
		what = fmt.Sprintf("run %q", e.largest)
	}
	return fmt.Errorf("%s needs about %s of memory in all, and the budget is %s; raise --memory, or ask for less data or an approximation",
		what, humanize.Bytes(uint64(e.least)), humanize.Bytes(uint64(e.Budget)))
}
