package experiments

import (
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

// splitFamily is what the splits of one setup share.
type splitFamily struct {
	prepared, original map[*Variant][]string // the digests of each model's data, by split
}

// eachSplit returns a setup for each of the folds or random splits that a setup asks for, or else the setup itself.
func (p *Plan) eachSplit(setup *Setup) ([]*Setup, error) {
	if !setup.Preparation.Several(setup.Source) {
		return []*Setup{setup}, nil
	}
	read, err := p.loader.read(setup.Source)
	if err != nil {
		return nil, err
	}
	var splits []*Setup
	family := &splitFamily{map[*Variant][]string{}, map[*Variant][]string{}}
	for _, name := range setup.Preparation.SplitNames(read) {
		one := *setup
		one.Preparation.OnlySplit, one.family = data.Word(name), family
		splits = append(splits, &one)
	}
	return splits, nil
}

// splitName is the setup's place among several splits, or empty.
func (s *Setup) splitName() string {
	if s.family == nil {
		return ""
	}
	return string(s.Preparation.OnlySplit)
}

// join records a model's data of one split in their family.
func (s *Setup) join(v *Variant, set *data.Set) {
	if f := s.family; f != nil {
		f.prepared[v], f.original[v] = append(f.prepared[v], set.Digest), append(f.original[v], set.OriginalDigest())
	}
}

// split describes the job's split for its record.
func (j *job) split() result.Split {
	if j.Setup.family == nil {
		return result.Split{}
	}
	return result.Split{
		Name: j.Setup.splitName(), Random: j.set.SplitKind == data.RandomSplit,
		TestRatio: float64(j.set.Test.Len()) / float64(j.set.Train.Len()),
	}
}

// basis digests what a job's scores are of, so that two with the same basis can be paired. Splits are replicates, so they share one.
func (j *job) basis(s scorer) store.Key {
	switch f := j.Setup.family; {
	case f == nil && s.planned.ofOwnUnits:
		return store.KeyOf(j.set.OriginalDigest(), s.BasisName(), s.Given)
	case f == nil:
		return s.planned.inputs
	case s.planned.ofOwnUnits:
		return store.KeyOf(f.original[j.Variant], s.BasisName(), s.Given)
	default:
		return store.KeyOf(f.prepared[j.Variant], s.BasisName(), s.Given)
	}
}

// checkOneSplit refuses an outside model's predictions where there are several splits, since a file holds those of one.
func (j *job) checkOneSplit() error {
	if j.Setup.family != nil {
		return fmt.Errorf("a file of predictions answers one split, and there are several; choose it with data.only_split = %q", j.Setup.splitName())
	}
	return nil
}
