package experiments

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models"
)

// numericsVersion is part of every key. Raise it with any change to covlab that alters a fit
// or a score; TestNumericsVersion notices most such changes.
const numericsVersion = 1

// fitKey digests all that decides a fit, other than its seed. Names and paths are not among it.
func (j *job) fitKey(model *models.Model) (store.Key, error) {
	reads := table{}
	if t := j.Variant.Training; t.Fit != "none" && t.Fit != "wls" {
		reads = j.Setup.reads(j.objective(model, j.data.set.Train).Reads())
	}
	var code []byte
	if !j.Variant.Kernel.BuiltIn() {
		var err error
		if code, err = programDigest(); err != nil {
			return "", fmt.Errorf("cannot tell whether the kernel's code has changed: %w", err)
		}
	}
	return store.KeyOf(numericsVersion, code, j.data.set.Digest, j.Variant.table(), reads), nil
}

// basis digests what a protocol's scores depend on, other than the model.
func (j *job) basis(p eval.Protocol) store.Key {
	return store.KeyOf(j.data.set.Digest, p.Name, j.Setup.reads(p.Reads))
}

func (j *job) scoreKey(p eval.Protocol) store.Key { return store.KeyOf(j.key, j.basis(p)) }

// reads returns the values of dotted keys.
func (s *Setup) reads(keys []string) table {
	values := table{}
	for _, key := range keys {
		values[key] = s.resolved[key]
	}
	return values
}

// programDigest stands for the code of a kernel from outside covlab: any edit to it gives another program.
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
		for _, protocol := range p.protocols {
			keys = append(keys, p.jobs[i].scoreKey(protocol))
		}
	}
	return string(store.KeyOf(keys))
}
