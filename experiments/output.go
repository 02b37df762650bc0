package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/describe"
	"github.com/covlab/covlab/eval/diagnose"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
)

// finite refuses findings that a record cannot hold.
func finite(findings result.Findings) error {
	if _, err := json.Marshal(findings); err != nil {
		return errors.New("a score is not finite")
	}
	return nil
}

// results gathers the finished runs.
func (x *execution) results() (*result.Results, error) {
	e := x.Experiment
	resolved, err := e.Resolved()
	if err != nil {
		return nil, err
	}
	r := &result.Results{
		Name: e.Name, Command: e.Command, Experiment: resolved, Study: e.Study, Swept: x.sweptKeys(),
		Metrics: e.Setups[0].Eval.Metrics, Baseline: cmp.Or(e.Setups[0].Eval.Baseline, e.Variants[0].Name),
	}
	r.Glossary, r.Datasets, r.Runs = x.glossary, x.datasets, x.runs[:0] // a shard closes its gaps in place
	for _, d := range r.Datasets {
		r.Metrics = appendNew(slices.Clip(r.Metrics), d.Metrics...)
	}
	r.Kernels = e.formulas()
	var detailer diagnose.Detailer
	profiled, described := map[[2]string]bool{}, map[string]bool{}
	for i := range x.jobs {
		if !x.Shard.Has(i) {
			continue
		}
		j, run := x.run(i), x.runs[i]
		if !described[run.Data] {
			described[run.Data] = true
			description, _ := x.descriptions.Load(run.Data)
			r.Data = append(r.Data, *description.(*result.Data))
		}
		if kind := [2]string{run.Model, fmt.Sprint(j.Setup.Dataset(), run.Tags)}; run.Status == result.OK && !j.Variant.IsOutside() && !profiled[kind] {
			profiled[kind] = true
			if err := x.profile(i, &run, &detailer); err != nil {
				return nil, err
			}
		}
		r.Runs = append(r.Runs, run)
	}
	return r, nil
}

// formulas returns that of each kernel in the experiment, parts included, by name.
func (e *Experiment) formulas() map[string]string {
	formulas := map[string]string{}
	for _, v := range e.Variants {
		for _, d := range v.Kernel.Used() {
			if d.Name != "" {
				formulas[d.Name] = d.Formula
			}
		}
	}
	return formulas
}

// describeData summarises a data set for the results, unless another run has done so or is doing so.
func (x *execution) describeData(set *data.Set) {
	description := new(result.Data)
	if _, begun := x.descriptions.LoadOrStore(set.Digest, description); !begun {
		*description = describe.Of(set)
	}
}

// profile gives finished run i the profile of its kernel, and its details.
func (x *execution) profile(i int, run *result.Run, detailer *diagnose.Detailer) error {
	fit, err := x.storedFit(i)
	if err != nil {
		return err
	}
	return x.withData(i, func(j *job) error {
		fitted, err := j.restore(fit)
		if err == nil {
			run.KernelProfile, run.Details = diagnose.Profile(fitted.Model, fitted.Train), detailer.Details(j.set, fitted, run.Whole())
		}
		return err
	})
}

// storedFit returns a finished run's fit. Weights stay in the store, so that memory does not grow with them.
func (x *execution) storedFit(i int) (fit fitRecord, err error) {
	if x.Out == "" {
		return *x.outcomes[i].fit, nil
	}
	return fit, x.folder.Get(x.job(i).key, &fit)
}

// write puts the tables, the models and the provenance in the results folder.
func (x *execution) write(ctx context.Context, r *result.Results, began time.Time) error {
	return x.folder.Publish(x.claim(x.Options), func(batch *store.Batch) error {
		for name, content := range map[string]store.Content{
			"results.csv": r.WriteCSV, "claims.csv": func(w io.Writer) error { return claims.WriteCSV(w, r) }, "parameters.csv": r.WriteParameters, result.FileName: r.Write,
			provenanceFile: x.provenance(r, began),
		} {
			if err := batch.Stream(name, content); err != nil {
				return err
			}
		}
		if !batch.Changes(result.FileName) {
			batch.Keep = isExtra
		}
		for i, name := range x.modelFileNames() {
			if name == "" || x.runs[i].Status != result.OK {
				continue
			}
			if err := errors.Join(ctx.Err(), x.writeModel(batch, name, i)); err != nil {
				return err
			}
		}
		return x.writePredictions(batch)
	})
}
