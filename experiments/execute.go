package experiments

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

// Options say where and how a plan is carried out. None of them changes a result.
type Options struct {
	Out   string // the results folder; empty to keep nothing and reuse nothing
	Jobs  int    // 0 for all cores
	Force bool   // compute again what is stored
	Shard Shard

	Replace bool // the folder may hold another experiment's results, which are then replaced

	// Warn hears of runs that diverge, fail or are redone and of files that are set aside, and Done
	// of each run that ends. They may be nil, and are never called at the same time.
	Warn func(message string)
	Done func(Effort)
}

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
	folder   *store.Folder
	speaking sync.Mutex
	outcomes []outcome

	descriptions sync.Map // of each data set that a run has used, by digest
}

// outcome is a finished run.
type outcome struct {
	run     result.Run
	seconds float64 // that its fit and scores took, whenever they were computed
	effort  Effort
	fit     fitRecord // without its values, where the store has them
}

// Execute fits and scores whatever the results folder does not hold yet. A run that diverges
// or fails is in the results with its status; an error means that the work had to stop.
// Unless it is a shard, it then writes the tables, the models and the provenance there.
// Before any work, it refuses a folder that Check refuses.
func (p *Plan) Execute(ctx context.Context, o Options) (*result.Results, error) {
	x := &execution{Plan: p, Options: o, folder: store.At(o.Out), outcomes: make([]outcome, len(p.jobs))}
	if x.Jobs == 0 {
		x.Jobs = runtime.GOMAXPROCS(0)
	}
	began := time.Now()
	x.folder.Warn = o.Warn
	if err := x.open(); err != nil {
		return nil, err
	}
	ctx = parallel.WithJobs(ctx, x.Jobs)
	err := parallel.For(ctx, len(p.jobs), func() func(int) error {
		return func(i int) error {
			if !x.Shard.Has(i) {
				return nil
			}
			return x.withData(i, func(j *job) error { return x.run(ctx, j, &x.outcomes[i]) })
		}
	})
	if err != nil {
		return nil, err
	}
	if o.Out != "" {
		if err := x.folder.Sync(); err != nil {
			return nil, err
		}
	}
	results, err := x.results()
	if err != nil || o.Out == "" || o.Shard.Count > 0 {
		return results, err
	}
	return results, x.write(ctx, results, began)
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

func (x *execution) run(ctx context.Context, j *job, out *outcome) error {
	x.describeData(j.set)
	w := worker{execution: x, job: j, out: out}
	out.effort = Reused
	out.run = result.Run{
		Model: j.Variant.Name, Kernel: j.Variant.Kernel.Definition.Name, Seed: j.Seed, Swept: j.Swept(),
		Data: j.set.Digest, Status: result.OK, Portable: j.outside != nil,
	}
	// A loop of one turns a kernel's panic into an error.
	err := parallel.For(ctx, 1, func() func(int) error {
		return func(int) error { return w.work(ctx) }
	})
	switch {
	case ctx.Err() != nil && err != nil:
		return ctx.Err()
	case w.storeErr != nil:
		return fmt.Errorf("%s could not be stored: %w", j, w.storeErr)
	case err != nil:
		out.run.Status, out.run.Reason, out.run.Findings = result.Failed, err.Error(), result.Findings{}
	}
	if x.Out != "" { // even if it was reused: a kill may have come after its last record
		if err := x.folder.End(j.key); err != nil {
			return err
		}
	}
	switch out.run.Status {
	case result.Diverged:
		x.warn("%s %s", j, out.run.Reason)
	case result.Failed:
		x.warn("%s failed: %s", j, out.run.Reason)
	case result.OK:
	}
	x.speaking.Lock()
	defer x.speaking.Unlock()
	if x.Done != nil {
		x.Done(out.effort)
	}
	return nil
}
