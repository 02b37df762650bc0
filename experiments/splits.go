package experiments

import (
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

// splitFamily is what the splits of one setup share.
type splitFamily struct{ digests []string }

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
	family := new(splitFamily)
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

// join records the data of one split in its family.
func (s *Setup) join(set *data.Set) {
	if s.family != nil {
		s.family.digests = appendNew(s.family.digests, set.Digest)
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

// basis digests what a job's scores depend on, other than the model. Splits are replicates, so they share one.
func (j *job) basis(s scoring) store.Key {
	if j.Setup.family == nil {
		return s.basis
	}
	return store.KeyOf(j.Setup.family.digests, s.BasisName(), s.Given)
}

// checkOneSplit refuses an outside model's predictions where there are several splits, since a file holds those of one.
func (j *job) checkOneSplit() error {
	if j.Setup.family != nil {
		return fmt.Errorf("a file of predictions answers one split, and there are several; choose it with data.only_split = %q", j.Setup.splitName())
	}
	return nil
}
