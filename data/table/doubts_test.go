package table_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/covlab/covlab/data"
)

// seriesAt writes one station's values at n times, so far apart, in a layout of package time.
func seriesAt(n int, apart time.Duration, layout string, zone *time.Location) string {
	var text strings.Builder
	text.WriteString("time,value\n")
	for i := range n {
		fmt.Fprintf(&text, "%s,%d\n", time.Date(2020, 1, 1, 0, 0, 0, 0, zone).Add(time.Duration(i)*apart).Format(layout), i*i%17)
	}
	return text.String()
}

func TestPointsFollowTheDatasOffsets(t *testing.T) {
	east := time.FixedZone("", 5*3600)
	hourly := mustLoad(t, seriesAt(60, time.Hour, time.RFC3339, east), "", "")
	daily := mustLoad(t, seriesAt(60, 24*time.Hour, time.RFC3339, east), "", "")
	local := mustLoad(t, seriesAt(60, time.Hour, time.DateTime, east), "", "")
	for _, c := range []struct {
		set         *data.Set
		times, want string
	}{
		{hourly, "2020-01-02T00:00+05:00", `^\[24\]`},
		{hourly, "2020-01-02T00:00Z", `^\[29\]`},
		{hourly, hourly.Time(7), `^\[7\]`},
		{hourly, "2020-01-02 00:00", "needs an offset from UTC"},
		{daily, "2020-01-03T00:00+05:00\n2020-01-03T12:00+05:00", `^\[2 2.5\]`},
		{daily, "2020-01-03", `^\[2\]`},
		{local, "2020-01-02 00:00", `^\[24\]`},
		{local, "2020-01-02T00:00+05:00", "the data's times have none"},
	} {
		places, err := c.set.ReadPoints(onDisk(t, "time\n"+c.times+"\n"))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(places.Points.Axes[2])
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %s, want %s", c.times, got, c.want)
		}
	}
}

func TestDatesWithoutSeparatorsAreNotNumbers(t *testing.T) {
	want := listing(mustLoad(t, seriesAt(70, 24*time.Hour, time.DateOnly, time.UTC), "", ""))
	for layout, order := range map[string]string{"060102": "ymd", "02012006": "dmy", "2012006": "dmy", "01022006": "mdy"} {
		text := seriesAt(70, 24*time.Hour, layout, time.UTC)
		if layout == "2012006" { // as a spreadsheet saves it
			text = strings.ReplaceAll(seriesAt(70, 24*time.Hour, "02012006", time.UTC), "\n0", "\n")
		}
		if _, err := load(text, "", ""); err == nil || !strings.Contains(err.Error(), "date_format") || !strings.Contains(err.Error(), order) {
			t.Errorf("%s: got %v", layout, err)
		}
		if got := listing(mustLoad(t, text, "", "date_format = '"+order+"'")); got != want {
			t.Errorf("%s: got %s", layout, got)
		}
	}
	for _, numbers := range []string{"100101,1\n100102,3\n100103,2\n100104,5\n", "100097,1\n100098,3\n100099,2\n100101,5\n"} {
		if set := mustLoad(t, "time,value\n"+numbers, "", ""); set.StepLength() != "1" {
			t.Errorf("%q: the step is %s", numbers, set.StepLength())
		}
	}
}

func TestALateStationMovesNoOther(t *testing.T) {
	without, with := mustLoad(t, cleanLong, "", ""), mustLoad(t, cleanLong+"Zell,2010-03-02,58,0,1\n", "", "")
	for site, name := range without.Names {
		other := slices.Index(with.Names, name)
		if without.All.Sites[0][site] != with.All.Sites[0][other] || without.All.Sites[1][site] != with.All.Sites[1][other] {
			t.Errorf("%s moved from %v to %v", name, without.All.Sites, with.All.Sites)
		}
	}
}

func TestDoubtsNameTheirCause(t *testing.T) {
	days := seriesAt(100, 24*time.Hour, time.DateOnly, time.UTC)
	for _, c := range [][3]string{
		{swap(days, "2020-01-05", "2002-01-05"), "", `obs.csv line 6: the time "2002-01-05" lies far.*measured = \["2002-01-05"\]`},
		{swap(days, "2020-01-05", "2029-01-05"), "", `obs.csv line 6: the time "2029-01-05" lies far`},
		{days + "2020-04-10,-999\n2020-04-11,-9999\n", "missing = [-9999, 'lost']", `missing = \[-9999, "lost", -999\]`},
		{days + "2020-04-10,-9.99e8\n", "", "code for a gap"},
	} {
		if _, err := load(c[0], "", c[1]); !regexp.MustCompile(c[2]).MatchString(fmt.Sprint(err)) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func TestAHeaderCanGiveTheHemisphere(t *testing.T) {
	want := mustLoad(t, cleanLong, "", "").Digest
	for _, text := range []string{swap(cleanLong, ",lon,", ",Longitude (W),", ",-7.25,", ",7.25,", ",-6.5,", ",6.5,"), swap(cleanLong, ",lon,", ",Longitude (W),")} {
		if mustLoad(t, text, "", "").Digest != want {
			t.Errorf("other positions from:\n%s", text)
		}
	}
}

func TestAHeaderThatNamesBothHemispheresFlipsNothing(t *testing.T) {
	eastern := swap(cleanLong, ",-7.25,", ",7.25,", ",-6.5,", ",6.5,")
	want := mustLoad(t, eastern, "", "").Digest
	for _, header := range [][2]string{{"lat (N/S)", "lon (E/W)"}, {"lat (+N -S)", "lon (+east -west)"}} {
		text := swap(eastern, ",lat,lon,", ","+header[0]+","+header[1]+",")
		if mustLoad(t, text, "", fmt.Sprintf("lat = %q\nlon = %q", header[0], header[1])).Digest != want {
			t.Errorf("other positions under %q", header)
		}
	}
}

func TestSwappedPointsAreWarnedOf(t *testing.T) {
	for position, warnings := range map[string]int{"53,-9": 0, "-9,53": 1} {
		places, err := mustLoad(t, cleanLong, "", "").ReadPoints(onDisk(t, "lat,lon,date\n"+position+",2010-02-27\n"))
		if err != nil || len(places.Warnings) != warnings {
			t.Errorf("%s: got %+v, %v", position, places, err)
		}
	}
}
