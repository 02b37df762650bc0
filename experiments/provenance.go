package experiments

import (
	"encoding/json"
	"io"
	"runtime"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/covlab/covlab/internal/build"
	"github.com/covlab/covlab/result"
)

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
	Run     string  `json:"run"`
	Fit     float64 `json:"fit_seconds"`
	Seconds float64 `json:"seconds"` // with its scores
	Effort  Effort  `json:"effort"`
}

func (x *execution) provenance(r *result.Results, began time.Time) provenance {
	p := provenance{
		Version: 1, Covlab: build.Version(), Commit: build.Commit(), Numerics: numericsVersion,
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, CPU: cpuid.CPU.BrandName, Jobs: x.Jobs,
		Began: began.UTC(), Seconds: time.Since(began).Seconds(), Command: r.Command, Experiment: r.Experiment,
	}
	for _, d := range r.Data {
		p.Data = append(p.Data, d.Digest)
	}
	for i := range x.outcomes {
		out := &x.outcomes[i]
		p.Runs = append(p.Runs, timing{x.jobs[i].String(), out.fit.Seconds, out.seconds, out.effort})
	}
	return p
}

func (p provenance) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(p)
}
