// Package shelf keeps records in a scratch file, and reads them back whole or a named part at a time.
package shelf

import (
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

// SmallBytes is the size up to which a set of records is better left in memory, which is faster. Tests lower it.
var SmallBytes = 3e6

// File is where a shelf keeps its bytes.
type File interface {
	io.ReaderAt
	io.WriterAt
}

// Shelf holds records. Many goroutines may use it at once.
type Shelf struct {
	open func() (File, error)

	mutex   sync.Mutex
	size    int64
	names   map[string][]string // each list of names that a record has had, by its text
	layouts map[layoutKey]*layout

	recent [recentParts]atomic.Pointer[decoded] // by a hash of the offset, since a reader goes over a few parts many times
}

const recentParts = 128

var hashSeed = maphash.MakeSeed()

type decoded struct {
	at   int64
	part any
}

// layout says where the parts of a record are. Records with parts of the same names and sizes share one.
type layout struct {
	shelf  *Shelf
	file   File
	names  []string // in order
	bounds []int    // part i is at [bounds[i], bounds[i+1])
}

type layoutKey struct {
	names  *string // the first of a shared list
	bounds string
}

// Record is a set of named parts on a shelf.
type Record struct {
	*layout
	at int64
}

// New returns an empty shelf, which opens its file when it first needs it.
func New(open func() (File, error)) *Shelf {
	return &Shelf{open: sync.OnceValues(open), names: map[string][]string{}, layouts: map[layoutKey]*layout{}}
}

// Encoded is a record that is in memory.
type Encoded struct {
	layout
	bytes []byte
}

// Encode takes one or more parts, by name.
func Encode(parts map[string]any) Encoded {
	e := Encoded{names: slices.Sorted(maps.Keys(parts)), bounds: []int{0}}
	for _, name := range e.names {
		e.bytes = encode(e.bytes, reflect.ValueOf(parts[name]))
		e.bounds = append(e.bounds, len(e.bytes))
	}
	return e
}

// Size returns the bytes that the parts hold.
func (e Encoded) Size() int { return len(e.bytes) }

// Put writes a record.
func (s *Shelf) Put(e Encoded) (record Record, err error) {
	if e.file, err = s.open(); err != nil {
		return record, err
	}
	s.mutex.Lock()
	record = Record{s.shared(e.layout), s.size}
	s.size += int64(len(e.bytes))
	s.mutex.Unlock()
	_, err = e.file.WriteAt(e.bytes, record.at)
	return record, err
}

func (s *Shelf) shared(l layout) *layout {
	names := fmt.Sprintf("%q", l.names)
	if s.names[names] == nil {
		s.names[names] = l.names
	}
	l.shelf, l.names = s, s.names[names]
	key := layoutKey{&l.names[0], fmt.Sprint(l.bounds)}
	if s.layouts[key] == nil {
		s.layouts[key] = &l
	}
	return s.layouts[key]
}

// IsZero reports whether the record is on no shelf.
func (r Record) IsZero() bool { return r.layout == nil }

// Shelf returns the one that the record is on.
func (r Record) Shelf() *Shelf { return r.shelf }

// Names lists the record's parts in order. The list is shared.
func (r Record) Names() []string { return r.names }

// Get returns a part of the type that it was put with, and reports whether the record has it.
// Its slices and maps may be shared with other callers, so none may change them.
func (r Record) Get[T any](name string) (part T, found bool, err error) {
	i, found := slices.BinarySearch(r.names, name)
	if !found {
		return part, false, nil
	}
	at := r.at + int64(r.bounds[i])
	slot := &r.shelf.recent[maphash.Comparable(hashSeed, at)%recentParts]
	if known := slot.Load(); known != nil && known.at == at {
		return *known.part.(*T), true, nil
	}
	fresh := new(T)
	if err := r.read(i, []any{fresh}); err != nil {
		return part, true, err
	}
	slot.Store(&decoded{at, fresh})
	return *fresh, true, nil
}

// GetAll decodes every part, given a pointer for each of Names.
func (r Record) GetAll(into []any) error { return r.read(0, into) }

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// read decodes neighbouring parts.
func (r Record) read(first int, into []any) error {
	buffer, start, end := buffers.Get().(*[]byte), r.bounds[first], r.bounds[first+len(into)]
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], end-start)[:end-start]
	if _, err := r.file.ReadAt(*buffer, r.at+int64(start)); err != nil {
		return err
	}
	d := decoder{bytes: *buffer}
	for _, pointer := range into {
		d.decode(reflect.ValueOf(pointer).Elem())
	}
	return nil
}
