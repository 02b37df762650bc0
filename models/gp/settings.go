package gp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// Keys are those of an experiment's [[model]] table, with their values.
type Keys = map[string]any

// Settings are all that a fit is given beside the observations. Whatever is left at zero takes the command's default.
type Settings struct {
	Model Keys   // such as {"kernel": "matern", "smoothness": 2.5, "restarts": 3}
	Seed  *int64 // of a model that draws at random; by default 1

	Sampling data.Sampling     // of training subsamples
	Solver   likelihood.Policy // eval.neighbours and eval.eigen_floor; its Choice is read from Model
}

// Narrow returns the settings with those that cannot affect the fit left at zero, and with Model written out.
// A fit is stored under what it returns.
func (s Settings) Narrow(observations *data.Observations) (Settings, error) {
	p, err := newProblem(observations, s)
	if err != nil {
		return s, err
	}
	start, err := p.check()
	if err != nil {
		return s, err
	}
	if fitter, ok := p.spec.Fitter.(selective); ok {
		given := fitter.Given(start, p)
		s.Sampling, s.Solver = given.Sampling, given.Solver
	}
	if estimatesMean(start) {
		s.Solver.Neighbours = p.Solver.Neighbours
	}
	s.Model = p.spec.Keys()
	return s, nil
}

// Spec is a model's keys, checked and with their defaults filled in.
type Spec struct {
	Common
	Kernel  models.Spec
	Fitter  Fitter
	Ignored []string // keys that only other fitters read

	unwritten []string // defaults that depend on the data, and so mean something else when they are written out
}

// Common holds the settings of a model that belong to neither its kernel nor its fitter.
type Common struct {
	Nugget models.Value `toml:"nugget" help:"noise variance"`
	Mean   string       `toml:"mean" oneof:"zero constant linear" help:"by default constant, or zero with fit = \"none\" and where stations have their own levels"`
	Fit    string       `toml:"fit" help:"the fitter"`
	likelihood.Choice
}

// NewSpec reads a model's keys. What they give overrides the kernel's defaults, and those the fitter's.
func NewSpec(keys Keys) (Spec, error) {
	definition, err := models.Lookup(keys["kernel"])
	if err != nil {
		return Spec{}, err
	}
	s := Spec{Fit: defaultFit(keys), Solver: likelihood.Auto, Kernel: models.Spec{Definition: definition, Builder: definition.New()}}
	if err := settings.Bind(settings.Only(definition.Training, &s.Common), &s.Common); err != nil {
		return s, fmt.Errorf("the kernel's defaults: %w", err)
	}
	usualFit := s.Fit
	if err := settings.Bind(settings.Only(keys, &s.Common), &s.Common); err != nil {
		return s, err
	}
	newFitter, err := fitters.Lookup(s.Fit)
	if err != nil {
		return s, err
	}
	s.Fitter = newFitter()

	// A kernel's choice of loss holds for any fitter, but its steps and rates suit only its usual one.
	defaults := settings.Only(definition.Training, s.Fitter)
	if s.Fit != usualFit {
		defaults = settings.Only(defaults, new(Loss))
	}
	if err := settings.Bind(defaults, s.Fitter); err != nil {
		return s, fmt.Errorf("the kernel's defaults: %w", err)
	}
	own, err := s.withoutIgnored(keys)
	if err != nil {
		return s, err
	}
	err = settings.Bind(own, s.targets()...)
	if fitter, ok := s.Fitter.(interface{ complete(Keys) []string }); ok {
		s.unwritten = fitter.complete(keys)
	}
	if definition.NoisyRows && keys["nugget"] == nil {
		s.unwritten = append(s.unwritten, "nugget")
	}
	return s, err
}

// targets returns the structs that hold the model's settings.
func (s *Spec) targets() []any { return append([]any{&s.Common, s.Fitter}, s.Kernel.Settings()...) }

// withoutIgnored checks and sets aside the keys of other fitters, so that a sweep over fit can hold them.
func (s *Spec) withoutIgnored(keys Keys) (Keys, error) {
	own, read := maps.Clone(keys), settings.Only(keys, s.targets()...)
	delete(own, "kernel")
	for _, newFitter := range fitters.All() {
		other := newFitter()
		unread := settings.Only(own, other)
		maps.DeleteFunc(unread, func(key string, _ any) bool { return read[key] != nil })
		if err := settings.Bind(unread, other); err != nil {
			return nil, err
		}
		for _, key := range slices.Sorted(maps.Keys(unread)) {
			s.Ignored = append(s.Ignored, key)
			delete(own, key)
		}
	}
	return own, nil
}

// Keys returns the settings that have an effect, in the form that NewSpec reads.
func (s Spec) Keys() Keys {
	keys := settings.Table(&s.Common, s.Fitter)
	maps.Copy(keys, s.Kernel.Setting().(Keys))
	for _, key := range s.unwritten {
		delete(keys, key)
	}
	return keys
}

// nugget returns the setting of the nugget for some observations.
func (s Spec) nugget(train *data.Observations) models.Value {
	if !train.Timed && slices.Contains(s.unwritten, "nugget") {
		return models.Value{}
	}
	return s.Nugget
}

// Random reports whether fits differ by seed.
func (s Spec) Random() bool { return s.Kernel.Traits().Random || s.Fitter.Traits().Random }

// BuiltIn reports whether the kernel and the fitter are covlab's own.
func (s Spec) BuiltIn() bool { return s.Kernel.BuiltIn() && !fitters.Outside(s.Fit) }

// withDefaults fills in and checks the settings that are not the model's.
func (s Settings) withDefaults() (Settings, error) {
	s.Seed = cmp.Or(s.Seed, new(int64(1)))
	s.Sampling.Window = cmp.Or(s.Sampling.Window, data.DefaultSampling().Window)
	s.Sampling.Points = cmp.Or(s.Sampling.Points, data.DefaultSampling().Points)
	s.Solver.Neighbours = cmp.Or(s.Solver.Neighbours, likelihood.DefaultPolicy().Neighbours)
	s.Solver.EigenFloor = cmp.Or(s.Solver.EigenFloor, likelihood.DefaultPolicy().EigenFloor)
	if s.Solver.Neighbours < 0 || !(s.Solver.EigenFloor > 0) {
		return s, fmt.Errorf("the solver's neighbours and eigenvalue floor must be positive, not %+v", s.Solver)
	}
	return s, settings.Bind(settings.Table(s.Sampling), new(data.Sampling))
}
