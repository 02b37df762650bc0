package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/tomlfile"
)

type files map[string]string

// folder writes files to a folder whose name looks like a pattern.
func folder(t *testing.T, texts files) string {
	dir := filepath.Join(t.TempDir(), "data [1]")
	for name, text := range texts {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func sourceOf(toml string) table.Source {
	source := table.DefaultSource()
	check(settings.Bind(must(tomlfile.Parse([]byte(toml))), &source))
	return source
}

const (
	atAre  = "date,wind\n2010-02-26,1.5\n2010-02-27,3.5\n2010-03-02,1234.5\n"
	atBray = "Bray, Co. Wicklow\nWind;Date\n2,25;2010-02-26\n-4,75;2010-02-28\n6;2010-03-02\n"
)

func TestSeveralFilesAreOneDataSet(t *testing.T) {
	want := mustLoad(t, cleanLong, "", "")
	lines := strings.SplitAfter(cleanLong, "\n")
	february, march := strings.Join(lines[:5], ""), lines[0]+strings.Join(lines[5:], "")
	for name, c := range map[string]struct {
		files
		toml string
	}{
		"by period":    {files{"a.csv": february, "b.csv.gz": gzipped(march)}, "file = ['b.csv.gz', 'a.csv']"},
		"by station":   {files{"Åre.csv": atAre, "Bray.csv": atBray, "sites.csv": cleanSites, "~$Bray.csv": "x"}, "file = '*.csv'\nstations = 'sites.csv'"},
		"by folder":    {files{"Åre/obs.csv": atAre, "Bray/obs.csv": atBray, "sites.csv": cleanSites}, "file = '*/obs.csv'\nstations = 'sites.csv'"},
		"no pattern":   {files{"obs[1].csv": cleanLong, "obs1.csv": "x"}, "file = 'obs[1].csv'"},
		"wide, joined": {files{"a.csv": swap(atAre, "wind", "Åre"), "b.csv": swap(atBray, "Wind", "Bray"), "s.txt": cleanSites}, "file = '?.csv'\nstations = 's.txt'"},
		"one workbook": {files{"all.xlsx": workbook(cleanWide, shortDate, withSites)}, "file = 'all.xlsx'\nsheet = 'Sheet1'\nstations = 'all.xlsx'"},
		"own positions": {files{
			"Åre.csv":     "lat,lon," + rewrite(atAre, `^2`, "53.5,-7.25,2"),
			"Bray.csv.gz": gzipped("date,wind,lat,lon\n2010-02-26,2.25,52.25,-6.5\n2010-02-28,-4.75,52.25,-6.5\n2010-03-02,6,52.25,-6.5\n"),
		}, "file = '*'"},
	} {
		set, err := data.Load(sourceOf(c.toml), folder(t, c.files), data.DefaultPreparation())
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if listing(set) != listing(want) || set.Digest != want.Digest {
			t.Errorf("%s: read %s", name, listing(set))
		}
	}
}

func TestWhatIsSaidOfSeveralFiles(t *testing.T) {
	for _, c := range []struct {
		files
		toml, want string
	}{
		{files{"a.csv": atAre, "b.csv": swap(atAre, "2010", "2011")}, "file = '*.csv'", `^6 values.*read as one series`},
		{files{"a.csv": atAre, "b.csv": atBray}, "file = '*.csv'\nduplicates = 'mean'", `a.csv line 2 and b.csv line 3 .*stations =`},
		{files{"a.csv": atAre, "b.csv": swap(atBray, "-4,75", "calm")}, "file = '*.csv'", `^b.csv line 4: "calm"`},
		{files{"a.csv": atAre, "b.csv": swap(atAre, "wind", "rain")}, "file = '*.csv'\nvalue = 'wind'", `b.csv has no column "wind"`},
		{files{"a.csv": atAre, "b.csv": swap(atAre, "date", "when")}, "file = '*.csv'", `b.csv has no column "date"`},
		{files{"a.csv": atAre}, "file = ['a.csv', '*.csv']", "a.csv twice"},
		{files{"a.csv": atAre}, "file = '*.txt'", "no file matches"},
	} {
		read, err := table.Read(sourceOf(c.toml), folder(t, c.files))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(len(read.Values), " values ", read.Warnings)
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSettingsResolveAsTheyWereWritten(t *testing.T) {
	for _, toml := range []string{"file = 'x.csv'", "file = ['a.csv', 'b*.csv']", "rows = { element = 'TMAX', flag = ['', 'A'] }"} {
		toml += "\nduplicates = 'error'"
		if got, want := settings.Table(sourceOf(toml)), must(tomlfile.Parse([]byte(toml))); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
