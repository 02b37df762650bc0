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
		d.list(floats)
	}
	for _, c := range o.Covariates {
		d.text(c.Name)
		d.list(c.Values)
	}
	d.list(o.Site)
	d.list(o.Step)
}

func (d *digest) list[T int32 | float64](values []T) {
	d.text(len(values))
	portable.Hash(d.hash, values)
}

func (d *digest) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }
