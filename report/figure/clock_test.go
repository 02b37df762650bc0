package figure

import (
	"strings"
	"testing"

	"github.com/covlab/covlab/internal/approx"
)

func TestAClockIsMarkedAtRoundTimes(t *testing.T) {
	const start2005 = 12784
	for _, c := range []struct {
		clock            Clock
		low, high, first float64
		want             string
	}{
		{Clock{1949.5, 0.25, false}, 0, 44, 2, "1950, 1952, 1954, 1956, 1958, 1960"},
		{Clock{-3287, 1, true}, 0, 6573, 1461, "1965, 1970, 1975"},
		{Clock{start2005, 30.4375, true}, -1, 37, 0, "2005-01, 2005-07, 2006-01, 2006-07, 2007-01, 2007-07, 2008-01"},
		{Clock{start2005, 1, true}, 1, 364, 59, "2005-03, 2005-05, 2005-07, 2005-09, 2005-11"},
		{Clock{0, 1, true}, start2005 + 0.5, start2005 + 4.6, start2005 + 1, "2005-01-02, 2005-01-03, 2005-01-04, 2005-01-05"},
		{Clock{start2005, 1.0 / 24, true}, 1, 10, 3, "2005-01-01 03:00, 2005-01-01 06:00, 2005-01-01 09:00"},
	} {
		ticks := c.clock.ticks(c.low, c.high, 90)
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, ", "); got != c.want || !approx.Abs(ticks[0].Value, c.first, 1e-6) {
			t.Errorf("%+v: got %s, the first at %v", c, got, ticks[0].Value)
		}
	}
}
