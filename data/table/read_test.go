package table_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/tomlfile"
)

const (
	cleanLong = `station,date,lat,lon,wind
Åre,2010-02-26,53.5,-7.25,1.5
Bray,2010-02-26,52.25,-6.5,2.25
Åre,2010-02-27,53.5,-7.25,3.5
Bray,2010-02-28,52.25,-6.5,-4.75
Åre,2010-03-02,53.5,-7.25,1234.5
Bray,2010-03-02,52.25,-6.5,6
`
	cleanWide  = "date,Bray,Åre\n2010-02-26,2.25,1.5\n2010-02-27,,3.5\n2010-02-28,-4.75,NA\n2010-03-02,6,1234.5\n"
	cleanSites = "name,lat,lon\nÅre,53.5,-7.25\nBray,52.25,-6.5\nCobh,51.85,-8.3\n"
)

// load reads and prepares obs.csv under a [data] table, with sites.csv beside it.
func load(obs, sites, toml string) (*data.Set, error) {
	source, p := data.DefaultSource(), data.DefaultPreparation()
	source.File = "obs.csv"
	if sites != "" {
		source.Stations = "sites.csv"
	}
	keys, err := tomlfile.Parse([]byte(toml))
	if err == nil {
		err = settings.Bind(keys, &source, &p)
	}
	if err != nil {
		return nil, err
	}
	read, err := table.ReadFS(fstest.MapFS{"obs.csv": {Data: []byte(obs)}, "sites.csv": {Data: []byte(sites)}}, source)
	if err != nil {
		return nil, err
	}
	return data.Prepare(read, p)
}

func mustLoad(t testing.TB, obs, sites, toml string) *data.Set {
	t.Helper()
	set, err := load(obs, sites, toml)
	if err != nil {
		t.Fatalf("%v, for:\n%s", err, obs)
	}
	return set
}

// listing writes each observation with its labels.
func listing(set *data.Set) string {
	var rows []string
	for i := range set.All.Len() {
		rows = append(rows, fmt.Sprintf("%s=%v", strings.Join(set.Label(i), " "), set.Original(i)))
	}
	return strings.Join(rows, "; ")
}

