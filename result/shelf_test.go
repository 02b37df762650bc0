package result_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand"
	"os"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/covlab/covlab/internal/shelf"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
	"github.com/covlab/covlab/result/internal/fixture"
)

const manyRuns = 1 << 30

func shelve(t *testing.T, s *result.Shelf, runs []result.Run) {
	t.Helper()
	for i := range runs {
		if err := s.Put(&runs[i], manyRuns); err != nil {
			t.Fatal(err)
		}
	}
}

// Every field is drawn at random, so a new one that a shelf cannot hold fails here.
func TestAShelvedRunComesBackWhole(t *testing.T) {
	dir := t.TempDir()
	s := result.NewShelf(dir)
	comesBack := func(b result.Bulk, time *result.Time, scores [2]result.Score, tags map[string]string, swept []result.Setting) bool {
		want := result.Run{
			Swept: append(swept, result.Setting{}), Time: time, Curve: b.Curve, Parameters: b.Parameters, StandardErrors: b.StandardErrors, Undetermined: b.Undetermined,
			Scores: map[string]result.Score{"mse": scores[0], "time": scores[1], "bare": {}},
			Tags:   tags, Values: b.Values, Blank: b.Blank, Calibration: b.Calibration, Notes: b.Notes,
		}
		runs := []result.Run{want}
		shelve(t, s, runs)
		score, _ := runs[0].Score("time")
		_, absent := runs[0].Score("")
		return runs[0].Scores == nil && runs[0].Curve == nil && runs[0].Time == nil && !absent &&
			reflect.DeepEqual(runs[0].Whole(), &want) && reflect.DeepEqual(runs[0].Bulk(), b) && reflect.DeepEqual(score, scores[1])
	}
	if err := quick.Check(comesBack, &quick.Config{MaxCount: 10, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error("a run came back changed")
	}
	runs := []result.Run{{Curve: []float64{math.Copysign(0, -1)}}}
	if shelve(t, s, runs); !math.Signbit(runs[0].Bulk().Curve[0]) {
		t.Error("-0 lost its sign")
	}
}

func TestAFewSmallRunsNeedNoFile(t *testing.T) {
	s := result.NewShelfIn(func() (shelf.File, error) { return nil, os.ErrPermission })
	runs := fixture.TwoModels()
	if err := s.Put(&runs[0], len(runs)); err != nil || runs[0].Scores == nil {
		t.Errorf("one of a few runs was shelved: %v", err)
	}
	if err := s.Put(&runs[0], manyRuns); !errors.Is(err, os.ErrPermission) || runs[0].Scores == nil {
		t.Errorf("with no file, got %v and the scores %v", err, runs[0].Scores)
	}
}

// failingFile gives a number of reads, and fails the next one only.
type failingFile struct {
	*os.File
	reads int
}

var errDisk = errors.New("the disk failed")

func (f *failingFile) ReadAt(p []byte, at int64) (int, error) {
	if f.reads--; f.reads == -1 {
		return 0, errDisk
	}
	return f.File.ReadAt(p, at)
}

func TestShelvedRunsGiveTheSameBytesOrAnError(t *testing.T) {
	results := func() *result.Results {
		r := &result.Results{Metrics: []string{"mse"}, Glossary: fixture.Glossary, Runs: fixture.TwoModels()}
		r.Study.Claims = []result.Claim{{ID: "c", Model: r.Runs[0].Model, Metric: "mse", Accept: []float64{0, 1}}}
		return r
	}
	scratch, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	file := &failingFile{File: scratch}
	shelved := func() *result.Results { // afresh, since a shelf remembers what it has just read
		r := results()
		shelve(t, result.NewShelfIn(func() (shelf.File, error) { return file, nil }), r.Runs)
		return r
	}
	for name, write := range map[string]func(*result.Results, io.Writer) error{
		"results.json": (*result.Results).Write, "results.csv": (*result.Results).WriteCSV, "parameters.csv": (*result.Results).WriteParameters,
		"claims.csv": func(r *result.Results, w io.Writer) error { return claims.WriteCSV(w, r) },
		"terminal":   func(r *result.Results, w io.Writer) error { return report.Terminal(w, r) },
		"compare":    func(r *result.Results, w io.Writer) error { return report.Compare(w, r, r) },
		"report.md": func(r *result.Results, w io.Writer) error {
			return report.Files(r, []string{"md"}, func(_ string, content []byte) error {
				_, err := w.Write(content)
				return err
			})
		},
	} {
		var got, want bytes.Buffer
		file.reads = -1
		if err := errors.Join(write(results(), &want), write(shelved(), &got)); err != nil || got.String() != want.String() {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, &got, &want)
		}
		for _, file.reads = range []int{0, 1, len(fixture.TwoModels()) / 3} {
			if err := write(shelved(), io.Discard); !errors.Is(err, errDisk) {
				t.Errorf("%s: a read failed, and the error is %v", name, err)
			}
		}
	}
}
