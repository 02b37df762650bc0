package eval

import (
	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
)

var inverseDistance = Reference{
	Name: "inverse_distance", Meaning: "the mean of the 12 nearest values, weighted by their inverse squared distances",
	Predict: predictInverseDistance, OwnUnits: true,
}

// IsPlane reports whether distances between sites mean something: they are stations, or rows of two inputs whose ranges are within a factor of five.
func IsPlane(o *data.Observations) bool {
	const mostAspect = 5
	if o.Timed || len(o.Sites) != 2 {
		return o.Timed
	}
	west, east := vec.Range(o.Sites[0])
	south, north := vec.Range(o.Sites[1])
	return east-west < mostAspect*(north-south) && north-south < mostAspect*(east-west)
}

// rowReferences are those of rows that are held out from the training rows.
// On large data a search for neighbours is much of a kernel's own work, so inverse distance is left out.
func rowReferences(set *data.Set) []Reference {
	const mostRows = 10_000
	if set.All.Len() <= mostRows && IsPlane(set.All) {
		return []Reference{climatology, inverseDistance}
	}
	return []Reference{climatology}
}

// predictInverseDistance interpolates the given values of each target's own step. Stations have gaps, so it looks for them
// among the 64 nearest. Where it finds none, it predicts the mean of all the given values. It has no sd.
func predictInverseDistance(f Fold) data.Normals {
	const used, amongStations, leastSquare = 12, 64, 1e-100
	given, east, north := f.Given, f.Given.Sites[0], f.Given.Sites[1]
	sites, values := given.ObservedSites(), f.Data.Originals(given)
	search := nearest.New([][]float64{data.Pick(nil, east, sites), data.Pick(nil, north, sites)}, []float64{1, 1}).Search()
	ofStation := map[int32][]int32{}
	var near []int32
	overall, latest, next := vec.Sum(values)/float64(len(values)), given.SiteIndex(nil), 0
	p := data.Normals{Mean: make([]float64, f.Targets.Len())}
	for i, site := range f.Targets.Site {
		at, step := [2]float64{east[site], north[site]}, f.Targets.Step[i]
		for ; next < given.Len() && given.Step[next] <= step; next++ {
			latest[given.Site[next]] = int32(next)
		}
		if !given.Timed {
			near = data.Pick(near, sites, search.Nearest(at[:], used))
		} else if near = ofStation[site]; near == nil {
			near = data.Pick(nil, sites, search.Nearest(at[:], amongStations))
			ofStation[site] = near
		}
		sum, weights, found := 0.0, 0.0, 0
		for _, other := range near {
			j := latest[other]
			if found == used {
				break
			} else if j < 0 || given.Step[j] != step {
				continue
			}
			dx, dy := east[other]-at[0], north[other]-at[1]
			weight := 1 / max(dx*dx+dy*dy, leastSquare)
			sum, weights, found = sum+weight*values[j], weights+weight, found+1
		}
		p.Mean[i] = overall
		if found > 0 {
			p.Mean[i] = sum / weights
		}
	}
	return p
}
