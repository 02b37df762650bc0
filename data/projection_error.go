package data

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/vec"
)

// recentred moves the centre to the mean of the stations' unit vectors, if the present centre distorts a distance
// by over 1% and the move cuts the worst error by a quarter. That happens near a pole, where a mean of longitudes
// has no meaning. Other networks keep their centre, and so their digests.
func (p projection) recentred(stations []table.Station) projection {
	before := p.worstDistance(stations).relativeError()
	if before <= 0.01 {
		return p
	}
	var sum r3.Vec
	for _, st := range stations {
		sum = r3.Add(sum, unitVector(st))
	}
	// Rounding makes the centre the same on every machine.
	degrees := func(y, x float64) float64 { return math.Round(math.Atan2(y, x)/radian*1e4) / 1e4 }
	moved := projection{p.kind, degrees(sum.Y, sum.X), degrees(sum.Z, math.Hypot(sum.X, sum.Y))}
	if moved.worstDistance(stations).relativeError() < 0.75*before {
		return moved
	}
	return p
}

func unitVector(st table.Station) r3.Vec {
	sin, cos, _ := latitude(st.Y)
	return r3.Vec{X: cos * vec.Cos(st.X*radian), Y: cos * vec.Sin(st.X*radian), Z: sin}
}

// mappedDistance is the distance between two stations, in km.
type mappedDistance struct {
	from, to       string
	onMap, onEarth float64
}

func (d mappedDistance) relativeError() float64 {
	const coincident = 1e-3 // km
	if d.onEarth < coincident {
		return 0
	}
	return math.Abs(d.onMap/d.onEarth - 1)
}

// worstDistance returns the pair of stations whose distance the map distorts most. A map that is not in km has none.
func (p projection) worstDistance(stations []table.Station) (worst mappedDistance) {
	const meanRadius = 6371.0088 // km
	if p.unit() != "km" {
		return worst
	}
	stations = p.probeStations(stations)
	mapped, geocentric := make([]r3.Vec, len(stations)), make([]r3.Vec, len(stations))
	for i, st := range stations {
		mapped[i].X, mapped[i].Y = p.apply(st.X, st.Y)
		_, _, normal := latitude(st.Y)
		geocentric[i] = r3.Scale(normal, unitVector(st))
		geocentric[i].Z *= 1 - eccentricity2
		for j := range i {
			chord := r3.Norm(r3.Sub(geocentric[i], geocentric[j]))
			arc := 2 * meanRadius * math.Asin(min(1, chord/(2*meanRadius)))
			d := mappedDistance{stations[j].Name, st.Name, r3.Norm(r3.Sub(mapped[i], mapped[j])), arc}
			if d.relativeError() > worst.relativeError() {
				worst = d
			}
		}
	}
	return worst
}

// probeStations thins a large network to about 200 stations, among them the outermost.
func (p projection) probeStations(stations []table.Station) []table.Station {
	const most = 200
	if len(stations) <= most {
		return stations
	}
	byLongitude := func(a, b table.Station) int { return cmp.Compare(p.unwrap(a.X), p.unwrap(b.X)) }
	byLatitude := func(a, b table.Station) int { return cmp.Compare(a.Y, b.Y) }
	probes := []table.Station{
		slices.MinFunc(stations, byLongitude), slices.MaxFunc(stations, byLongitude),
		slices.MinFunc(stations, byLatitude), slices.MaxFunc(stations, byLatitude),
	}
	for k := range most {
		probes = append(probes, stations[k*len(stations)/most])
	}
	return probes
}
