package data

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// network writes one value at each position, given as latitude and longitude.
func network(positions ...[2]float64) string {
	text := "station,t,lat,lon,v\n"
	for k, at := range positions {
		text += fmt.Sprintf("S%02d,1,%v,%v,%d\n", k, at[0], at[1], k)
	}
	return text
}

func haversine(a, b [2]float64) float64 {
	hav := func(degrees float64) float64 { return math.Pow(math.Sin(degrees*math.Pi/360), 2) }
	return 2 * 6371 * math.Asin(math.Sqrt(hav(a[0]-b[0])+math.Cos(a[0]*math.Pi/180)*math.Cos(b[0]*math.Pi/180)*hav(a[1]-b[1])))
}

func asVersion1(t *testing.T, set *Set) *Set {
	t.Helper()
	read := *set.Table
	read.Source.AsVersion1 = true
	old, err := Prepare(&read, set.Preparation)
	if err != nil {
		t.Fatal(err)
	}
	return old
}

func TestPolarNetworkIsCentredOnThePole(t *testing.T) {
	var ring [][2]float64
	for lon := -180.0; lon < 180; lon += 30 {
		ring = append(ring, [2]float64{70, lon})
	}
	set := mustLoad(t, network(ring...), "", "test_share = 0")
	east, north := set.All.Sites[0], set.All.Sites[1]
	for i := range ring {
		for j := range i {
			if ratio := math.Hypot(east[i]-east[j], north[i]-north[j]) / haversine(ring[i], ring[j]); !(math.Abs(ratio-1) < 0.025) {
				t.Errorf("the distance from %v to %v is %v of the true one", ring[i], ring[j], ratio)
			}
		}
	}
	if old := asVersion1(t, set); old.projection.y != 70 || set.projection.y != 90 {
		t.Errorf("the centre was %v, and is %v", old.projection, set.projection)
	}
}

func TestOrdinaryNetworksKeepTheirCentre(t *testing.T) {
	unitedStates := network([2]float64{47.6, -122.3}, [2]float64{34, -118.2}, [2]float64{25.8, -80.2}, [2]float64{42.4, -71}, [2]float64{39.7, -105})
	for _, kind := range []string{"km", "equirectangular", "degrees"} {
		set := mustLoad(t, unitedStates, "", "test_share = 0\ncoordinates = '"+kind+"'")
		if asVersion1(t, set).Digest != set.Digest {
			t.Errorf("%s: the centre moved to %v", kind, set.projection)
		}
	}
}

func TestEachProjectionIsJudgedByItsOwnError(t *testing.T) {
	nordic := network([2]float64{69.65, 18.96}, [2]float64{70.37, 31.11}, [2]float64{55.68, 12.57}, [2]float64{52.52, 13.4})
	for kind, want := range map[string]bool{"km": false, "equirectangular": true} {
		warnings := fmt.Sprint(mustLoad(t, nordic, "", "test_share = 0\ncoordinates = '"+kind+"'").Warnings)
		if strings.Contains(warnings, "it puts S00 and S01") != want || strings.Contains(warnings, "distorts") != want {
			t.Errorf("%s: %s", kind, warnings)
		}
	}
}
