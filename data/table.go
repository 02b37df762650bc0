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

// Table is data as they were read, in an order that does not depend on the file's layout.
type Table struct {
	Digest  string   // of the stations, times and values
	Name    string   // the file's base name, or the built-in name
	Credit  string   // for built-in data
	Value   string   // what was measured
	Columns string   // which column gave what
	Dropped []string // what was left out or merged, a phrase each

	source     Source
	warnings   []string
	stations   []station // by name; nil in plain regression
	idle       []station // in the station table, and not among the observations
	unplaced   []string  // columns of a wide file that name no station
	geographic bool      // positions are longitude and latitude
	inputs     []string  // the names of a plain regression's inputs
	sites      [][]float64
	row        []int32 // each site's number among a plain regression's rows
	clock      clock
	style      dateStyle
	records
}

// station is a named position. Its coordinates are NaN when the files give none.
type station struct {
	name string
	x, y float64
}

func (t *Table) timed() bool { return t.inputs == nil }

// seal sets the digest.
func (t *Table) seal() {
	d := newDigest()
	d.text(t.stations, t.geographic, t.inputs, t.clock)
	d.observations(&Observations{Sites: t.sites, Site: t.site, Step: t.step, Value: t.value})
	t.Digest = d.sum()
}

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
		hashAll(d, floats, func(b []byte, x float64) []byte {
			return binary.LittleEndian.AppendUint64(b, math.Float64bits(x))
		})
	}
	for _, integers := range [][]int32{o.Site, o.Step} {
		hashAll(d, integers, func(b []byte, k int32) []byte { return binary.LittleEndian.AppendUint32(b, uint32(k)) })
	}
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
