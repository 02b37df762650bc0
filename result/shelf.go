package result

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"unique"

	"github.com/covlab/covlab/internal/shelf"
	"github.com/covlab/covlab/internal/store"
)

// Shelf keeps the Scores, the Time and the Bulk of runs on disk, so that memory does not grow with a sweep. Those fields of a
// shelved run are empty: Run.Score, Run.Timing, Run.Bulk and Run.Whole read them, from any run.
// Its file has no name and is its own, so no change to the folder affects it. It goes when the runs are no longer in use.
type Shelf struct {
	records *shelf.Shelf

	// Shelved runs share what they have in common.
	mutex sync.Mutex
	swept []Setting // of the latest
	tags  map[string]map[string]string
}

// NewShelf returns one that makes its file in a folder of results, if it needs one.
func NewShelf(dir string) *Shelf {
	return newShelf(func() (shelf.File, error) { return store.At(dir).Scratch() })
}

func newShelf(open func() (shelf.File, error)) *Shelf {
	return &Shelf{records: shelf.New(open), tags: map[string]map[string]string{}}
}

// Bulk holds the fields of a Run, other than Scores and Time, that a shelf takes.
type Bulk struct {
	Curve          []float64
	Parameters     map[string]float64
	StandardErrors map[string]float64
	Undetermined   []string
	Values         map[string]float64
	Blank          map[string]string
	Calibration    []Coverages
	Notes          []string
}

// The parts of a run's records, beside the scores, which are named after their metrics. The Bulk sorts before them all.
const bulkPart, timePart = "", "time"

func (r *Run) setBulk(b Bulk) {
	r.Curve, r.Parameters, r.StandardErrors, r.Undetermined = b.Curve, b.Parameters, b.StandardErrors, b.Undetermined
	r.Values, r.Blank, r.Calibration, r.Notes = b.Values, b.Blank, b.Calibration, b.Notes
}

// Put shelves one of so many runs, unless that many like it are small enough to stay whole. A nil shelf leaves every run whole.
func (s *Shelf) Put(run *Run, runs int) error {
	if s == nil || run.isShelved() {
		return nil
	}
	parts := map[string]any{bulkPart: run.Bulk()}
	for metric, score := range run.Scores {
		parts[metric] = score
	}
	encoded := shelf.Encode(parts)
	if float64(encoded.Size())*float64(runs) <= shelf.SmallBytes {
		return nil
	}
	record, err := s.records.Put(encoded)
	if err != nil {
		return shelfError{err}
	}
	run.shelved, run.Scores = record, nil
	run.setBulk(Bulk{})
	s.share(run)
	return run.SetTime(run.Time)
}

func (s *Shelf) share(run *Run) {
	for _, text := range []*string{&run.Model, &run.Kernel, &run.Split.Name, &run.Data, (*string)(&run.Status), &run.Reason, &run.Objective} {
		*text = unique.Make(*text).Value()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !slices.Equal(run.Swept, s.swept) {
		s.swept = slices.Clip(run.Swept)
	}
	tags := fmt.Sprintf("%q", run.Tags)
	if s.tags[tags] == nil {
		s.tags[tags] = run.Tags
	}
	run.Swept, run.Tags = s.swept, s.tags[tags]
}

func (r *Run) isShelved() bool { return !r.shelved.IsZero() }

// Score returns the run's entry of Scores for a metric.
func (r *Run) Score(metric string) (Score, bool) {
	if r.isShelved() && metric != bulkPart {
		return fetch[Score](r.shelved, metric)
	}
	score, ok := r.Scores[metric]
	return score, ok
}

// scored lists the keys of the run's Scores, in any order.
func (r *Run) scored() []string {
	if r.isShelved() {
		return r.shelved.Names()[1:]
	}
	return slices.Collect(maps.Keys(r.Scores))
}

// Bulk returns those fields of the run.
func (r *Run) Bulk() Bulk {
	if !r.isShelved() {
		return Bulk{r.Curve, r.Parameters, r.StandardErrors, r.Undetermined, r.Values, r.Blank, r.Calibration, r.Notes}
	}
	bulk, _ := fetch[Bulk](r.shelved, bulkPart)
	return bulk
}

// Timing returns the run's Time.
func (r *Run) Timing() *Time {
	if r.shelvedTime.IsZero() {
		return r.Time
	}
	t, _ := fetch[Time](r.shelvedTime, timePart)
	return &t
}

// SetTime sets the run's Time.
func (r *Run) SetTime(t *Time) error {
	r.Time, r.shelvedTime = t, shelf.Record{}
	if !r.isShelved() || t == nil {
		return nil
	}
	record, err := r.shelved.Shelf().Put(shelf.Encode(map[string]any{timePart: *t}))
	if err != nil {
		return shelfError{err}
	}
	r.Time, r.shelvedTime = nil, record
	return nil
}

// Whole returns the run with all its fields filled: itself, or a copy if it is shelved.
func (r *Run) Whole() *Run {
	if !r.isShelved() {
		return r
	}
	var bulk Bulk
	scores, parts := make([]Score, len(r.scored())), []any{&bulk}
	for i := range scores {
		parts = append(parts, &scores[i])
	}
	if err := r.shelved.GetAll(parts); err != nil {
		panic(shelfError{err})
	}
	whole := *r
	whole.Time, whole.shelved, whole.shelvedTime = r.Timing(), shelf.Record{}, shelf.Record{}
	whole.setBulk(bulk)
	if len(scores) > 0 {
		whole.Scores = make(map[string]Score, len(scores))
	}
	for i, metric := range r.scored() {
		whole.Scores[metric] = scores[i]
	}
	return &whole
}

func fetch[T any](record shelf.Record, name string) (T, bool) {
	part, found, err := record.Get[T](name)
	if err != nil {
		panic(shelfError{err})
	}
	return part, found
}

type shelfError struct{ error }

func (e shelfError) Error() string {
	return "the scratch file that holds the runs' scores failed: " + e.error.Error()
}

func (e shelfError) Unwrap() error { return e.error }

// CatchShelfError is deferred by a function that reads runs and returns an error. No statistic may go on without
// a score, so a shelf that cannot be read panics; this makes that panic the function's error.
func CatchShelfError(err *error) {
	switch cause := recover().(type) {
	case nil:
	case shelfError:
		*err = cause
	default:
		panic(cause)
	}
}
