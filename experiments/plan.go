package experiments

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models"
)

// Plan is an experiment with its data read, and with every run checked against them.
type Plan struct {
	Experiment *Experiment
	Warnings   []string

	jobs      []job
	sets      []*data.Set
	protocols []eval.Protocol
}

// job is a run with what it needs, and the key of its fit.
type job struct {
	Run
	data    *prepared
	outside *eval.Outside
	key     store.Key
}

// prepared is a data set, with what is worked out once for all its runs.
type prepared struct {
	set     *data.Set
	context models.Context
}

func newPrepared(set *data.Set) *prepared {
	return &prepared{set, models.NewContext(set, set.Train, nil)}
}

// Plan reads the data and refuses whatever cannot run. It trains nothing and writes nothing.
func (e *Experiment) Plan() (*Plan, error) {
	p := &Plan{Experiment: e, Warnings: slices.Clone(e.Warnings)}
	if err := p.build(); err != nil {
		return nil, fmt.Errorf("%s: %w", e.file.Path, err)
	}
	return p, nil
}

func (p *Plan) build() error {
	e := p.Experiment
	for _, metric := range e.Setups[0].Eval.Metrics {
		protocol, _ := eval.ProtocolOf(metric)
		if !slices.ContainsFunc(p.protocols, func(other eval.Protocol) bool { return other.Name == protocol.Name }) {
			p.protocols = append(p.protocols, protocol)
		}
	}
	p.protocols = append(p.protocols, eval.Shape)
	tables, sets := map[store.Key]*data.Table{}, map[store.Key]*prepared{}
	var last job
	parameters := map[string][]string{}
	for _, run := range e.Runs() {
		if run.Setup != last.Setup {
			d, err := p.prepare(run.Setup, tables, sets)
			if err != nil {
				return err
			}
			last = job{data: d}
		}
		isNew := run.Variant != last.Variant
		last.Run = run
		if isNew {
			names, err := p.check(&last)
			if err != nil {
				return fmt.Errorf("model %q: %w", Run{run.Setup, run.Variant, nil}, err)
			}
			parameters[run.Variant.Name] = appendNew(parameters[run.Variant.Name], names...)
		}
		j := last
		j.key = store.KeyOf(last.key, run.Seed)
		p.jobs = append(p.jobs, j)
	}
	return p.checkStudy(parameters)
}

// prepare returns a setup's data, reading and preparing each distinct kind once.
func (p *Plan) prepare(s *Setup, tables map[store.Key]*data.Table, sets map[store.Key]*prepared) (*prepared, error) {
	source := store.KeyOf(settings.Table(&s.Source))
	kind := store.KeyOf(source, settings.Table(&s.Preparation))
	if sets[kind] != nil {
		return sets[kind], nil
	}
	if tables[source] == nil {
		read, err := data.Read(s.Source, p.Experiment.Dir)
		if err != nil {
			return nil, err
		}
		tables[source] = read
	}
	set, err := data.Prepare(tables[source], s.Preparation)
	if err != nil {
		return nil, err
	}
	sets[kind] = newPrepared(set)
	p.Warnings = appendNew(p.Warnings, set.Warnings...)
	if !slices.ContainsFunc(p.sets, func(other *data.Set) bool { return other.Digest == set.Digest }) {
		p.sets = append(p.sets, set)
	}
	return sets[kind], nil
}

// check tries a model against its data and protocols, sets the key that its seeds
// share, and returns the names of its parameters.
func (p *Plan) check(j *job) (parameters []string, err error) {
	if j.outside = nil; j.Variant.IsOutside() {
		files, dir := j.Variant.Outside, p.Experiment.Dir
		if j.outside, err = eval.ReadOutside(j.data.set, j.Setup.Eval, paths.Join(dir, files.Predictions), paths.Join(dir, files.CVPredictions)); err != nil {
			return nil, err
		}
		j.key = store.KeyOf(numericsVersion, j.data.set.Digest, j.outside.Digest)
		return nil, nil
	}
	model, err := j.start(j.data.context, 0)
	if err != nil {
		return nil, err
	}
	if model.Nugget() == 0 && model.Traits.NewSites {
		if shared := j.data.set.SharedPosition(); shared != "" {
			p.Warnings = appendNew(p.Warnings, fmt.Sprintf("model %q may need a positive nugget: %s", j.Variant.Name, shared))
		}
	}
	if err := j.checkTraining(model, j.data.set.Train); err != nil {
		return nil, err
	}
	for _, protocol := range p.protocols {
		if protocol.Check == nil {
			continue
		}
		if err := protocol.Check(j.task(model)); err != nil {
			return nil, err
		}
	}
	for _, parameter := range model.Parameters {
		if parameter.Name != "" {
			parameters = append(parameters, parameter.Name)
		}
	}
	j.key, err = j.fitKey(model)
	return parameters, err
}

// sweptKeys lists the keys that any run sweeps.
func (p *Plan) sweptKeys() []string {
	var keys []string
	for _, j := range p.jobs {
		for _, s := range j.Swept() {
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
