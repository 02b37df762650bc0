package experiments

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"github.com/covlab/covlab/internal/store"
)

// numericsVersion is part of every key. Raise it with any change to covlab that alters a fit
// or a score; TestNumericsVersion notices most such changes.
const numericsVersion = 3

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
