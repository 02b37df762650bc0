package data

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/vec"
)

// The WGS84 ellipsoid.
const (
	equatorRadius = 6378.137 // km
	flattening    = 1 / 298.257223563
	eccentricity2 = flattening * (2 - flattening)
	radian        = math.Pi / 180
)

// projection maps the positions in the files to the plane that kernels see.
type projection struct {
	kind string  // km, equirectangular, degrees or plane
	x, y float64 // the centre, or the corner of plane coordinates
}

// newProjection centres a map on the stations' mean longitude and latitude.
func newProjection(stations []table.Station, geographic bool, kind string) projection {
	xs, ys := make([]float64, len(stations)), make([]float64, len(stations))
	for i, s := range stations {
		xs[i], ys[i] = s.X, s.Y
	}
	if !geographic {
		return projection{"plane", slices.Min(xs), slices.Min(ys)}
	}
	// Longitudes run east from the end of the widest gap between them.
	slices.Sort(xs)
	first, widest := 0, xs[0]+360-xs[len(xs)-1]
	for i := 1; i < len(xs); i++ {
		if gap := xs[i] - xs[i-1]; gap > widest {
			first, widest = i, gap
		}
	}
	for i := range first {
		xs[i] += 360
	}
	return projection{kind, vec.Sum(xs) / float64(len(xs)), vec.Sum(ys) / float64(len(ys))}
}

func (p projection) unit() string {
	return map[string]string{"km": "km", "equirectangular": "km", "degrees": "degrees"}[p.kind]
}

// unwrap returns the form of a longitude that is nearest the centre.
func (p projection) unwrap(x float64) float64 {
	if p.kind == "plane" {
		return x
	}
	return x - float64(360*math.Round((x-p.x)/360))
}

func (p projection) apply(x, y float64) (east, north float64) {
	if p.kind == "plane" {
		return x - p.x, y - p.y
	}
	x = p.unwrap(x)
	if p.kind == "degrees" {
		return x, y
	}
	sin, cos, normal := latitude(p.y)
	turn := float64((x - p.x) * radian)
	if p.kind == "equirectangular" {
		meridian := normal * (1 - eccentricity2) / math.FMA(-eccentricity2*sin, sin, 1)
		return normal * cos * turn, meridian * (y - p.y) * radian
	}
	// Lambert's azimuthal projection: a point keeps its bearing from the centre, at the length of the chord.
	sinY, cosY, normalY := latitude(y)
	east = normalY * cosY * vec.Sin(turn)
	out := math.FMA(normalY*cosY, vec.Cos(turn), -normal*cos)
	axial := (1 - eccentricity2) * math.FMA(normalY, sinY, -normal*sin)
	north = math.FMA(cos, axial, -sin*out)
	up := math.FMA(cos, out, sin*axial)
	level := math.FMA(east, east, north*north)
	if level < 1e-18 {
		return 0, math.Abs(up)
	}
	stretch := math.Sqrt(math.FMA(up, up, level) / level)
	return east * stretch, north * stretch
}

// latitude returns the sine and cosine of a latitude, and the radius of curvature across the meridian there.
func latitude(degrees float64) (sin, cos, normal float64) {
	angle := float64(degrees * radian)
	sin, cos = vec.Sin(angle), vec.Cos(angle)
	return sin, cos, equatorRadius / math.Sqrt(math.FMA(-eccentricity2*sin, sin, 1))
}
