package claims

import (
	"regexp"
	"strings"

	"github.com/covlab/covlab/result"
)

// The states, beside verdicts, on which a finding can depend.
const (
	positive = "positive" // the whole interval is above zero
	negative = "negative"
	unclear  = "unclear"
	allRuns  = "all" // of a share
	someRuns = "some"
	noRuns   = "none"
)

var (
	placeholder    = regexp.MustCompile(`\{([^{}\s]+)\}`)
	quantityFields = []string{"value", "size", "interval", "min", "max", "runs"}
	claimFields    = []string{"published", "verdict"}
)

// Fill returns the finding's text with each placeholder replaced by what word makes of it. It reports
// false when a condition fails, or when an id has no single measurement, as happens in a sweep.
func Fill(f result.Finding, measured map[string][]Measurement, word func(m Measurement, field string) string) (string, bool) {
	applies := true
	single := func(id string) Measurement {
		if len(measured[id]) != 1 || measured[id][0].Runs == 0 {
			applies = false
			return Measurement{}
		}
		return measured[id][0]
	}
	for id, state := range f.When {
		if !single(id).is(state) {
			return "", false
		}
	}
	for id, state := range f.Unless {
		if single(id).is(state) {
			return "", false
		}
	}
	text := placeholder.ReplaceAllStringFunc(f.Text, func(match string) string {
		id, field, _ := strings.Cut(match[1:len(match)-1], ".")
		if m := single(id); applies {
			return word(m, field)
		}
		return ""
	})
	return strings.Join(strings.Fields(text), " "), applies
}

func (m Measurement) is(state string) bool {
	switch state {
	case positive:
		return m.Low > 0 && !m.OneSplit
	case negative:
		return m.High < 0 && !m.OneSplit
	case unclear:
		return m.Low <= 0 && m.High >= 0 || m.OneSplit
	case allRuns:
		return m.Value == 1
	case someRuns:
		return m.Value > 0 && m.Value < 1
	case noRuns:
		return m.Value == 0
	}
	return state == string(m.Verdict)
}
