package table_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
)

// drawn writes a series of 400 values to one decimal. Every 40th is the code, unless that is NaN.
func drawn(seed int64, code float64, value func(z float64) float64) string {
	text, random := "t,v\n", rng.New(seed, rng.Samples, 0)
	for i := range 400 {
		x := math.Round(10*value(random.Normal())) / 10
		if i%40 == 8 && !math.IsNaN(code) {
			x = code
		}
		text += fmt.Sprintf("%d,%v\n", i, x)
	}
	return text
}

var quantities = map[string]func(z float64) float64{
	"temperature": func(z float64) float64 { return 10 + 4*z },
	"pressure":    func(z float64) float64 { return 1010 + 8*z },
	"pollution":   func(z float64) float64 { return 100 * math.Exp(z) },
	"rain":        func(z float64) float64 { return max(0, z) * max(0, z) * 6 },
	"gauge":       func(z float64) float64 { return max(0, math.Copysign(5+3*z, z)) }, // nothing between 0 and 5
	"humidity":    func(z float64) float64 { return min(100, 85+12*z) },
	"counts":      func(z float64) float64 { return math.Floor(math.Exp(z)) },
	"presence":    func(z float64) float64 { return math.Copysign(1, z) },
}

func TestAFarRepeatedValueIsRefused(t *testing.T) {
	for name, codes := range map[string][]float64{
		"temperature": {-200, -9.99, 88.8, -77}, "pressure": {0, -1, 8888}, "pollution": {-200, -9.99}, "rain": {-9.99, -8, 7777}, "humidity": {255, -1},
		"counts": {-9, -200},
	} {
		for _, code := range codes {
			text := drawn(1, code, quantities[name])
			expectRefusals(t, []refusal{{input{obs: text}, fmt.Sprintf(`line 10: %v lies far.*missing = \[%[1]v\]`, code)}})
			for key, want := range map[string]int{"missing": 390, "measured": 400} {
				if got := mustLoad(t, text, "", fmt.Sprint(key, " = ", code)).All.Len(); got != want {
					t.Errorf("%s with %s = %v has %d values", name, key, code, got)
				}
			}
		}
	}
	twoCodes := drawn(1, -200, quantities["temperature"]) + "400,-190\n401,-190\n"
	expectRefusals(t, []refusal{{input{obs: twoCodes}, "-200 lies far|-190 lies far"}, {input{obs: twoCodes, toml: "missing = -200"}, `\[-200, -190\]`}})
}

func TestOrdinaryDataHoldNoGapCode(t *testing.T) {
	for name, quantity := range quantities {
		for seed := range int64(40) {
			if _, err := load(drawn(seed, math.NaN(), quantity), "", ""); err != nil {
				t.Errorf("%s, seed %d: %v", name, seed, err)
			}
		}
	}
	doses := "dose,v\n"
	for i := range 30 {
		doses += fmt.Sprintf("%v,%d\n", []float64{0, 0.1, 0.3, 1, 100}[i%5], i*i%17)
	}
	mustLoad(t, doses, "", "inputs = 'dose'")
}

const plots = "plot,dose,yield\nA,1,9.5\nB,2,10\nC,3,9\nD,4,11.5\n"

func TestTotalsAreNoObservations(t *testing.T) {
	for _, c := range []struct {
		clean, with, toml, want string
	}{
		{plots, plots + "Total,10,40\n", "inputs = 'dose'", `"Total" (line 6)`},
		{plots, plots + "\nMin,1,9\nAverage:,2.5,10\nMax,4,11.5\nSource: the farm\n", "inputs = 'dose'", `"Min" (line 7), "Average:" (line 8), "Max" (line 9)`},
		{cleanLong, cleanLong + "Grand Total,,317.25,-41.25,1243\n", "", `"Grand Total" (line 8)`},
		{cleanLong, swap(cleanLong, "3.5\nBray", "3.5\nÅre Total,,,,5\nBray"), "", `"Åre Total" (line 5)`},
		{atAre, atAre + "TOTAL,1239.5\n", "", `"TOTAL" (line 5)`},
	} {
		set := mustLoad(t, c.with, "", c.toml)
		if set.Digest != mustLoad(t, c.clean, "", c.toml).Digest || !strings.Contains(fmt.Sprint(set.Warnings), c.want) {
			t.Errorf("read %s with %q, from:\n%s", listing(set), set.Warnings, c.with)
		}
	}
	expectRefusals(t, []refusal{
		{input{obs: swap(plots, "D,", "Subtotal,6,28.5\nD,"), toml: "inputs = 'dose'"}, "line 5: the row is a total"},
		{input{obs: swap(plots, "A,", "Total,10,40\nA,"), toml: "inputs = 'dose'"}, "line 2: the row is a total"},
		{input{obs: cleanWide, sites: cleanSites + "Total,157.6,-22.05\n"}, `sites.csv line 5: the row "Total" is a total`},
	})
	if n := mustLoad(t, swap(plots, "B,", "Total,", "D,", "Total,"), "", "inputs = 'dose'").All.Len(); n != 4 {
		t.Errorf("with a category named Total, there are %d rows", n)
	}
	if n := mustLoad(t, swap(cleanLong, "Bray", "Total"), "", "").All.Len(); n != 6 {
		t.Errorf("with a station named Total, there are %d values", n)
	}
}

