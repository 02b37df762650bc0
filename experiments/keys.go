package experiments

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/internal/work"
)

// numericsVersion is part of every key. Raise it with any change to covlab that alters a fit
// or a score; TestNumericsVersion notices most such changes.
const numericsVersion = 2

// codeKey stands for the code behind a step: covlab's numerics, and the whole program if the step is not built in.
func codeKey(builtIn bool) (store.Key, error) {
	if builtIn {
		return store.KeyOf(numericsVersion), nil
	}
	code, err := programDigest()
	if err != nil {
		return "", fmt.Errorf("cannot tell whether the code from outside covlab has changed: %w", err)
	}
	return store.KeyOf(numericsVersion, code), nil
}

// scoring is a protocol as a job runs it.
type scoring struct {
	*eval.Scoring
	inputs     store.Key // digests what its scores depend on, other than the model
	ofOwnUnits bool      // its scores are in the data's own units, however the values are prepared
	code       store.Key
	cost       work.Cost
}

func newScoring(p eval.Protocol, setup *Setup, set *data.Set) (s scoring, err error) {
	if s.Scoring, err = p.With(setup.Sampling, setup.Eval); err != nil {
		return s, err
	}
	s.inputs = store.KeyOf(set.Digest, p.BasisName(), s.Given)
	if p.NewSplitter != nil {
		s.inputs, s.ofOwnUnits = store.KeyOf(s.inputs, set.OriginalDigest(), setup.preparing()), setup.Eval.Scale == "data"
	}
	s.code, err = codeKey(p.BuiltIn())
	return s, err
}

func (j *job) scoreKey(s scoring) store.Key { return store.KeyOf(j.key, s.Name, s.inputs, s.code) }

// programDigest stands for code from outside covlab: any edit to it gives another program.
var programDigest = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	sum := sha256.Sum256(program)
	return sum[:], err
})

// Digest identifies the plan's work: the same digest means the same runs, in the same order.
func (p *Plan) Digest() string {
	var keys []store.Key
	for i := range p.jobs {
		j := p.job(i)
		for _, protocol := range j.scorings {
			keys = append(keys, j.scoreKey(protocol))
		}
	}
	return string(store.KeyOf(keys))
}
