package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/program"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// Plan is an experiment with every run checked against its data. It prepares the data again when it needs them.
type Plan struct {
	Experiment *Experiment
	Warnings   []string

	jobs     []seededJob
	loader   *loader
	scorers  *scorers
	sources  *program.Sources
	glossary result.Glossary
	datasets []result.Dataset // of a suite
	values   []string         // the plain numbers that any run may have
}

// job is a run with what it needs, and the key of its fit.
type job struct {
	Run
	data     *dataset
	set      *data.Set      // nil except within withData
	settings gp.Settings    // all that its fit is given; likewise without Model, which is large
	outside  eval.Predictor // in place of a fit
	fitCost  work.Cost
	scorings []scoring
	key      store.Key
}

// seededJob is what a plan keeps of a job: its seed, and the rest, which all the seeds share.
type seededJob struct {
	shared *job
	seed   *int64
}

// run returns run i.
func (p *Plan) run(i int) Run {
	return Run{p.jobs[i].shared.Setup, p.jobs[i].shared.Variant, p.jobs[i].seed}
}

// job returns a copy of job i.
func (p *Plan) job(i int) *job {
	j, seed := *p.jobs[i].shared, p.jobs[i].seed
	j.Seed, j.settings.Seed, j.key = seed, seed, store.KeyOf(j.key, seed)
	return &j
}

// Plan reads the data and refuses whatever cannot run. It trains nothing and writes nothing.
func (e *Experiment) Plan() (*Plan, error) {
	p := &Plan{Experiment: e, Warnings: slices.Clone(e.Warnings), loader: newLoader(e.Dir), sources: &program.Sources{Dir: e.Dir}}
	p.scorers = &scorers{protocols: map[string]*eval.Protocol{}}
	if err := p.build(); err != nil {
		return nil, fmt.Errorf("%s: %w", e.file.Path, err)
	}
	return p, nil
}

func (p *Plan) build() error {
	parameters := map[string][]string{}
	for _, setup := range p.Experiment.Setups {
		if err := p.add(setup, parameters); err != nil {
			return setup.inDataset(err)
		}
	}
	return p.checkStudy(parameters)
}

// add plans a setup's runs on each of its splits, and notes the names of each model's parameters.
func (p *Plan) add(setup *Setup, parameters map[string][]string) error {
	splits, err := p.eachSplit(setup)
	if err != nil {
		return err
	}
	if len(p.jobs)+len(splits)*len(p.Experiment.runsOf(splits[:1])) > maxRuns {
		return errTooManyRuns
	}
	last := new(job)
	for _, run := range p.Experiment.runsOf(splits) {
		if run.Setup != last.Setup || run.Variant != last.Variant {
			last = &job{Run: run, data: p.loader.datasetOf(run.Setup)}
			err := p.loader.with(last.data, func(set *data.Set) error {
				last.set = set
				run.Setup.join(run.Variant, set)
				p.Warnings = appendNew(p.Warnings, set.Warnings...)
				names, err := p.check(last)
				if err != nil {
					return fmt.Errorf("model %q: %w", Run{run.Setup, run.Variant, nil}, err)
				}
				parameters[run.Variant.Name] = appendNew(parameters[run.Variant.Name], names...)
				return nil
			})
			if err != nil {
				return err
			}
			last.set, last.settings.Model = nil, nil
		}
		p.jobs = append(p.jobs, seededJob{last, run.Seed})
	}
	return nil
}

// withData calls use with a copy of job i that has its prepared data.
func (p *Plan) withData(i int, use func(*job) error) error {
	j := p.job(i)
	if j.outside == nil {
		j.settings.Model = j.Variant.Keys()
	}
	return p.loader.with(j.data, func(set *data.Set) error {
		j.set = set
		return use(j)
	})
}

// check tries a model against its data and protocols, sets the key that its seeds
// share, and returns the names of its parameters.
func (p *Plan) check(j *job) (parameters []string, err error) {
	start := eval.Subject{Data: j.set}
	switch {
	case j.Variant.Program != nil:
		start.Outside, err = p.planProgram(j)
	case j.Variant.IsOutside():
		start.Outside, err = p.readOutside(j)
	default:
		start.Fitted, err = p.checkFit(j)
		start.Settings = j.settings
	}
	if err != nil {
		return nil, err
	}
	protocols := protocolsFor(j.Setup.Eval.Metrics, start)
	j.scorings = make([]scoring, 0, len(protocols))
	for _, protocol := range protocols {
		s, err := p.scorers.of(j, protocol)
		if err != nil {
			return nil, err
		}
		if err := s.Check(start); err != nil {
			return nil, err
		}
		s.planned.cost = s.Cost(start)
		j.scorings = append(j.scorings, s.planned)
	}
	if start.Fitted != nil {
		parameters = slices.Sorted(maps.Keys(start.Fitted.Model.Named()))
	}
	return parameters, p.describe(j)
}

// checkFit returns the model at its starting values. Names and paths are not in its key.
func (p *Plan) checkFit(j *job) (start *gp.Fitted, err error) {
	if j.settings, err = j.Settings().Narrow(j.set.Train); err != nil {
		return nil, err
	}
	j.settings.Seed = nil
	if start, err = gp.Start(j.set.Train, j.settings); err != nil {
		return nil, err
	}
	if m := start.Model; m.Nugget() == 0 && m.Traits.NewSites {
		if shared := j.set.SharedPosition(); shared != "" {
			p.Warnings = appendNew(p.Warnings, fmt.Sprintf("model %q may need a positive nugget: %s", j.Variant.Name, shared))
		}
	}
	code, err := codeKey(j.Variant.BuiltIn())
	j.key, j.fitCost = store.KeyOf(code, j.set.Digest, j.settings), start.FitCost(j.set.Train, j.settings)
	return start, err
}

// readOutside reads a model's files of predictions.
func (p *Plan) readOutside(j *job) (eval.Predictor, error) {
	if err := j.checkOneSplit(); err != nil {
		return nil, err
	}
	predictions, files := new(eval.Predictions), j.Variant.Outside
	for _, file := range []struct{ key, path, protocol string }{
		{"predictions", files.Predictions, eval.Forecasts}, {"cv_predictions", files.CVPredictions, eval.CrossValidation},
	} {
		if file.path == "" {
			continue
		}
		design, err := j.Setup.design(file.protocol, j.set)
		if err != nil {
			return nil, err
		}
		if err := predictions.Read(j.set, file.protocol, design, paths.Join(p.Experiment.Dir, file.path), cmp.Or(files.Scale, j.Setup.Eval.Scale) == "prepared"); err != nil {
			return nil, fmt.Errorf("%s: %w", file.key, err)
		}
	}
	j.outside, j.key = predictions, store.KeyOf(numericsVersion, j.set.Digest, predictions.Numbers())
	return predictions, nil
}

// sweptKeys lists the keys that any run sweeps.
func (p *Plan) sweptKeys() []string {
	var keys []string
	for _, j := range p.jobs {
		for _, s := range j.shared.Swept() {
			keys = appendNew(keys, s.Key)
		}
	}
	return keys
}

// Len returns the number of runs.
func (p *Plan) Len() int { return len(p.jobs) }

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
