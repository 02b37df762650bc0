package data

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
)

// digest hashes values in a form that is the same on every machine.
type digest struct {
	hash   hash.Hash
	buffer []byte
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) text(values ...any) { fmt.Fprintf(d.hash, "%#v\n", values) }

func (d *digest) observations(o *Observations) {
	d.text(o.Timed, o.From, o.To, len(o.Sites))
	for _, floats := range append(slices.Clone(o.Sites), o.Value) {
		d.floats(floats)
	}
	for _, c := range o.Covariates {
		d.text(c.Name)
		d.floats(c.Values)
	}
	for _, integers := range [][]int32{o.Site, o.Step} {
		hashAll(d, integers, func(b []byte, k int32) []byte { return binary.LittleEndian.AppendUint32(b, uint32(k)) })
	}
}

func (d *digest) floats(values []float64) {
	hashAll(d, values, func(b []byte, x float64) []byte { return binary.LittleEndian.AppendUint64(b, math.Float64bits(x)) })
}

func hashAll[T any](d *digest, values []T, encode func([]byte, T) []byte) {
	d.text(len(values))
	for chunk := range slices.Chunk(values, 4096) {
		buffer := d.buffer[:0]
		for _, x := range chunk {
			buffer = encode(buffer, x)
		}
		d.hash.Write(buffer)
		d.buffer = buffer
	}
}

func (d *digest) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }
