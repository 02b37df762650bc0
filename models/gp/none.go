package gp

import (
	"context"

	"github.com/covlab/covlab/models"
)

func init() { RegisterFitter("none", func() Fitter { return new(none) }) }

// none keeps the given or starting values.
type none struct{}

func (none) Traits() FitterTraits { return FitterTraits{Portable: true} }

func (none) Given(*models.Model, Problem) Settings { return Settings{} }

func (none) Check(*models.Model, Problem) error { return nil }

func (none) Fit(_ context.Context, p Problem) (*models.Model, Record, error) {
	m, err := p.Start(0)
	return m, Record{}, err
}
