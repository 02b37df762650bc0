package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data/internal/field"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Covariate is a number that is known at each observation or point.
type Covariate struct {
	Name   string
	Values []float64
}

func mapCovariates(covariates []Covariate, f func(values []float64) []float64) []Covariate {
	var mapped []Covariate
	for _, c := range covariates {
		mapped = append(mapped, Covariate{c.Name, f(c.Values)})
	}
	return mapped
}

// numeric turns values of a table's covariates into numbers. Each category but the first gets a column of ones and zeros.
func numeric(described []table.Covariate, values [][]float64) (covariates []Covariate) {
	for k, c := range described {
		if c.Categories == nil {
			covariates = append(covariates, Covariate{c.Name, values[k]})
		}
		for category := 1; category < len(c.Categories); category++ {
			ones := make([]float64, len(values[k]))
			for i, value := range values[k] {
				if int(value) == category {
					ones[i] = 1
				}
			}
			covariates = append(covariates, Covariate{c.Name + "_" + c.Categories[category], ones})
		}
	}
	return covariates
}

func covariateValues(covariates []Covariate) (columns [][]float64) {
	for _, c := range covariates {
		columns = append(columns, c.Values)
	}
	return columns
}

// findSites decides whether the stations have levels, and places them with the covariates that describe them.
// Such a covariate hardly varies at a station: under a hundredth of its variance lies within stations.
func (f *fitting) findSites(all, part *Observations, p Preparation) {
	if !all.Timed {
		return
	}
	train := all.Matching(part)
	bySite := func(o *Observations) func(i int) int32 { return func(i int) int32 { return o.Site[i] } }
	count := train.CountBySite()
	if slices.Max(count) < fewestForScale || all.SiteCount() == 1 {
		return
	}
	f.levels, f.sites = p.Scaling != "none", make([]field.Site, all.SiteCount())
	for site := range f.sites {
		f.sites[site] = field.Site{East: all.Sites[0][site], North: all.Sites[1][site]}
	}
	for c, covariate := range train.Covariates {
		_, own := scalesOf(covariate.Values, len(count), bySite(train))
		_, later := scalesOf(all.Covariates[c].Values, len(count), bySite(all))
		total, within := pooledScale(covariate.Values).sd, 0.0
		for site, n := range count {
			if n > 0 {
				within = math.FMA(float64(n)*own[site].sd, own[site].sd, within)
			} else {
				own[site] = later[site]
			}
		}
		if within <= 0.01*total*total*float64(train.Len()) {
			f.siteCovariates = append(f.siteCovariates, c)
			for site := range f.sites {
				f.sites[site].Covariates = append(f.sites[site].Covariates, own[site].mean)
			}
		}
	}
}

// slopes subtracts the effect of covariates that vary at a station.
type slopes struct {
	covariates     []int
	centres, sizes []float64
}

// fitSlopes regresses the values on those covariates, within stations and apart from their seasons.
func fitSlopes(train *Observations, p Preparation, f *fitting) (step, error) {
	if !f.levels || len(f.siteCovariates) == len(train.Covariates) {
		return nil, nil
	}
	own := levelOnly
	if p.Season != "none" {
		season, err := fitPooledSeason(train, p, f.clock)
		if err != nil {
			return nil, err
		}
		if c := newCycle(season, p); c.suits(train) {
			own = c
		}
	}
	s, designs := new(slopes), own.designs(train)
	var columns [][]float64
	for c, covariate := range train.Covariates {
		if slices.Contains(f.siteCovariates, c) {
			continue
		}
		column, scale := own.residuals(train, designs, covariate.Values), pooledScale(covariate.Values)
		if pooledScale(column).sd < 1e-6*scale.sd || !linalg.LastIsIndependent(cloneAll(append(slices.Clip(columns), column))) {
			f.note("The covariate %s adds nothing to the season and the other covariates, so it is not used.", covariate.Name)
			continue
		}
		s.covariates, s.centres, columns = append(s.covariates, c), append(s.centres, scale.mean), append(columns, column)
	}
	if columns == nil {
		return nil, nil
	}
	regression, err := linalg.NewRegression(linalg.Gram(append(columns, own.residuals(train, designs, train.Value))))
	if errors.Is(err, linalg.ErrCollinear) {
		return nil, fmt.Errorf("data.covariates: %w; leave out one that the others explain", err)
	}
	s.sizes = regression.Coefficients
	return s, err
}

func cloneAll(columns [][]float64) [][]float64 {
	clones := make([][]float64, len(columns))
	for c, column := range columns {
		clones[c] = slices.Clone(column)
	}
	return clones
}

// add adds sign times the effect to values.
func (s *slopes) add(values []float64, sign float64, covariates []Covariate) {
	for k, c := range s.covariates {
		vec.Axpy(values, sign*s.sizes[k], covariates[c].Values)
		vec.AddConstTo(values, -sign*s.sizes[k]*s.centres[k], values)
	}
}

func (s *slopes) apply(o *Observations) error {
	s.add(o.Value, -1, o.Covariates)
	return nil
}

func (s *slopes) invert(at Points, n Normals) error {
	s.add(n.Mean, 1, at.Covariates)
	return nil
}

func (s *slopes) invertDraws(at Points, draws [][]float64, _ int64) error {
	return invertEach(s, at, draws)
}
