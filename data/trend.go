package data

// Coefficient is one term of a trend that the preparation takes out, on the transformed scale.
type Coefficient struct {
	Part  string // station levels, or within stations
	Term  string // a covariate; empty for the constant, which is the trend at the covariates' means
	Value float64
	SE    float64 // 0 where it is not known
}

// Trend lists the slopes of the covariates that the preparation takes out. The covariates are those of the prepared observations.
func (p *Pipeline) Trend(covariates []Covariate) (all []Coefficient) {
	for _, s := range p.steps {
		switch s := s.(type) {
		case *slopes:
			for k, c := range s.covariates {
				all = append(all, Coefficient{Part: "within stations", Term: covariates[c].Name, Value: s.sizes[k]})
			}
		case *levels:
			if s.keepsLevel || s.siteCovariates == nil {
				continue
			}
			for _, t := range s.fields().curves[0].Trend() {
				c := Coefficient{Part: "station levels", Value: t.Value, SE: t.SE}
				if t.Covariate >= 0 {
					c.Term = covariates[s.siteCovariates[t.Covariate]].Name
				}
				all = append(all, c)
			}
		}
	}
	return all
}

// CommonScale returns the mean that the preparation subtracts from all values alike, and the sd that it then divides by. Without those it returns 0 and 1.
func (p *Pipeline) CommonScale() (mean, sd float64) {
	for _, s := range p.steps {
		if common, ok := s.(scale); ok {
			return common.mean, common.sd
		}
	}
	return 0, 1
}