func swap(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func rewrite(text, pattern, with string) string {
	return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(text, with)
}

func reversed(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	slices.Reverse(lines[1:])
	return strings.Join(lines, "\n")
}

func littleEndian(text string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

type input struct{ obs, sites, toml string }

const dates = `(\d\d)(\d\d)-(\d\d)-(\d\d)`

var resavings = map[string]input{
	"semicolons":        {obs: swap(cleanLong, ",", ";", ".", ",")},
	"tabs":              {obs: swap(cleanLong, ",", "\t")},
	"spaces":            {obs: swap(cleanLong, ",", "   ")},
	"spaces and commas": {obs: swap(cleanLong, ",", " ", ".", ",")},
	"bars":              {obs: swap(cleanLong, ",", "|")},
	"quotes":            {obs: rewrite(cleanLong, `[^,\n]+`, `"$0"`)},
	"quoted commas":     {obs: swap(rewrite(cleanLong, `[^,\n]+`, `"$0"`), ".", ",")},
	"CRLF":              {obs: swap(cleanLong, "\n", "\r\n")},
	"CR":                {obs: swap(cleanLong, "\n", "\r")},
	"byte-order mark":   {obs: "\ufeff" + cleanLong},
	"UTF-16":            {obs: littleEndian("\ufeff" + cleanLong), toml: `encoding = "windows-1252"`},
	"Windows-1252":      {obs: swap(cleanLong, "Å", "\xc5"), toml: `encoding = "windows-1252"`},
	"blank rows":        {obs: swap(cleanLong, "\n", "\n\n,,,,\n")},
	"title":             {obs: "Wind, by station, 2010\nDate,2011-01-01,,,\n\n" + cleanLong},
	"comments":          {obs: "# by station and date\n" + swap(cleanLong, "3.5\nBray", "3.5\n# checked\nBray")},
	"marked header":     {obs: "# " + swap(cleanLong, ",", " ")},
	"units":             {obs: swap(cleanLong, "wind\n", "wind\n,UTC,degrees,degrees,m/s\n")},
	"footer":            {obs: cleanLong + "\nSource: the weather office, 2011\n"},
	"header twice":      {obs: swap(cleanLong, "3.5\nBray", "3.5\nstation,date,lat,lon,wind\nBray")},
	"padded names":      {obs: swap(cleanLong, "station,date,lat,lon", " STATION , Date (UTC),Latitude [deg] ,LON", ",", " , ")},
	"index column":      {obs: "," + rewrite(cleanLong, `^[ÅB]`, "7,$0")},
	"row names":         {obs: rewrite(swap(cleanLong, ",", " "), `^[ÅB]`, `"1" $0`)},
	"extra columns":     {obs: swap(cleanLong, "wind\n", "wind,note,rain\n", "\n", ",\"a, b\nc\",3\n"), toml: `value = "WIND"`},
	"trailing commas":   {obs: rewrite(cleanLong, `\d$`, "$0,")},
	"any order":         {obs: reversed(cleanLong)},
	"grouped thousands": {obs: swap(cleanLong, "1234.5", `"1,234.5"`)},
	"other spellings":   {obs: swap(cleanLong, "1234.5", "1.2345E+03", "-4.75", "−4.75", ",6\n", ",+6.\n")},
	"no header":         {obs: rewrite(cleanLong, `^station.*\n`, ""), toml: `columns = ["station", "date", "lat", "lon", "wind"]`},
	"other names":       {obs: swap(cleanLong, "station,date,lat,lon", "a,b,c,d"), toml: "station = 'a'\ntime = 'b'\nlat = 'c'\nlon = 'd'"},
	"spellings":         {obs: swap(cleanLong, "Åre,2010-02-27", "A\u030are,2010-02-27", "Bray,2010-02-28", "BRAY.,2010-02-28")},
	"equal repeat":      {obs: cleanLong + "Åre,2010-02-26,53.5,-7.25,1.50\n"},
	"gaps":              {obs: cleanLong + "Åre,2010-02-28,53.5,-7.25,NaN\nCobh,2010-02-01,51,-8,\nBray,2010-04-01,,,NA\n"},
	"named gaps":        {obs: cleanLong + "Åre,2010-02-28,53.5,-7.25,-999.0\nÅre,2010-03-01,53.5,-7.25,M\n", toml: `missing = [-999, "M"]`},

	"month names":    {obs: swap(rewrite(cleanLong, dates, "$4-$3-$1$2"), "-02-", "-Feb-", "-03-", "-MAR-")},
	"short names":    {obs: swap(rewrite(cleanLong, dates, "$4-$3-$2"), "-02-", "-Feb-", "-03-", "-Mar-")},
	"long names":     {obs: swap(rewrite(cleanLong, dates, `"Friday, m$3 $4, $1$2"`), "m02", "February", "m03", "March")},
	"day first":      {obs: rewrite(cleanLong, dates, "$4.$3.$1$2")},
	"month first":    {obs: rewrite(cleanLong, dates, "$3/$4/$1$2 12:00:00 AM")},
	"short years":    {obs: rewrite(cleanLong, dates, "$4/$3/$2"), toml: `date_format = "%d/%m/%y"`},
	"packed dates":   {obs: rewrite(cleanLong, dates, "$1$2$3$4")},
	"local midnight": {obs: swap(rewrite(cleanLong, dates, "${0}T00:00:00+01:00"), "03-02T00:00:00+01", "03-02T00:00:00+02")},
	"date parts":     {obs: swap(rewrite(cleanLong, dates, "$1$2,$3,$4"), "date", "Year,Month,Day")},
	"day of year":    {obs: swap(cleanLong, "date", "year,doy", "-02-26", ",57", "-02-27", ",58", "-02-28", ",59", "-03-02", ",61")},

	"minutes":    {obs: swap(cleanLong, "53.5", "53°30'N", "-7.25", "7d15'W", "52.25", `"N 52 15' 0"""`, "-6.5", "6.5W")},
	"0 to 360":   {obs: swap(cleanLong, "-7.25", "352.75", "-6.5", "353.5")},
	"long apart": {obs: rewrite(cleanLong, `,(lat|5\d\.\d+),[^,]+`, ""), sites: cleanSites},

	"wide":            {obs: cleanWide, sites: cleanSites},
	"wide, no corner": {obs: swap(cleanWide, "date", ""), sites: cleanSites},
	"wide, more":      {obs: swap(cleanWide, "Åre\n", "Åre,Cobh,mean\n", "\n", ",,2\n") + "2010-03-09,,,,\n", sites: cleanSites},
	"wide, codes":     {obs: cleanWide, sites: "Station;Code;Lat;Lon\nUpper;Åre;53,5;-7,25\nLower;Bray;52,25;-6,5\n"},
	"wide, capitals":  {obs: strings.ToUpper(cleanWide), sites: cleanSites},
	"wide, any order": {obs: reversed(cleanWide), sites: reversed(cleanSites)},
	"wide, titled":    {obs: "Wind speeds,,\n" + cleanWide + "Source: the office,,\n", sites: "Our stations\n" + cleanSites},
}

func TestResavingsReadAsTheCleanFile(t *testing.T) {
	clean := mustLoad(t, cleanLong, "", "")
	const want = "Bray 2010-02-26=2.25; Åre 2010-02-26=1.5; Åre 2010-02-27=3.5; Bray 2010-02-28=-4.75; Bray 2010-03-02=6; Åre 2010-03-02=1234.5"
	if got := listing(clean); got != want || !slices.Equal(clean.All.Step, []int32{0, 0, 1, 2, 4, 4}) {
		t.Fatalf("the clean file reads as %s, at steps %v", got, clean.All.Step)
	}
	for name, in := range resavings {
		t.Run(name, func(t *testing.T) {
			if set := mustLoad(t, in.obs, in.sites, in.toml); listing(set) != want || set.Digest != clean.Digest {
				t.Errorf("read %s at %v from:\n%s", listing(set), set.All.Sites, in.obs)
			}
		})
	}
}

// series writes one station's file, with the value 1, 2, 3, ... at each of the times.
func series(times ...string) string {
	text := "time;v\n"
	for k, time := range times {
		text += fmt.Sprintf("%s;%d\n", time, k+1)
	}
	return text
}

func hours(extra string) string {
	var times []string
	for hour := range 24 {
		times = append(times, fmt.Sprintf("2010-01-01 %d:00", hour))
	}
	return series(append(times, extra)...)
}

func TestLagsComeFromTheTimes(t *testing.T) {
	for _, c := range []struct{ obs, toml, want string }{
		{series("2010-01-01T23:00", "2010-01-02 00:00", "2010-01-02 3:00 AM"), "", "1 hour from 2010-01-01T23:00:00 [0 1 4]"},
		{series("2010-03-28T01:00+01:00", "2010-03-28T03:00+02:00", "2010-03-28T02:00Z"), "", "1 hour from 2010-03-28T00:00:00Z [0 1 2]"},
		{series("2010-01-01 18:00", "2010-01-01 24:00", "2010-01-02 12:00"), "", "6 hours from 2010-01-01T18:00:00 [0 1 3]"},
		{"date,hour,v\n2010-01-01,23,1\n2010-01-02,0,2\n2010-01-02,2,3\n", "", "1 hour from 2010-01-01T23:00:00 [0 1 3]"},
		{"date,time,v\n2010-01-01,09:50,1\n2010-01-01,10:00,2\n", "", "10 minutes from 2010-01-01T09:50:00 [0 1]"},
		{"date,time,v\n20100101,15,1\n20100101,30,2\n20100101,100,3\n", "", "15 minutes from 2010-01-01T00:15:00 [0 1 3]"},
		{series("2010-01-04", "2010-01-11", "2010-02-01"), "", "1 week from 2010-01-04 [0 1 4]"},
		{series("2010-01-04", "2010-01-07", "2010-01-11"), "", "1 day from 2010-01-04 [0 3 7]"},
		{series("2010-01-31", "2010-02-28", "2010-04-30"), "", "1 month from 2010-01 [0 1 3]"},
		{series("2010-12", "Jan 2011", "03/2011"), "", "1 month from 2010-12 [0 1 3]"},
		{"year,month,v\n2010,12,1\n2011,1,2\n", "", "1 month from 2010-12 [0 1]"},
		{series("2011-01-01", "2012-01-01", "2014-01-01"), "", "1 year from 2011-01 [0 1 3]"},
		{series("10", "20", "50"), "", "10 from 10 [0 1 4]"},
		{series("0,1", "0,2", "0,5"), "", "0.1 from 0.1 [0 1 4]"},
		{series("2010.000", "2010.083", "2010.167", "2010.500"), "", "0.0833333333 from 2010 [0 1 2 6]"},
		{series("01/09/2019", "01/10/2019", "01/13/2019"), "", "1 day from 2019-01-09 [0 1 4]"},
		{series("01/09/2019", "02/09/2019"), `date_format = "DD/MM/YYYY"`, "1 day from 2019-09-01 [0 1]"},
		{series("01/09/2019", "02/09/2019"), `date_format = "mdy"`, "1 month from 2019-01 [0 1]"},
		{"yr mo dy v\n68 12 31 1\n69 1 1 2\n", "", "1 day from 1968-12-31 [0 1]"},
		{"yr mo dy v\n99 12 31 1\n0 1 1 2\n", "", "1 day from 1999-12-31 [0 1]"},
		{"yr mo dy v\n21 1 1 1\n21 1 2 2\n", "century = 1900", "1 day from 1921-01-01 [0 1]"},
		{series("2010-01-01 00:59:58", "2010-01-01 02:00", "2010-01-01 04:00"), `step = "1 hour"`, "1 hour from 2010-01-01T01:00:00 [0 1 3]"},
		{hours("2010-01-03 23:00"), "step = '1 day'\nduplicates = 'mean'", "1 day from 2010-01-01 [0 2]"},
		{series("2012-02-28", "2012-02-29", "2012-03-01", "2013-03-01"), `calendar = "noleap"`, "1 day from 2012-02-28 [0 1 366]"},
	} {
		set := mustLoad(t, c.obs, "", "test_share = 0\n"+c.toml)
		if got := fmt.Sprint(set.StepLength(), " from ", set.Time(0), " ", set.All.Step); got != c.want {
			t.Errorf("got %s, want %s, for:\n%s", got, c.want, c.obs)
		}
	}
}

func TestWhatIsReadAndSaid(t *testing.T) {
	twice := cleanLong + "Åre,2010-02-26,53.5,-7.25,2.5\n"
	for _, c := range []struct {
		input
		want string
	}{
		{input{obs: twice, toml: `duplicates = "mean"`}, "Åre 2010-02-26=2;"},
		{input{obs: twice, toml: `duplicates = "first"`}, "Åre 2010-02-26=1.5;"},
		{input{obs: twice, toml: `duplicates = "last"`}, "Åre 2010-02-26=2.5;"},
		{input{obs: twice, toml: `duplicates = "last"`}, "1 repeat of a station and time"},
		{input{obs: swap(cleanLong, "Åre", "007", "Bray", "3e5")}, "007 2010-02-26=1.5; 3e5 2010-02-26=2.25"},
		{input{obs: swap(cleanWide, "Åre", "007", "Bray", "7"), sites: swap(cleanSites, "Åre", "007", "Bray", "7")}, "007 2010-02-26=1.5; 7 2010-02-26=2.25"},
		{input{obs: swap(cleanLong, "Åre", "bray")}, "Bray 2010-02-26=2.25; bray 2010-02-26=1.5"},
		{input{obs: swap(cleanLong, "Åre", "=<script>a|b/_%")}, "=<script>a|b/_% 2010-02-26=1.5"},
		{input{obs: rewrite(cleanLong, `^[^,]+,`, "")}, "(52.25 -6.5) 2010-02-26=2.25"},
		{input{obs: swap(cleanLong, "1234.5", `"1,234"`)}, "=1234 "},
		{input{obs: "t;v\n1;1,234\n2;2,125\n3;1,111\n"}, "=1.234;"},
		{input{obs: "t,v\n1,\"1,234\"\n2,987\n3,5\n", toml: `decimal = "point"`}, "=1234;"},
		{input{obs: "t,v\n1,-99\n2,-120\n3,40\n"}, "=-99;"},
		{input{obs: "t,v\n1,-99\n2,1\n3,2\n", toml: "measured = -99"}, "=-99;"},
		{input{obs: "yr mo dy v\n61 1 1 1\n61 1 2 3\n78 1 1 2\n"}, "Two-digit years are read as 1961 to 1978"},
		{input{obs: cleanLong + "Cobh,2010-02-26,51,-8,\n"}, "1 station with no values: Cobh"},
		{input{obs: swap(cleanWide, "Åre", "Aare"), sites: cleanSites}, `name no station in sites.csv are left out: "Aare"`},
		{input{obs: swap(cleanLong, "53.5,-7.25", "52.25,-6.5")}, `stations "Bray" and "Åre" stand at one position`},
		{input{obs: "a,b,c\n2,5,1\n1,NA,2\n1,6,3\n0,7,4\n", toml: "inputs = ['a', 'b']"}, "4=4; 3=3; 1=1 [1 row with a gap]"},
	} {
		set := mustLoad(t, c.obs, c.sites, c.toml)
		if got := fmt.Sprint(listing(set), " ", set.Table.Dropped, set.Warnings, set.SharedPosition()); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

// refusal is an input, with a pattern for its error.
type refusal struct {
	input
	want string
}

var refusals = []refusal{
	{input{}, "obs.csv holds no table"},
	{input{obs: "station,date,v\n"}, "obs.csv holds no table"},
	{input{obs: "date,v\n2010-01-01,NA\n", toml: "value = 'v'"}, "obs.csv holds no values"},
	{input{obs: swap(cleanLong, "Åre,2010-02-27", "\xc5re,2010-02-27")}, "obs.csv line 4 is not UTF-8.*encoding ="},
	{input{obs: cleanLong, toml: "encoding = 'morse'"}, "data.encoding"},
	{input{obs: "61 1 1 15.04\n61 1 2 14.71\n"}, "has no header.*columns =.*its 4 columns"},
	{input{obs: "61 1 1 15.04\n61 1 2 14.71\n", toml: "columns = ['a', 'b']"}, "data.columns has 2 names.* 4 cells"},
	{input{obs: swap(cleanLong, "-7.25,3.5", "-7.25,3,5")}, "line 4: the row has 6 cells, and the header has 5"},
	{input{obs: cleanLong + "Åre,2010-03-03,53"}, "line 8: the row has 3 cells"},
	{input{obs: swap(cleanLong, ",3.5", ",<0.5")}, `line 4: "<0.5" in column "wind".*missing =`},
	{input{obs: swap(cleanLong, ",3.5", ",inf")}, "line 4.*not a finite number"},
	{input{obs: swap(cleanLong, ",3.5", ",1e200")}, "line 4.*past the limit"},
	{input{obs: swap(cleanLong, "wind\n", "wind,rain\n", "\n", ",3\n")}, `could be any of "wind", "rain".*value =`},
	{input{obs: swap(cleanLong, "wind\n", "wind,wind\n", "\n", ",3\n"), toml: "value = 'wind'"}, `two columns named "wind"`},
	{input{obs: cleanLong, toml: "value = 'wnd'"}, `data.value.*did you mean "wind"`},
	{input{obs: "t,v\n1,\"1,234\"\n2,987\n"}, `line 2: the mark in "1,234".*decimal =`},
	{input{obs: "t;v\n1;1.234\n2;987\n"}, `line 2: the mark in "1.234".*decimal =`},
	{input{obs: series("01/09/2019", "02/09/2019")}, `line 2: "01/09/2019".*date_format = "dmy" or "mdy"`},
	{input{obs: series("13/01/2019", "01/14/2019")}, `line 3: "01/14/2019" is no date`},
	{input{obs: series("2019-02-28", "2019-02-29")}, `line 3: "2019-02-29" is no date`},
	{input{obs: series("2019-02-28", "soon")}, `line 3: "soon" is not a time`},
	{input{obs: hours("2010-01-01 12:30")}, `line 26: the time "2010-01-01 12:30" is off the step.*step = "1 hour"`},
	{input{obs: series("0.13", "0.5", "0.71", "1.9")}, "off the step.*inputs ="},
	{input{obs: series("1", "2", "3", "90000000")}, "line 5.*limit of 20000000 steps"},
	{input{obs: cleanLong, toml: "step = '2 furlongs'"}, "data.step must be"},
	{input{obs: swap(cleanLong, ",3.5", ",-999")}, `line 4: -999 .*missing = \[-999\]`},
	{input{obs: swap(cleanLong, ",3.5", ",-9999.0")}, `line 4: -9999 .*missing =`},
	{input{obs: "t,v\n1,400\n2,-99\n3,0\n"}, `line 3: -99 .*missing =`},
	{input{obs: "a,v\n1,4\n-999,3\n3,0\n", toml: "inputs = 'a'"}, `line 3: -999 .*missing =`},
	{input{obs: cleanLong + "Åre,2010-02-26,53.5,-7.25,2.5\n"}, `lines 2 and 8 give station "Åre" two values for 2010-02-26.*duplicates =`},
	{input{obs: cleanLong + "Åre,2010-03-03,53.6,-7.25,2.5\n"}, `lines 2 and 8 give station "Åre" different positions`},
	{input{obs: cleanWide, sites: cleanSites + "Bray,50,-6\n"}, `sites.csv lines 3 and 5 give station "Bray" different positions`},
	{input{obs: swap(cleanLong, "53.5,-7.25", "-122.3,47.6")}, "line 2: -122.3 is no latitude.*swapped"},
	{input{obs: swap(cleanLong, "53.5,-7.25", "7°15'W,53°30'N")}, "line 2.*swapped"},
	{input{obs: swap(cleanLong, "53.5", "53°75'N")}, "line 2.*is not a latitude"},
	{input{obs: swap(cleanLong, "-7.25", "7.25-")}, "line 2.*is not a longitude"},
	{input{obs: cleanWide}, "a column for each station.*stations ="},
	{input{obs: rewrite(cleanLong, `,(lat|5\d\.\d+),[^,]+`, "")}, "no positions for its 2 stations.*stations ="},
	{input{obs: cleanLong, sites: swap(cleanSites, "Bray", "Brae")}, `no position is given for "Bray"`},
	{input{obs: "a,b\n1,2\n3,4\n"}, "no column that is plainly the time.*inputs ="},
	{input{obs: "t,v\n1,2\n2,2\n3,2\n4,2\n5,2\n6,2\n7,2\n"}, `line 2, station "v": the station is constant`},
	{input{obs: cleanLong, toml: "transform = 'sqrt'"}, `line 5, station "Bray".*sqrt.*-4.75`},
	{input{obs: swap(cleanLong, "-4.75", "0"), toml: "transform = 'log'"}, `line 5, station "Bray".*log`},
	{input{obs: cleanLong, toml: "exclude = ['Bary']"}, `data.exclude.*did you mean "Bray"`},
	{input{obs: cleanLong, toml: "season = 'harmonic'"}, "shorter than one cycle"},
	{input{obs: series("1", "2", "3"), toml: "season = 'harmonic'"}, "season_period"},
	{input{obs: cleanLong, toml: "test_from = 2011-01-01"}, "data.test_from leaves nothing"},
	{input{obs: cleanLong, toml: "test_from = 'soon'"}, "data.test_from must be a time"},
	{input{obs: "date" + strings.Repeat(",a", 100_000) + "\n2010-01-01" + strings.Repeat(",1", 100_000)}, "limit of 100000 columns"},
}

func TestRefusalsNameTheCause(t *testing.T) { expectRefusals(t, refusals) }

func expectRefusals(t *testing.T, cases []refusal) {
	t.Helper()
	for _, c := range cases {
		if _, err := load(c.obs, c.sites, c.toml); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s, for:\n%.200s", err, c.want, c.obs)
		}
	}
}

func TestBuiltInDataTakeNoOtherFile(t *testing.T) {
	for _, source := range []data.Source{{Builtin: "irish-wind", File: "obs.csv"}, {Builtin: "irish-wind", Stations: "sites.csv"}} {
		if _, err := data.Read(source, ""); err == nil || !strings.Contains(err.Error(), "data.builtin") {
			t.Errorf("file %q and stations %q: got %v", source.File, source.Stations, err)
		}
	}
}
