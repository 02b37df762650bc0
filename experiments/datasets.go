package experiments

import (
	"fmt"
	"sync"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/store"
)

// dataset is what a plan keeps of prepared data: how to prepare them again, and the digest that they must then have.
type dataset struct {
	setup  *Setup // the first that uses it
	digest string // empty until it is first loaded
	bytes  float64

	users int
	load  func() (*data.Set, error) // nil unless the set is in memory or on its way there
}

// loader prepares data sets when they are needed. It holds those in use and the last one asked for, and the last table that
// it read. Runs are in order of setup, so each set is prepared about once in a pass through a plan.
type loader struct {
	dir    string
	byKind map[store.Key]*dataset

	mutex  sync.Mutex
	latest *dataset

	reading sync.Mutex
	source  store.Key
	table   *data.Table
}

func newLoader(dir string) *loader { return &loader{dir: dir, byKind: map[store.Key]*dataset{}} }

// datasetOf returns a setup's data set, which all setups that read and prepare alike share.
func (l *loader) datasetOf(s *Setup) *dataset {
	kind := store.KeyOf(settings.Table(&s.Source), settings.Table(&s.Preparation))
	if l.byKind[kind] == nil {
		l.byKind[kind] = &dataset{setup: s}
	}
	return l.byKind[kind]
}

// with calls use with the prepared data, which use must not keep. Many goroutines may call it at once.
func (l *loader) with(d *dataset, use func(*data.Set) error) error {
	l.mutex.Lock()
	if d.load == nil {
		d.load = sync.OnceValues(func() (*data.Set, error) { return l.prepare(d) })
	}
	load := d.load
	d.users += 2 // this call, and l.latest
	if l.latest != nil {
		l.latest.release()
	}
	l.latest = d
	l.mutex.Unlock()
	defer func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		d.release()
	}()
	set, err := load()
	if err != nil {
		return err
	}
	return use(set)
}

func (d *dataset) release() {
	if d.users--; d.users == 0 {
		d.load = nil
	}
}

func (l *loader) prepare(d *dataset) (*data.Set, error) {
	var set *data.Set
	table, err := l.read(d.setup.Source)
	if err == nil {
		set, err = data.Prepare(table, d.setup.Preparation)
	}
	switch {
	case d.digest == "" && err == nil:
		d.digest, d.bytes = set.Digest, dataBytes(set)
	case d.digest != "" && err != nil:
		return nil, fmt.Errorf("the data could be read when the runs were planned, but not now: %w", err)
	case err == nil && set.Digest != d.digest:
		return nil, fmt.Errorf("the data in %q have changed since the runs were planned", sourceFiles(d.setup.Source, l.dir))
	}
	return set, err
}

func (l *loader) read(source data.Source) (*data.Table, error) {
	l.reading.Lock()
	defer l.reading.Unlock()
	key := store.KeyOf(settings.Table(&source))
	if l.table == nil || key != l.source {
		l.table = nil // so that two tables are not held during the read
		table, err := data.Read(source, l.dir)
		if err != nil {
			return nil, err
		}
		l.source, l.table = key, table
	}
	return l.table, nil
}
