package experiments

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/program"
	"github.com/covlab/covlab/internal/store"
)

// Commands lists the commands of the models that are programs, a line each, after the model's name.
func (e *Experiment) Commands() []string {
	var lines []string
	for _, v := range e.Variants {
		if v.Program != nil {
			lines = appendNew(lines, fmt.Sprintf("%q: %s", v.Name, v.Program))
		}
	}
	return lines
}

// CheckCommands refuses an experiment that starts programs, unless the options allow it.
func (e *Experiment) CheckCommands(o Options) error {
	if commands := e.Commands(); commands != nil && !o.AllowCommands {
		return fmt.Errorf("%s starts programs, which can do all that you can; if you trust them, give --allow-commands:\n  %s",
			e.file.Path, strings.Join(commands, "\n  "))
	}
	return nil
}

// programModel is a model that is a program, with its files as they were when the plan was made.
type programModel struct {
	*program.Spec
	sources *program.Sources
	digests map[string]string
}

// planProgram sets the key of a program's scores. Its timeout and its threads are not in the key.
func (p *Plan) planProgram(j *job) (eval.Predictor, error) {
	spec := j.Variant.Program
	digests, err := p.sources.Digests(spec.Files(p.Experiment.Dir))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(asked(j.Setup.Eval.Metrics), func(p eval.Protocol) bool { return p.NewSplitter != nil }) {
		p.Warnings = appendNew(p.Warnings, fmt.Sprintf("model %q is a program, and will have no score: add rmse, cv_rmse or their kin to eval.metrics", j.Variant.Name))
	}
	j.key = store.KeyOf(numericsVersion, taskVersion, j.set.Digest, taskLabels(j.set), spec.Command, spec.JSONOptions(), digests)
	j.outside = &programRun{programModel: programModel{spec, p.sources, digests}}
	return j.outside, nil
}

// checkUnchanged keeps the predictions of an edited program from being stored as those of the earlier one.
func (m programModel) checkUnchanged() error {
	names := slices.Sorted(maps.Keys(m.digests))
	now, err := m.sources.Digests(names)
	if err != nil {
		return err
	}
	for _, name := range names {
		if now[name] != m.digests[name] {
			return fmt.Errorf("%s has changed since the experiment began; run it again", name)
		}
	}
	return nil
}

// programRun predicts by starting a program with one run's seed.
type programRun struct {
	programModel
	seed     *int64
	checking atomic.Int64 // nanoseconds spent on the check for peeking, which is no part of the model's time

	mutex   sync.Mutex
	failure *program.Failure // the first, whose folder is kept
}

// newProgramRun gives a job whose model is a program a predictor of its own, and returns it. For any other it returns nil.
func (j *job) newProgramRun() *programRun {
	planned, ok := j.outside.(*programRun)
	if !ok {
		return nil
	}
	own := &programRun{programModel: planned.programModel, seed: j.Seed}
	j.outside = own
	return own
}

func (r *programRun) Predict(ctx context.Context, f eval.Fold) (data.Prediction, error) {
	if overlap(f.Data.All, f.Targets, f.Train) {
		return data.Prediction{}, eval.Unable("nothing is held out, and a program is never given the values that it is to predict; set data.test_from or data.test_share")
	}
	task := newProgramTask(f, r.seed, r.JSONOptions())
	if task.rolling && (f.Window == nil || f.Window.Last >= 0) {
		return data.Prediction{}, eval.Unable("the protocol lets a target see its own value")
	}
	answer, err := r.Run(ctx, r.sources.Dir, task.plain())
	if err == nil && task.rolling {
		began := time.Now()
		err = r.CheckBlind(ctx, r.sources.Dir, task.plain(), answer, task.blind())
		r.checking.Add(int64(time.Since(began)))
	}
	if err != nil {
		return data.Prediction{}, r.firstFailure(err)
	}
	prediction := data.Prediction{Mean: answer.Mean, SD: answer.SD, NoSD: "the program gives no sd"}
	return prediction, r.checkUnchanged()
}

// firstFailure keeps the folder of just one of a run's tasks, although several can fail at once.
func (r *programRun) firstFailure(err error) error {
	failure, ok := errors.AsType[*program.Failure](err)
	if !ok {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.failure == nil {
		r.failure = failure
	} else {
		_ = os.RemoveAll(failure.Folder) // litter among the temporary files does no harm
	}
	return r.failure
}

// takeChecking returns the time that checks have taken since it was last called.
func (r *programRun) takeChecking() time.Duration {
	if r == nil {
		return 0
	}
	return time.Duration(r.checking.Swap(0))
}

// keepFailure puts the folder of the run's failed task in the store, in place of any that an earlier try left,
// and returns a line that says where its log is. With no store, the folder stays among the temporary files.
func (w *worker) keepFailure() (line string) {
	if w.program == nil {
		return ""
	}
	failure := w.program.failure
	if w.Out != "" {
		folder := w.folder.Path("store/failed/" + string(store.KeyOf(w.job.String())[:12]))
		err := os.RemoveAll(folder)
		if err == nil && failure != nil {
			err = failure.MoveTo(folder)
		}
		if err != nil {
			w.warn("%s: %v", w.job, err)
		}
	}
	if failure == nil {
		return ""
	}
	return "\nIts log is kept beside the task's files: " + filepath.Join(failure.Folder, program.ErrorLog)
}
