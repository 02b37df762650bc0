package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// csvOf writes a header and n rows.
func csvOf(header string, n int, row func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString("\n" + row(i))
	}
	return header + text.String() + "\n"
}

func TestRowsWithoutTiesKeepTheirRandomSplit(t *testing.T) {
	set := mustLoad(t, csvOf("x,y", 41, func(i int) string { return fmt.Sprint(i, ",", i%7) }), "", "inputs = 'x'\nsplit_seed = 5")
	var want []int32
	for site, rank := range rng.New(5, rng.Split, 0).Perm(41) {
		if rank < 10 {
			want = append(want, int32(site))
		}
	}
	if !slices.Equal(set.Test.Site, want) {
		t.Errorf("the test rows are %v, want %v", set.Test.Site, want)
	}
}

func TestRepeatedRowsAndGroupsStayOnOneSide(t *testing.T) {
	obs := csvOf("x,y,who", 120, func(i int) string { return fmt.Sprintf("%d,%d,p%d", i%60, i%60%7, i%20) })
	for _, keys := range []string{"", "group = 'who'"} {
		for k := 1; k <= 5; k++ {
			set := mustLoad(t, obs, "", fmt.Sprintf("inputs = 'x'\nsplits = 5\nonly_split = %d\n%s", k, keys))
			all, across := set.Repeats()
			shared := countShared(set.Train, set.Test, func(site int32) int { return int(set.All.Sites[0][site]) % 20 })
			if all != 60 || across != 0 || set.Test.Len() != 30 || (shared == 0) != (keys != "") {
				t.Errorf("%q, split %d: %d repeats, %d across the split, %d test rows, %d of a training group", keys, k, all, across, set.Test.Len(), shared)
			}
		}
	}
}

func TestTheFirstOfTiedRowsAreAFairSample(t *testing.T) {
	const n, nearest = 2000, 100
	for name, value := range map[string]func(i int) float64{
		"distinct": func(i int) float64 { return float64(i) / n }, "binary": func(i int) float64 { return float64(i % 2) },
	} {
		set := mustLoad(t, csvOf("x,y", n, func(i int) string { return fmt.Sprint("1,", value(i)) }), "", "inputs = 'x'\ntest_share = 0")
		if mean := vec.Sum(set.Table.Values[:nearest]) / nearest; !approx.Abs(mean, 0.5, 0.15) {
			t.Errorf("%s values: the first %d have mean %v, and all 0.5", name, nearest, mean)
		}
	}
}

func TestBlocksAreContiguousAndEven(t *testing.T) {
	set := mustLoad(t, csvOf("a,b,y", 144, func(i int) string { return fmt.Sprint(i/12, ",", 1000*(i%12), ",", i%5) }), "", "inputs = ['a', 'b']\ntest_share = 0")
	of, count := set.Blocks(set.All, 4)
	quadrantOf := map[int]int{}
	for i, block := range of {
		quadrant := i/72*2 + i%12/6
		if other, seen := quadrantOf[block]; seen && other != quadrant {
			t.Fatalf("block %d lies in two quadrants of the grid", block)
		}
		quadrantOf[block] = quadrant
	}
	if count != 4 || len(quadrantOf) != 4 {
		t.Errorf("there are %d blocks, of which %d have rows", count, len(quadrantOf))
	}
}

func TestDatesAndDegreesAsInputs(t *testing.T) {
	const obs = "day,lat,lon,y\n01/02/2020,60N,0,1\n13/02/2020,60,1W,2\n14/02/2020,61,0,4\n01/03/2020,60.5,0,3\n"
	set := mustLoad(t, obs, "", "inputs = ['day', 'lat', 'lon']\nlat = 'lat'\nlon = 'lon'\ntest_from = 2020-03-01")
	days, east, north := set.All.Sites[0], set.All.Sites[1], set.All.Sites[2]
	if !slices.Equal(days, []float64{18293, 18305, 18306, 18322}) || set.Test.Len() != 1 {
		t.Errorf("the days are %v, with %d test rows", days, set.Test.Len())
	}
	// On WGS84 at 60 degrees north, a degree of longitude is 55.80 km and one of latitude 111.42 km.
	apart := func(i int) float64 { return math.Hypot(east[i]-east[0], north[i]-north[0]) }
	if !approx.Abs(apart(1), 55.80, 0.05) || !approx.Abs(apart(2), 111.42, 0.05) || !(east[1] < east[0]-55) {
		t.Errorf("east %v and north %v", east, north)
	}
}
