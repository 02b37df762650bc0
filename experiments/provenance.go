package experiments

import (
	"encoding/json"
	"io"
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
	Version    int       `json:"version"`
	Covlab     string    `json:"covlab"`
	Commit     string    `json:"commit"`
	Numerics   int       `json:"numerics"`
	Go         string    `json:"go"`
	Platform   string    `json:"platform"`
	CPU        string    `json:"cpu"`
	Jobs       int       `json:"jobs"`
	Began      time.Time `json:"began"`
	Seconds    float64   `json:"seconds"`
	Command    string    `json:"command"`
	Data       []string  `json:"data_digests"`
	Experiment string    `json:"experiment"`
	Runs       []timing  `json:"runs"`
}

type timing struct {
	Run string `json:"run"`
	result.Time
	Seconds float64 `json:"seconds"` // of all its steps
	Effort  Effort  `json:"effort"`
}

func (x *execution) provenance(r *result.Results, began time.Time) provenance {
	p := provenance{
		Version: provenanceVersion, Covlab: build.Version(), Commit: build.Commit(), Numerics: numericsVersion,
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, CPU: cpuid.CPU.BrandName, Jobs: x.Jobs,
		Began: began.UTC(), Seconds: time.Since(began).Seconds(), Command: r.Command, Experiment: r.Experiment,
	}
	for _, d := range r.Data {
		p.Data = append(p.Data, d.Digest)
	}
	for i := range x.outcomes {
		out := &x.outcomes[i]
		t := timing{Run: out.run.Label(), Time: *out.run.Time, Seconds: out.run.Time.Fit, Effort: out.effort}
		for _, seconds := range t.Protocols {
			t.Seconds += seconds
		}
		p.Runs = append(p.Runs, t)
	}
	return p
}

func (p provenance) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(p)
}

// AddTimes gives the runs of results that were read from a folder their times, if the provenance there has them.
func AddTimes(r *result.Results, dir string) {
	var p provenance
	text, err := os.ReadFile(store.At(dir).Path(provenanceFile))
	if err != nil || json.Unmarshal(text, &p) != nil || p.Experiment != r.Experiment || len(p.Runs) != len(r.Runs) {
		return
	}
	for i := range r.Runs {
		r.Runs[i].Time = &p.Runs[i].Time
	}
}
