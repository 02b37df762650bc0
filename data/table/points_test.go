package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/covlab/covlab/data"
)

func onDisk(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "at.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const plainRows = "a,b,v\n2,5,1\n1,NA,2\n1,6,3\n0,7,4\n"

func TestReadPoints(t *testing.T) {
	stations := mustLoad(t, cleanWide, cleanSites, "coordinates = 'degrees'")
	plain := mustLoad(t, plainRows, "", "inputs = ['a', 'b']")
	for _, c := range []struct {
		set        *data.Set
		text, want string
	}{
		{stations, "station,date\n-,-\nåre,2010-02-25\nCobh,2010-03-08\n", `\[\[-7.25 -8.3\] \[53.5 51.85\] \[-1 10\]\] \[1 -1\]`},
		{stations, "Lat;Lon;Time\n52,25;353,5;27/02/2010 12:00\n50;0;28/02/2010\n", `\[\[-6.5 0\] \[52.25 50\] \[1.5 2\]\] \[0 -1\]`},
		{stations, "station,lat,lon,date\nnew,52.25,-6.5,26-Feb-10\n", `\[0\]\] \[-1\]`},
		{stations, "station,date\nBary,2010-02-25\n", `line 2.*did you mean "Bray"`},
		{stations, "station,lat,lon,date\nBray,50,0,2010-02-25\n", "line 2.*another position"},
		{stations, "station,date\nBray,5\n", "line 2.*is not a time"},
		{stations, "station,note\nBray,a\n", `needs a column "time"`},
		{stations, "x,y,date\n1,2,2010-02-25\n", `needs a column "station", or columns "lat" and "lon"`},
		{plain, "B,note,A\n1.5,x,2\n", `\[\[2\] \[1.5\]\] \[\]`},
		{plain, "a,b\n1,\n", `line 2: input "b" has no value`},
		{mustLoad(t, plainRows, "", "inputs = 'a'\nvalue = 'v'"), "a\n0,5\n1,25\n", `\[\[0.5 1.25\]\]`},
	} {
		places, err := c.set.ReadPoints(onDisk(t, c.text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(places.Points.Axes, places.Points.Site)
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("got %s, want %s, for:\n%s", got, c.want, c.text)
		}
	}
}

func TestReadPredictions(t *testing.T) {
	stations := mustLoad(t, swap(cleanLong, "Bray", "=B"), "", "")
	western := mustLoad(t, swap(cleanLong, "Å", "\xc5"), "", "encoding = 'windows-1252'")
	for _, c := range []struct {
		set        *data.Set
		text, want string
	}{
		{stations, "station,time,fold,mean,sd\nÅre,2010-03-02,1,0.5,2\n'=B,2010-02-28,1,1,NA\n", `\[{5 0.5 2 2} {3 1 NaN 3}\]`},
		{mustLoad(t, plainRows, "", "inputs = ['a', 'b']"), "row;mean\n1;0,5\n", `\[{2 0.5 NaN 2}\]`},
		{stations, "station,time,mean\nÅre,2010-02-28,1\n", "line 2.*no observation"},
		{stations, "station,time,mean\nÅre,2010-02-27,1\nÅre,27 Feb 2010,2\n", "lines 2 and 3 predict the same"},
		{stations, "station,time,mean,sd\nÅre,2010-02-27,1,-1\n", "line 2: the sd is negative"},
		{stations, "station,time,sd\nÅre,2010-02-27,1\n", `no column "mean"`},
		{stations, "station,time,mean,sd,sd\nÅre,2010-02-27,1,2,3\n", `two columns named "sd"`},
		{western, "station,time,mean\nÅre,2010-02-27,1\n", `\[{\d 1 NaN 2}\] <nil>`},
		{western, "station,time,mean\n\xc5re,2010-02-27,1\n", `line 2 is not UTF-8.*as covlab export writes`},
	} {
		predictions, err := c.set.ReadPredictions(onDisk(t, c.text))
		if got := fmt.Sprint(predictions, err); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("got %s, want %s, for:\n%s", got, c.want, c.text)
		}
	}
}
