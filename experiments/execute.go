package experiments

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/result"
)

// Options say where and how a plan is carried out. None of them changes a result.
type Options struct {
	Out    string // the results folder; empty to keep nothing and reuse nothing
	Jobs   int    // 0 for all cores
	Memory int64  // bytes for all the work; 0 for DefaultMemory
	Force  bool   // compute again what is stored
	Shard  Shard

	Predictions bool // write each run's predictions in the results folder

	// Shelve keeps the scores of a large plan in the results folder, and out of memory: see result.Shelf.
	Shelve bool

	AllowCommands bool // the models that are programs may be started

	Replace bool // the folder may hold another experiment's results, which are then replaced

	// Warn hears of runs that diverge, fail or are redone and of files that are set aside, and Done
	// of each run that ends. Advance hears, five times a second, what share of the estimated work is done.
	// They may be nil, and are never called at the same time.
	Warn    func(message string)
	Done    func(Effort)
	Advance func(share float64)
}

func (o Options) shelves() bool { return o.Shelve && o.Out != "" }

// Effort says how much of a run had to be computed.
type Effort string

// A run is rescored when its fit was in the store but a score was not.
const (
	Computed Effort = "computed"
	Rescored Effort = "rescored"
	Reused   Effort = "reused"
)

// Shard is part Index, from 1, of Count parts of a plan. The zero value is the whole plan.
type Shard struct{ Index, Count int }

// Has reports whether run i of a plan, from 0, is in the shard.
func (s Shard) Has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

// execution is one pass through a plan.
type execution struct {
	*Plan
	Options
	folder    *store.Folder
	speaking  sync.Mutex
	runs      []result.Run
	outcomes  []outcome     // of each of those
	shelf     *result.Shelf // nil unless the options ask for one
	firstMaps firstMaps

	descriptions sync.Map // of each data set that a run has used, by digest
}

// outcome is what the results do not say of a finished run.
type outcome struct {
	effort Effort
	fit    *fitRecord // nil where the store has it
}

// Execute fits and scores whatever the results folder does not hold yet. A run that diverges
// or fails is in the results with its status; an error means that the work had to stop.
// Unless it is a shard, it then writes the tables, the models and the provenance there.
// Before any work, it refuses programs that are not allowed, a folder that Check refuses, and work that the memory budget cannot hold.
func (p *Plan) Execute(ctx context.Context, o Options) (results *result.Results, err error) {
	defer result.CatchShelfError(&err)
	x := &execution{Plan: p, Options: o, folder: store.At(o.Out)}
	if err := p.Experiment.CheckCommands(o); err != nil {
		return nil, err
	}
	estimate := p.Estimate(o)
	if err := estimate.Check(); err != nil {
		return nil, err
	}
	x.Jobs, x.folder.Warn = estimate.Jobs, o.Warn
	x.runs, x.outcomes = make([]result.Run, len(p.jobs)), make([]outcome, len(p.jobs))
	if o.shelves() {
		x.shelf = result.NewShelf(o.Out)
	}
	began := time.Now()
	if err := x.open(); err != nil {
		return nil, err
	}
	if err := x.runAll(ctx, estimate); err != nil {
		return nil, err
	}
	if o.Out != "" {
		if err := x.folder.Sync(); err != nil {
			return nil, err
		}
	}
	results, err = x.results()
	if err != nil || o.Out == "" || o.Shard.Count > 0 {
		return results, err
	}
	return results, x.write(ctx, results, began)
}

// runAll carries out the shard's runs, as many at a time as the cores and the memory allow.
func (x *execution) runAll(ctx context.Context, e Estimate) error {
	var shard []int
	for i := range x.jobs {
		if x.Shard.Has(i) {
			shard = append(shard, i)
		}
	}
	ctx, meter := work.Begin(ctx, e.Seconds)
	defer x.watch(meter)()
	ctx = parallel.WithMemory(parallel.WithJobs(ctx, x.Jobs), e.Budget-e.held)
	return parallel.Schedule(ctx, len(shard), func(k int) int64 { return x.jobs[shard[k]].shared.bytes() }, func(k int) error {
		i, run := shard[k], &x.runs[shard[k]]
		return x.withData(i, func(j *job) error {
			if err := x.carryOut(ctx, j, run, &x.outcomes[i]); err != nil {
				return err
			}
			defer x.firstMaps.add(run, i, j.Setup.Dataset()) // last, since other runs may then change this one
			return x.shelf.Put(run, len(shard))
		})
	})
}

// watch tells Advance of the meter's share until stop is called.
func (x *execution) watch(meter *work.Meter) (stop func()) {
	if x.Advance == nil {
		return func() {}
	}
	stopped, ticks := make(chan struct{}), time.Tick(time.Second/5)
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticks:
				x.speaking.Lock()
				x.Advance(meter.Share())
				x.speaking.Unlock()
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

// open readies the results folder. A shard only adds records, which can harm no file.
func (x *execution) open() error {
	if x.Out == "" {
		return nil
	}
	if x.Shard.Count == 0 {
		if err := x.Check(x.Options); err != nil {
			return err
		}
	}
	return x.folder.Open()
}

func (x *execution) warn(format string, args ...any) {
	x.speaking.Lock()
	defer x.speaking.Unlock()
	if x.Warn != nil {
		x.Warn(fmt.Sprintf(format, args...))
	}
}

func (x *execution) carryOut(ctx context.Context, j *job, run *result.Run, out *outcome) error {
	x.describeData(j.set)
	w := worker{execution: x, job: j, record: run, out: out, program: j.newProgramRun()}
	out.effort = Reused
	*run = result.Run{
		Model: j.Variant.Name, Kernel: j.Variant.Kernel.Definition.Name, Seed: j.Seed, Swept: j.Swept(), Split: j.split(),
		Data: j.set.Digest, Status: result.OK, Portable: j.outside != nil && w.program == nil,
	}
	// A loop of one turns a kernel's panic into an error.
	err := parallel.For(ctx, 1, func() func(int) error {
		return func(int) error { return w.work(ctx) }
	})
	log := w.keepFailure()
	switch {
	case ctx.Err() != nil && err != nil:
		return ctx.Err()
	case w.storeErr != nil:
		return fmt.Errorf("%s could not be stored: %w", j, w.storeErr)
	case err != nil:
		run.Status, run.Reason, run.Findings = result.Failed, err.Error(), result.Findings{}
	}
	if x.Out != "" { // even if it was reused: a kill may have come after its last record
		if err := x.folder.End(j.key); err != nil {
			return err
		}
	}
	switch run.Status {
	case result.Diverged:
		x.warn("%s %s", j, run.Reason)
	case result.Failed:
		x.warn("%s failed: %s%s", j, run.Reason, log)
	case result.OK:
	}
	x.speaking.Lock()
	defer x.speaking.Unlock()
	if x.Done != nil {
		x.Done(out.effort)
	}
	return nil
}
