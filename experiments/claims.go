package experiments

import (
	"reflect"
	"slices"

	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
)

// checkStudy refuses claims about what the plan will not have. The parameters' names are by model.
func (p *Plan) checkStudy(parameters map[string][]string) error {
	if reflect.ValueOf(p.Experiment.Study).IsZero() {
		return nil
	}
	prospect := claims.Prospect{Metrics: slices.Concat(fitValues, p.values), Parameters: parameters, Unasked: eval.Metrics(), Tags: p.glossary.Tags}
	for _, m := range p.glossary.Metrics {
		prospect.Metrics = append(prospect.Metrics, m.Name)
	}
	prospect.Runs = make([]result.Run, len(p.jobs))
	for i := range p.jobs {
		prospect.Runs[i] = *p.run(i).identity()
	}
	return claims.Validate(&p.Experiment.Study, prospect)
}
