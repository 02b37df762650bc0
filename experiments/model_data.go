package experiments

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/settings"
)

// preparingKeys are the keys of [data] that choose neither the observations nor the split. A model may have its own,
// and its scores in the data's own units can still be paired with those of other models.
var preparingKeys = []string{
	"covariates", "multiply", "offset", "transform", "season", "season_by", "season_degree", "season_harmonics", "season_period", "scaling", "coordinates",
}

// preparing returns the setup's values of preparingKeys.
func (s *Setup) preparing() table {
	own := s.tables()["data"]
	maps.DeleteFunc(own, func(key string, _ any) bool { return !slices.Contains(preparingKeys, key) })
	return own
}

// takeData moves a model's data table from its settings to its variant.
func takeData(given table) (own table, err error) {
	if given["data"] == nil {
		return nil, nil
	}
	own, isTable := given["data"].(table)
	if !isTable {
		return nil, fmt.Errorf(`data must be a table, such as { scaling = "none" }, not %s`, display(given["data"]))
	}
	delete(given, "data")
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if !slices.Contains(preparingKeys, key) {
			return nil, fmt.Errorf("data.%s cannot differ between models; a model's data table takes %s", key, strings.Join(preparingKeys, ", "))
		}
	}
	if err := settings.Bind(own, new(Setup).targets("data")...); err != nil {
		return nil, fmt.Errorf("data: %w", err)
	}
	return own, nil
}

// forModel returns the setup with a model's own keys of [data].
func (s *Setup) forModel(v *Variant) *Setup {
	if len(v.Data) == 0 {
		return s
	}
	own := *s
	if v.Data["covariates"] != nil {
		own.Source.Covariates = nil // so that binding does not write into the shared list
	}
	_ = settings.Bind(v.Data, own.targets("data")...) // takeData has bound them once
	return &own
}
