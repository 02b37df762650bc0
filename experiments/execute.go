package experiments

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"sync"
	"time"

	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

// Options say where and how a plan is carried out. None of them changes a result.
type Options struct {
	Out   string // the results folder; empty to keep nothing and reuse nothing
	Jobs  int    // 0 for all cores
	Force bool   // compute again what is stored
	Shard Shard

	// Warn hears of runs that diverge, fail or are redone, and Done of each run that ends.
	// They may be nil, and are never called at the same time.
	Warn func(message string)
	Done func(reused bool)
}

// Shard is part Index, from 1, of Count parts of a plan. The zero value is the whole plan.
type Shard struct{ Index, Count int }

// Has reports whether run i of a plan, from 0, is in the shard.
func (s Shard) Has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

// execution is one pass through a plan.
type execution struct {
	*Plan
	Options
	folder   store.Folder
	speaking sync.Mutex
	outcomes []outcome
}

// outcome is a finished run.
type outcome struct {
	run     result.Run
	seconds float64 // that its fit and scores took, whenever they were computed
	reused  bool
	fit     fitRecord // without its values, where the store has them
}

// scoreRecord is what the store holds for one protocol of one fit.
type scoreRecord struct {
	result.Findings
	Seconds float64 `json:"seconds"`
}

// Execute fits and scores whatever the results folder does not hold yet. A run that diverges
// or fails is in the results with its status; an error means that the work had to stop.
// Unless it is a shard, it then writes the tables, the models and the provenance there.
func (p *Plan) Execute(ctx context.Context, o Options) (*result.Results, error) {
	x := &execution{Plan: p, Options: o, folder: store.Folder{Dir: o.Out}, outcomes: make([]outcome, len(p.jobs))}
	if x.Jobs == 0 {
		x.Jobs = runtime.GOMAXPROCS(0)
	}
	began := time.Now()
	if o.Out != "" {
		if err := errors.Join(x.folder.Check(Outputs...), x.folder.Open()); err != nil {
			return nil, err
		}
	}
	ctx = parallel.WithJobs(ctx, x.Jobs)
	err := parallel.For(ctx, len(p.jobs), func() func(int) error {
		return func(i int) error { return x.run(ctx, i) }
	})
	if err != nil {
		return nil, err
	}
	results, err := x.results()
	if err != nil || o.Out == "" || o.Shard.Count > 0 {
		return results, err
	}
	return results, x.write(ctx, results, began)
}

func (x *execution) warn(format string, args ...any) {
	x.speaking.Lock()
	defer x.speaking.Unlock()
	if x.Warn != nil {
		x.Warn(fmt.Sprintf(format, args...))
	}
}

func (x *execution) run(ctx context.Context, i int) error {
	if !x.Shard.Has(i) {
		return nil
	}
	j, out := &x.jobs[i], &x.outcomes[i]
	w := worker{execution: x, job: j, out: out}
	out.run = result.Run{
		Model: j.Variant.Name, Kernel: j.Variant.Kernel.Definition.Name, Seed: j.Seed, Swept: j.Swept(),
		Data: j.data.set.Digest, Status: result.OK,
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
	if out.reused = !w.begun; w.begun && x.Out != "" {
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
		x.Done(out.reused)
	}
	return nil
}

// worker carries out one run.
type worker struct {
	*execution
	job      *job
	out      *outcome
	model    *models.Model
	begun    bool // something was not in the store
	storeErr error
}

func (w *worker) work(ctx context.Context) error {
	j, run := w.job, &w.out.run
	var fit fitRecord
	if j.outside == nil {
		err := w.fetch(j.key, &fit, func() (err error) {
			w.model, fit, err = j.fit(ctx, j.data.context)
			return err
		})
		if err != nil {
			return err
		}
		if w.out.seconds, w.out.fit = fit.Seconds, fit; w.Out != "" {
			w.out.fit.Values = nil
		}
		if fit.describe(run); run.Status != result.OK {
			return nil
		}
	}
	for _, protocol := range w.protocols {
		var scores scoreRecord
		err := w.fetch(j.scoreKey(protocol), &scores, func() (err error) {
			began := time.Now()
			scores.Findings, err = w.score(ctx, protocol, fit)
			scores.Seconds = time.Since(began).Seconds()
			return err
		})
		if err != nil {
			return fmt.Errorf("scoring %s: %w", protocol.Name, err)
		}
		w.out.seconds += scores.Seconds
		merge(&run.Findings, scores.Findings, string(j.basis(protocol)))
	}
	return nil
}

func (w *worker) score(ctx context.Context, protocol eval.Protocol, fit fitRecord) (findings result.Findings, err error) {
	if w.job.outside != nil {
		return w.job.outside.Score(ctx, protocol)
	}
	if w.model == nil {
		if w.model, err = w.job.restore(w.job.data.context, fit.Values, fit.Scale); err != nil {
			return findings, err
		}
	}
	if findings, err = protocol.Score(ctx, w.job.task(w.model)); err != nil {
		return findings, err
	}
	return findings, finite(findings)
}

// fetch fills a record from the store, or else by compute, and then stores it.
func (w *worker) fetch(key store.Key, record any, compute func() error) error {
	if w.Out == "" {
		w.begun = true
		return compute()
	}
	found := store.ErrMissing
	if !w.Force {
		if found = w.folder.Get(key, record); found == nil {
			return nil
		}
	}
	cutShort := false
	if !w.begun {
		if cutShort, w.storeErr = w.folder.Begin(w.job.key); w.storeErr != nil {
			return w.storeErr
		}
		w.begun = true
	}
	if errors.Is(found, store.ErrDamaged) {
		w.warn("redoing %s: %v", w.job, found)
	} else if cutShort {
		w.warn("redoing %s: it was begun but not finished", w.job)
	}
	if err := compute(); err != nil {
		return err
	}
	w.storeErr = w.folder.Put(key, record)
	return w.storeErr
}

// merge adds one protocol's findings to a run's.
func merge(into *result.Findings, from result.Findings, basis string) {
	for metric, score := range from.Scores {
		score.Basis = basis
		from.Scores[metric] = score
	}
	into.Scores, into.Values, into.Blank = union(into.Scores, from.Scores), union(into.Values, from.Values), union(into.Blank, from.Blank)
	into.Calibration = append(into.Calibration, from.Calibration...)
	into.Notes = appendNew(into.Notes, from.Notes...)
	if from.Basin != "" {
		into.Basin = from.Basin
	}
}

func union[V any](a, b map[string]V) map[string]V {
	if a == nil && len(b) > 0 {
		return b
	}
	maps.Copy(a, b)
	return a
}

// Progress says how much of a run a results folder holds.
type Progress struct {
	Run     Run
	Fitted  bool
	Missing []string // protocols that are still to be scored
}

// Done reports whether nothing is left to compute.
func (p Progress) Done() bool { return p.Fitted && len(p.Missing) == 0 }

// Progress looks each run up in a results folder, as Execute would, and changes nothing.
func (p *Plan) Progress(out string) []Progress {
	folder, all := store.Folder{Dir: out}, make([]Progress, len(p.jobs))
	for i := range p.jobs {
		j := &p.jobs[i]
		var fit fitRecord
		all[i] = Progress{Run: j.Run, Fitted: j.outside != nil || folder.Get(j.key, &fit) == nil}
		for _, protocol := range p.protocols {
			if fit.Diverged == "" && folder.Get(j.scoreKey(protocol), new(scoreRecord)) != nil {
				all[i].Missing = append(all[i].Missing, protocol.Name)
			}
		}
	}
	return all
}
