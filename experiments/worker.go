package experiments

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// scoreRecord is what the store holds for one protocol of one fit.
type scoreRecord struct {
	result.Findings
	Seconds float64 `json:"seconds"`
}

// worker carries out one run.
type worker struct {
	*execution
	job      *job
	record   *result.Run
	out      *outcome
	fitted   *gp.Fitted
	program  *programRun // nil unless the model is one
	storeErr error
}

func (w *worker) work(ctx context.Context) error {
	j, run := w.job, w.record
	run.Time = &result.Time{Protocols: map[string]float64{}}
	var fit fitRecord
	if j.outside == nil {
		err := w.fetch(ctx, j.key, j.fitCost, &fit, func(ctx context.Context) (err error) {
			w.fitted, fit, err = j.fit(ctx)
			return err
		})
		if err != nil {
			return err
		}
		run.Time.Fit = fit.Seconds
		if w.Out == "" {
			w.out.fit = &fit
		}
		fit.describe(run)
		run.Portable = fit.Objective == "" || j.Variant.Fitter.Traits().Portable
		if run.Status != result.OK {
			return nil
		}
	}
	for _, protocol := range j.scorings {
		s, err := w.scorers.of(j, *protocol.Protocol)
		if err != nil {
			return err
		}
		scores, err := w.fetchScores(ctx, protocol, s, fit)
		if err != nil {
			return fmt.Errorf("scoring %s: %w", protocol.Name, err)
		}
		run.Time.Protocols[protocol.Name] = scores.Seconds
		merge(&run.Findings, scores.Findings, string(j.basis(s)))
	}
	return nil
}

// fetchScores returns a protocol's scores, and sees that the store has its predictions if they are wanted.
func (w *worker) fetchScores(ctx context.Context, s scoring, by scorer, fit fitRecord) (scores scoreRecord, err error) {
	var keep func(data.Prediction)
	computed := false
	compute := func(ctx context.Context) (err error) {
		if !computed {
			began := time.Now()
			scores.Findings, err = w.score(ctx, by, fit, keep)
			scores.Seconds, computed = (time.Since(began) - w.program.takeChecking()).Seconds(), true
		}
		return err
	}
	cost := s.cost
	if w.keeps(s) {
		var predictions predictionsRecord
		keep = predictions.keep
		if err := w.fetch(ctx, w.job.predictionsKey(s), cost, &predictions, compute); err != nil {
			return scores, err
		}
		cost = work.Cost{}
	}
	err = w.fetch(ctx, w.job.scoreKey(s), cost, &scores, compute)
	return scores, err
}

func (w *worker) score(ctx context.Context, s scorer, fit fitRecord, keep func(data.Prediction)) (findings result.Findings, err error) {
	j := w.job
	if j.outside == nil && w.fitted == nil {
		if w.fitted, err = j.restore(fit); err != nil {
			return findings, err
		}
	}
	if findings, err = s.Score(ctx, eval.Subject{Data: j.set, Fitted: w.fitted, Settings: j.settings, Outside: j.outside, Keep: keep}); err != nil {
		return findings, err
	}
	return findings, finite(findings)
}

// fetch fills a record from the store, or else by doing the step, and then stores it.
func (w *worker) fetch(ctx context.Context, key store.Key, cost work.Cost, record any, step func(context.Context) error) error {
	compute := func() error {
		ctx, meter := work.Begin(ctx, cost.Seconds)
		defer meter.End()
		return step(ctx)
	}
	if w.Out == "" {
		w.out.effort = Computed
		return compute()
	}
	found := store.ErrMissing
	if !w.Force {
		if found = w.folder.Get(key, record); found == nil {
			return nil
		}
	}
	cutShort := false
	if w.out.effort == Reused {
		w.out.effort = Rescored
		if key == w.job.key || w.job.outside != nil {
			w.out.effort = Computed
		}
		if cutShort, w.storeErr = w.folder.Begin(w.job.key); w.storeErr != nil {
			return w.storeErr
		}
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
	into.Calibration, into.Maps = append(into.Calibration, from.Calibration...), append(into.Maps, from.Maps...)
	into.Predictions = append(into.Predictions, from.Predictions...)
	into.Notes = appendNew(into.Notes, from.Notes...)
	into.Tags, into.Improper = union(into.Tags, from.Tags), into.Improper || from.Improper
}

func union[V any](a, b map[string]V) map[string]V {
	if a == nil && len(b) > 0 {
		return b
	}
	maps.Copy(a, b)
	return a
}
