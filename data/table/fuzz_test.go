package table_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// FuzzRead checks that any file is either refused or gives finite values, once each, in order.
func FuzzRead(f *testing.F) {
	for _, in := range resavings {
		f.Add(in.obs, in.sites, in.toml)
	}
	for _, c := range refusals {
		if len(c.obs) < 1000 {
			f.Add(c.obs, c.sites, c.toml)
		}
	}
	f.Add(gzipped(cleanLong), "", "")
	f.Add(workbook(cleanLong, shortDate, nil), "", "")
	f.Add(elements("element"), "", "rows = { element = 'TMAX' }")
	f.Add(elements("kind"), "", "duplicates = 'mean'")
	f.Add(plots+"Total,10,40\n", "", "inputs = 'dose'")
	f.Add("year,1,2,3,4,5,6,7,8,9,10,11,12\n2000,1,2,3,4,5,6,7,8,9,8,7,6\n", "", "")
	f.Add(series("2020365", "2020366", "2021001"), "", "")
	f.Add(series("2020-03-08-05:00", "2020-03-09-04:00"), "", "")
	f.Fuzz(checkLoad)
}

// FuzzWorkbook does the same for a workbook whose sheet and styles are any text.
func FuzzWorkbook(f *testing.F) {
	const sheet, styles = "xl/worksheets/sheet1.xml", "xl/styles.xml"
	parts := unzipped(workbook("date,v\n2010-01-01,1\n2010-01-02,2.5\n2010-01-03,2", shortDate, nil))
	f.Add(parts[sheet], parts[styles])
	f.Fuzz(func(t *testing.T, sheetXML, stylesXML string) {
		parts[sheet], parts[styles] = sheetXML, stylesXML
		checkLoad(t, zipped(parts), "", "")
	})
}

func checkLoad(t *testing.T, obs, sites, toml string) {
	set, err := load(obs, sites, toml)
	if err != nil {
		return
	}
	all := set.All
	for _, x := range slices.Concat(append(slices.Clone(all.Sites), all.Value)...) {
		if !vec.Finite(x) {
			t.Fatalf("a value or position is %v", x)
		}
	}
	for i := 1; i < all.Len(); i++ {
		if slices.Compare([]int32{all.Step[i-1], all.Site[i-1]}, []int32{all.Step[i], all.Site[i]}) >= 0 {
			t.Fatalf("%v does not follow %v", set.Label(i), set.Label(i-1))
		}
	}
	if set.Train.Len() == 0 || set.Test.Len() == 0 {
		t.Fatal("one side of the split is empty")
	}
}

func TestNumbersMatchStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,12}(\.[0-9]{0,12})?(e-?[0-9]{1,2})?`).Draw(t, "text")
		want, _ := strconv.ParseFloat(text, 64)
		for _, cell := range []string{text, strings.Replace(text, ".", ",", 1)} {
			if got, ok := table.PlainNumber(cell); !ok || got != want {
				t.Fatalf("%s reads as %v, %v", cell, got, ok)
			}
		}
	})
}

func TestFilePastTheLimitIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 2_000_000_000+1); err != nil {
		t.Skip(err)
	}
	if _, err := data.Read(data.Source{File: path}, ""); err == nil || !strings.Contains(err.Error(), "limit of 2 GB") {
		t.Error(err)
	}
}

// BenchmarkRead reads and prepares long files of 1,000 stations.
func BenchmarkRead(b *testing.B) {
	const stations = 1000
	for _, days := range []int{500, 5000} {
		for _, order := range []string{"time", "station", "random"} {
			b.Run(fmt.Sprintf("rows=%d/order=%s", stations*days, order), func(b *testing.B) {
				text, random := []byte("station,date,lat,lon,value\n"), rng.New(1, rng.Samples, 0)
				for row, shuffled := range random.Perm(stations * days) {
					row = map[string]int{"time": row, "station": row%days*stations + row/days, "random": shuffled}[order]
					s, date := row%stations, time.Date(2000, 1, 1+row/stations, 0, 0, 0, 0, time.UTC)
					text = fmt.Appendf(text, "S%d,%s,%.3f,%.3f,%.2f\n", s, date.Format(time.DateOnly),
						50+float64(s%32)/10, float64(s/32)/10, math.Abs(10+3*random.Normal()))
				}
				path := filepath.Join(b.TempDir(), "obs.csv")
				if err := os.WriteFile(path, text, 0o600); err != nil {
					b.Fatal(err)
				}
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					read, err := data.Read(data.Source{File: path}, "")
					if err == nil {
						_, err = data.Prepare(read, data.DefaultPreparation())
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkReadBuiltin(b *testing.B) {
	for b.Loop() {
		if _, err := data.Read(data.Source{Builtin: "irish-wind"}, ""); err != nil {
			b.Fatal(err)
		}
	}
}
