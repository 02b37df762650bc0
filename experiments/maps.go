package experiments

import (
	"sync"

	"github.com/covlab/covlab/result"
)

// firstMaps leaves maps and predictions only in the lowest-numbered run of each model on each data set, whatever the order in which runs end.
type firstMaps struct {
	mutex  sync.Mutex
	mapped map[[2]string]numberedRun // by model and data set
}

type numberedRun struct {
	*result.Run
	number int
}

func (f *firstMaps) add(run *result.Run, number int, dataset string) {
	if run.Maps == nil && run.Predictions == nil {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.mapped == nil {
		f.mapped = map[[2]string]numberedRun{}
	}
	kind := [2]string{run.Model, dataset}
	other, seen := f.mapped[kind]
	if seen && other.number < number {
		run.Maps, run.Predictions = nil, nil
		return
	}
	if seen {
		other.Maps, other.Predictions = nil, nil
	}
	f.mapped[kind] = numberedRun{run, number}
}
