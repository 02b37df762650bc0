package data

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/covlab/covlab/internal/portable"
)

// digest hashes values in a form that is the same on every machine.
type digest struct{ hash hash.Hash }

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) text(values ...any) { fmt.Fprintf(d.hash, "%#v\n", values) }

func (d *digest) observations(o *Observations) {
	d.text(o.Timed, o.From, o.To, len(o.Sites))
	for _, floats := range append(slices.Clone(o.Sites), o.Value) {
		hashList(d, floats)
	}
	for _, c := range o.Covariates {
		d.text(c.Name)
		hashList(d, c.Values)
	}
	hashList(d, o.Site)
	hashList(d, o.Step)
}

func hashList[T int32 | float64](d *digest, values []T) {
	d.text(len(values))
	portable.Hash(d.hash, values)
}

func (d *digest) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }
