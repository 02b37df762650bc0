package experiments

import (
	"sync"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/internal/work"
)

// scoring is what a plan keeps of a protocol as a job runs it.
type scoring struct {
	*eval.Protocol
	inputs     store.Key // digests what its scores depend on, other than the model
	ofOwnUnits bool      // its scores are in the data's own units, however the values are prepared
	code       store.Key
	cost       work.Cost
}

func (j *job) scoreKey(s scoring) store.Key { return store.KeyOf(j.key, s.Name, s.inputs, s.code) }

// scorer is a protocol with the settings of a setup, and its scoring there without a cost.
type scorer struct {
	*eval.Scoring
	planned scoring
}

// scorers makes scorers when they are needed, and holds those of the latest setup. Runs are in order of setup.
type scorers struct {
	mutex     sync.Mutex
	protocols map[string]*eval.Protocol // by name, for scorings to share
	setup     *Setup
	latest    map[string]scorer // by name
}

// of returns a protocol's scorer for a job that has its data.
func (s *scorers) of(j *job, protocol eval.Protocol) (made scorer, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.setup != j.Setup {
		s.setup, s.latest = j.Setup, map[string]scorer{}
	}
	if made, known := s.latest[protocol.Name]; known {
		return made, nil
	}
	if s.protocols[protocol.Name] == nil {
		s.protocols[protocol.Name] = new(protocol)
	}
	if made, err = newScorer(s.protocols[protocol.Name], j.Setup, j.set); err == nil {
		s.latest[protocol.Name] = made
	}
	return made, err
}

func newScorer(p *eval.Protocol, setup *Setup, set *data.Set) (scorer, error) {
	given, err := p.With(setup.Sampling, setup.Eval)
	if err != nil {
		return scorer{}, err
	}
	s := scoring{Protocol: p, inputs: store.KeyOf(set.Digest, p.BasisName(), given.Given)}
	if p.NewSplitter != nil {
		s.inputs, s.ofOwnUnits = store.KeyOf(s.inputs, set.OriginalDigest(), setup.preparing()), setup.Eval.Scale == "data"
	}
	s.code, err = codeKey(p.BuiltIn())
	return scorer{given, s}, err
}
