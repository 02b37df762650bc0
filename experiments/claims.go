package experiments

import (
	"slices"

	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
)

// checkStudy refuses claims about what the plan will not have. The parameters' names are by model.
func (p *Plan) checkStudy(parameters map[string][]string) error {
	prospect := claims.Prospect{Metrics: []string{"train_loss", "scale"}, Parameters: parameters, Unasked: eval.Metrics(), Tags: result.Version1Glossary(true).Tags}
	for _, protocol := range p.protocols {
		prospect.Metrics = slices.Concat(prospect.Metrics, protocol.Metrics, protocol.Extras)
	}
	for _, j := range p.jobs {
		prospect.Runs = append(prospect.Runs, result.Run{Model: j.Variant.Name, Seed: j.Seed, Swept: j.Swept()})
	}
	return claims.Validate(&p.Experiment.Study, prospect)
}
