package experiments

import "github.com/covlab/covlab/internal/store"

// Progress says how much of a run a results folder holds.
type Progress struct {
	Run     Run
	Fitted  bool
	Missing []string // protocols that are still to be scored
}

// Done reports whether nothing is left to compute.
func (p Progress) Done() bool { return p.Fitted && len(p.Missing) == 0 }

// Progress looks each run up in a results folder, as Execute would, and changes nothing.
func (p *Plan) Progress(out string) []Progress {
	folder, all := store.At(out), make([]Progress, len(p.jobs))
	for i := range p.jobs {
		j := p.job(i)
		var fit fitRecord
		all[i] = Progress{Run: j.Run, Fitted: j.outside != nil || folder.Get(j.key, &fit) == nil}
		for _, protocol := range j.scorings {
			if fit.Diverged == "" && folder.Get(j.scoreKey(protocol), new(scoreRecord)) != nil {
				all[i].Missing = append(all[i].Missing, protocol.Name)
			}
		}
		if j.Variant.Program != nil { // it fits as it predicts
			all[i].Fitted = len(all[i].Missing) < len(j.scorings)
		}
	}
	return all
}
