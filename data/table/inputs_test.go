package table

import (
	"slices"
	"testing"
)

func TestOnlyAPairOfLatitudeAndLongitudeIsInDegrees(t *testing.T) {
	for names, want := range map[[3]string][]string{
		{"Longitude", "depth", "lat"}:   {"degrees", "", "degrees"},
		{"lon (deg)", "lat (deg)", "z"}: {"", "", ""},
		{"long", "wide", "deep"}:        {"", "", ""},
	} {
		table := Table{Inputs: names[:]}
		if got := []string{table.InputUnit(0), table.InputUnit(1), table.InputUnit(2)}; !slices.Equal(got, want) {
			t.Errorf("%v have the units %q", names, got)
		}
	}
}
