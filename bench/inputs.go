package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// writeRegression writes rows.csv, a smooth function of three inputs with noise, and 1,000 points to predict at.
func (b bench) writeRegression(n int) error {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	rows, points := []byte("a,b,c,y\n"), []byte("a,b,c\n")
	for i := range n + 1000 {
		x, y, z := 5*random.Float64(), 5*random.Float64(), 5*random.Float64()
		if i < n {
			rows = fmt.Appendf(rows, "%f,%f,%f,%f\n", x, y, z, math.Sin(2*x)*math.Cos(y)+math.Sin(z)/2+random.NormFloat64()/5)
		} else {
			points = fmt.Appendf(points, "%f,%f,%f\n", x, y, z)
		}
	}
	return errors.Join(b.write("rows.csv", string(rows)), b.write("points.csv", string(points)))
}

// writeStations writes obs.csv: daily values of waves that drift east and fade, with a share of gaps.
func (b bench) writeStations(stations, days int, gaps float64) error {
	const waves = 30
	random := rand.New(rand.NewPCG(2, uint64(stations)))
	var east, north, height, phase [waves]float64
	for w := range waves {
		east[w], north[w], phase[w] = random.NormFloat64()/2, random.NormFloat64()/2, 2*math.Pi*random.Float64()
	}
	lon, lat := make([]float64, stations), make([]float64, stations)
	for s := range stations {
		lon[s], lat[s] = 8*random.Float64(), 48+5*random.Float64()
	}
	var text strings.Builder
	text.WriteString("station,date,lon,lat,value\n")
	for day := range days {
		date := time.Date(2001, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		for w := range waves {
			height[w] = 0.7*height[w] + random.NormFloat64()
		}
		for s := range stations {
			value := 2 * random.NormFloat64()
			for w := range waves {
				value += height[w] * math.Cos(east[w]*(lon[s]-float64(day))+north[w]*lat[s]+phase[w])
			}
			if random.Float64() >= gaps {
				fmt.Fprintf(&text, "s%d,%s,%.4f,%.4f,%.2f\n", s, date, lon[s], lat[s], value)
			}
		}
	}
	return b.write("obs.csv", text.String())
}