func TestAMistypedYearIsNamed(t *testing.T) {
	days := seriesAt(1500, 24*time.Hour, time.DateOnly, time.UTC)
	early := swap(days, "2020-03-05", "2018-03-05")
	expectRefusals(t, []refusal{
		{input{obs: early}, `line 66: the time "2018-03-05".*mistyped`},
		{input{obs: swap(early, "2020-03-06", "2018-03-06")}, `line 67: the time "2018-03-06"`},
		{input{obs: swap(days, "2023-12-01", "2025-12-01")}, `the time "2025-12-01"`},
	})
	if got := mustLoad(t, early, "", "measured = 2018-03-05").Time(0); got != "2018-03-05" {
		t.Errorf("the data start on %s", got)
	}
	mustLoad(t, rewrite(days, `^202\d-(0[2-9]|1\d)-.*\n`, ""), "", "") // each January
}

func elements(column string) string {
	text := "station,date," + column + ",value\n"
	for day := 1; day <= 5; day++ {
		text += fmt.Sprintf("A,2020-03-0%d,TMAX,2%[1]d\nA,2020-03-0%[1]d,PRCP,0.%[1]d\n", day)
	}
	return text
}

func TestRowsChooseAmongVariables(t *testing.T) {
	expectRefusals(t, []refusal{
		{input{obs: elements("element"), toml: "duplicates = 'mean'"}, `column "element".*rows = { element = "TMAX" }`},
		{input{obs: elements("what is it")}, `lines 2 and 3 .* differ in column "what is it".*rows = { "what is it" = "TMAX" }`},
		{input{obs: elements("element"), toml: "rows = { element = 'tmax' }"}, `did you mean "TMAX"`},
		{input{obs: elements("element"), toml: "rows = { elemnt = 'TMAX' }"}, `did you mean "element"`},
		{input{obs: "Data;Hora UTC;T\n2022/01/01;0000 UTC;26,7\n2022/01/01;0100 UTC;24,9\n", toml: "value = 'T'"}, `time = \["Data", "Hora UTC"\]`},
	})
	if got := mustLoad(t, elements("element"), "", "rows = { element = 'TMAX' }").Table.Values; !slices.Equal(got, []float64{21, 22, 23, 24, 25}) {
		t.Errorf("TMAX is %v", got)
	}
	if got := fmt.Sprint(mustLoad(t, elements("kind"), "", "duplicates = 'mean'").Warnings); !strings.Contains(got, `differ in column "kind"`) {
		t.Errorf("the warnings are %s", got)
	}
	if got := listing(mustLoad(t, plots, "", "inputs = 'dose'\nrows = { dose = [1, 3, 4] }")); got != "1=9.5; 3=9; 4=11.5" {
		t.Errorf("the rows are %s", got)
	}
}

func TestTheTableIsFoundBelowItsPreamble(t *testing.T) {
	const rows = "2020-03-01,1.5\n2020-03-02,2.5\n2020-03-03,2\n2020-03-04,4\n"
	for name, text := range map[string]string{
		"comment":       "# Daily station\n#\n" + swap("when,flow\n10d,14n\n"+rows, ",", "\t"),
		"long comments": strings.Repeat("# date and time\n", 500) + "when,flow\n" + rows,
		"title":         "Station time\n" + swap("when,flow\n"+rows, ",", "\t"),
		"prose":         "at station\n" + swap("when,flow\n"+rows, ",", " "),
		"keys":          "CODE:,Z000\nLATITUDE:,-12.5\nwhen,flow\n" + rows,
		"padded keys":   "Latitude,-12.5,\nLongitude,-40,\n" + swap("when,flow\n"+rows, "\n", ",ok\n"),
		"metadata":      "latitude,longitude\n52.5,13.4\n\ntime,flow\n" + rows,
		"a logger":      "when,flow\nTS,m3/s\n,Avg\n" + rows,
		"packed dates":  "# from the office\n# YYYYMMDD,flow\n" + swap(rows, "-", ""),
		"commented row": "when,flow\n" + rows + "# 2020-03-05,9\n",
	} {
		set, err := load(text, "", "")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := listing(set); got != "flow 2020-03-01=1.5; flow 2020-03-02=2.5; flow 2020-03-03=2; flow 2020-03-04=4" {
			t.Errorf("%s: read %s", name, got)
		}
	}
}

