package experiments

import (
	"encoding/json"
	"os"
	"runtime"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/covlab/covlab/internal/build"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

const provenanceFile, provenanceVersion = "provenance.json", 2

// provenance says how results came about. It is kept apart from them because it differs from run to run.
type provenance struct {
	Version    int                  `json:"version"`
	Covlab     string               `json:"covlab"`
	Commit     string               `json:"commit"`
	Numerics   int                  `json:"numerics"`
	Go         string               `json:"go"`
	Platform   string               `json:"platform"`
	CPU        string               `json:"cpu"`
	Jobs       int                  `json:"jobs"`
	Began      time.Time            `json:"began"`
	Seconds    float64              `json:"seconds"`
	Command    string               `json:"command"`
	Data       []string             `json:"data_digests"`
	Experiment string               `json:"experiment"`
	Runs       store.Stream[timing] `json:"runs"`
}

type timing struct {
	Run string `json:"run"`
	result.Time
	Seconds float64 `json:"seconds"` // of all its steps
	Effort  Effort  `json:"effort"`
}

// provenance writes the file a run at a time.
func (x *execution) provenance(r *result.Results, began time.Time) store.Content {
	p := provenance{
		Version: provenanceVersion, Covlab: build.Version(), Commit: build.Commit(), Numerics: numericsVersion,
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, CPU: cpuid.CPU.BrandName, Jobs: x.Jobs,
		Began: began.UTC(), Seconds: time.Since(began).Seconds(), Command: r.Command, Experiment: r.Experiment,
	}
	for _, d := range r.Data {
		p.Data = append(p.Data, d.Digest)
	}
	p.Runs = func(yield func(timing) bool) {
		for i := range x.runs {
			t := timing{Run: x.runs[i].Label(), Time: *x.runs[i].Timing(), Effort: x.outcomes[i].effort}
			t.Seconds = t.Fit
			for _, seconds := range t.Protocols {
				t.Seconds += seconds
			}
			if !yield(t) {
				return
			}
		}
	}
	return store.JSON(p)
}

// AddTimes gives the runs of results that were read from a folder their times, if the provenance there has them.
// Its only errors are those of a result.Shelf.
func AddTimes(r *result.Results, dir string) error {
	var p struct {
		Experiment string            `json:"experiment"`
		Runs       []json.RawMessage `json:"runs"`
	}
	text, err := os.ReadFile(store.At(dir).Path(provenanceFile))
	if err != nil || json.Unmarshal(text, &p) != nil || p.Experiment != r.Experiment || len(p.Runs) != len(r.Runs) {
		return nil //nolint:nilerr // the times are lost
	}
	for i := range r.Runs {
		var t result.Time
		if json.Unmarshal(p.Runs[i], &t) != nil {
			continue
		}
		if err := r.Runs[i].SetTime(&t); err != nil {
			return err
		}
	}
	return nil
}