func TestAYearByMonthTableIsASeries(t *testing.T) {
	long, rows := "station,year,month,x,y,value\n", ""
	for k := range 4 {
		rows += fmt.Sprintf("%c,%d,%d,0", 'A'+k%2, 2000+k/2, k%2)
		for month := 1; month <= 12; month++ {
			long += fmt.Sprintf("%c,%d,%d,%d,0,%d\n", 'A'+k%2, 2000+k/2, month, k%2, month*month%7+k)
			rows += fmt.Sprintf(",%d", month*month%7+k)
		}
		rows += ",99\n"
	}
	want := listing(mustLoad(t, long, "", ""))
	for _, months := range []string{"Jan,Feb,Mar,Apr,May,June,July,Aug,Sept,Oct,Nov,Dec", "1,2,3,4,5,6,7,8,9,10,11,12"} {
		if got := listing(mustLoad(t, "station,Year,x,y,"+months+",Annual\n"+rows, "", "")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expectRefusals(t, []refusal{
		{input{obs: "year,Apr,May,Jun,Jul,Aug,Sep\n2000,1,2,3,4,5,6\n2001,2,3,4,5,6,7\n"}, "a column for each month; reshape"},
		{input{obs: "station,2020-01-01,2020-01-02,2020-01-03\nA,1,2,3\nB,2,3,4\n"}, "a column for each date; reshape"},
	})
}

func TestDatesWithOffsetsAndOrdinalDates(t *testing.T) {
	for want, times := range map[string][]string{
		"1 day from 2020-03-07 [0 1 2]":           {"2020-03-07-05:00", "2020-03-08-05:00", "2020-03-09-04:00"},
		"1 day from 2020-03-28 [0 1 2]":           {"2020-03-28+01:00", "2020-03-29+01:00", "2020-03-30+02:00"},
		"1 hour from 2020-01-01T04:00:00 [0 1 2]": {"2020-01-01-04:00", "2020-01-01-05:00", "2020-01-01-06:00"},
		"1 day from 2020-12-30 [0 1 2]":           {"2020365", "2020366", "2021001"},
		"1 day from 2019-12-31 [0 1 3]":           {"2019-365", "2020-001", "2020-003"},
	} {
		set := mustLoad(t, series(times...), "", "")
		if got := fmt.Sprint(set.StepLength(), " from ", set.Time(0), " ", set.All.Step); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expectRefusals(t, []refusal{{input{obs: series("2019365", "2019366")}, "2019 has no day 366"}})
}

func TestVersion1ReadsWhatIsNowRefusedOrDropped(t *testing.T) {
	for _, c := range []struct {
		obs, toml string
		values    int
		lastStep  int32
	}{
		{drawn(1, -200, quantities["temperature"]), "", 400, 399},
		{plots + "Total,10,40\n", "inputs = 'dose'", 5, 0},
		{seriesAt(30, 24*time.Hour, time.DateOnly, time.UTC) + "2019-01-01,3\n", "", 31, 394},
		{elements("element"), "duplicates = 'mean'", 5, 4},
		{series("2020365", "2020366", "2021001"), "", 3, 636},
		{"t,v,note\n1,2,\xc5\n2,3,\n", "encoding = 'utf-8'", 2, 1},
	} {
		source := sourceOf("file = 'obs.csv'\n" + c.toml)
		source.AsVersion1 = true
		read, err := table.ReadFS(fstest.MapFS{"obs.csv": {Data: []byte(c.obs)}}, source)
		if err != nil {
			t.Error(err)
		} else if len(read.Values) != c.values || slices.Max(read.Steps) != c.lastStep {
			t.Errorf("%d values to step %d, from:\n%.100s", len(read.Values), slices.Max(read.Steps), c.obs)
		}
	}
}
