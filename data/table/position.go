package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// positionColumns says where a file has its positions.
type positionColumns struct {
	x, y        int // absent when it has none
	geographic  bool
	west, south bool   // the header says so, as "Longitude (W)" does
	unit        string // of plane coordinates, if the header gives one
}

// namesOnly matches a header that is a name and one hemisphere, as "Longitude (deg W)" is and "Longitude (E/W)" is not.
func namesOnly(hemisphere string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[a-z]+[ _.,(\[°]+(deg(rees)?[ _.]*)?(` + hemisphere + `)[)\]]?$`)
}

var westward, southward = namesOnly("w|west"), namesOnly("s|south")

var endsInUnit = regexp.MustCompile(`[ _.(\[](km|m|ft|mi)[)\]]?$`)

func (f *file) positionsIn(x, y int, geographic bool) positionColumns {
	p := positionColumns{x: x, y: y, geographic: geographic, west: westward.MatchString(f.header[x]), south: southward.MatchString(f.header[y])}
	if match := endsInUnit.FindStringSubmatch(f.header[x]); match != nil && !geographic {
		p.unit = match[1]
	}
	return p
}

func (f *file) positionColumns(source Source) (positionColumns, error) {
	none := positionColumns{x: absent, y: absent}
	plane, geographic := source.X != "" || source.Y != "", source.Lat != "" || source.Lon != ""
	if plane && geographic {
		return none, errors.New("give either data.lat and data.lon, or data.x and data.y")
	}
	for _, pair := range []struct {
		x, y, givenX, givenY string
		geographic, ruledOut bool
	}{{"lon", "lat", source.Lon, source.Lat, true, plane}, {"x", "y", source.X, source.Y, false, geographic}} {
		if pair.ruledOut {
			continue
		}
		x, errX := f.role(pair.x, pair.givenX)
		y, errY := f.role(pair.y, pair.givenY)
		switch {
		case errX != nil:
			return none, errX
		case errY != nil:
			return none, errY
		case x != absent && y != absent:
			return f.positionsIn(x, y, pair.geographic), nil
		case plane || geographic:
			return none, fmt.Errorf("data.%s and data.%s must both be given", pair.y, pair.x)
		}
	}
	return none, nil
}

func (p positionColumns) describe(f *file) string {
	if p.geographic {
		return fmt.Sprintf("lat %q, lon %q", f.header[p.y], f.header[p.x])
	}
	return fmt.Sprintf("x %q, y %q", f.header[p.x], f.header[p.y])
}

// position reads a row's position, which is NaN if either cell is a gap.
func (f *file) position(line int, cells []string, p positionColumns) (x, y float64, err error) {
	x, y, err = f.coordinates(line, cells, p)
	if name := label(cells); err != nil && hasWord(name, totalLabels) {
		err = f.errorAt(line, "the row %q is a total of other rows, and no station; remove it", shortened(name))
	}
	return x, y, err
}

func (f *file) coordinates(line int, cells []string, p positionColumns) (x, y float64, err error) {
	read := f.number
	if p.geographic {
		read = func(line int, cells []string, c int) (float64, error) { return f.degrees(line, cells[c], c == p.y, p) }
	}
	if y, err = read(line, cells, p.y); err != nil {
		return 0, 0, err
	}
	if x, err = read(line, cells, p.x); err != nil {
		return 0, 0, err
	}
	if math.Abs(x) > MaxNumber || math.Abs(y) > MaxNumber {
		return 0, 0, f.errorAt(line, "the position is past the limit of %v", MaxNumber)
	}
	if math.IsNaN(x + y) {
		return math.NaN(), math.NaN(), nil
	}
	return x, y, nil
}

func (f *file) degrees(line int, cell string, isLatitude bool, p positionColumns) (float64, error) {
	if f.numbers.isGap(cell) {
		return math.NaN(), nil
	}
	angle, hemisphere, ok := parseAngle(cell)
	what, most, wrong := "longitude", 360.0, "NS"
	if isLatitude {
		what, most, wrong = "latitude", 90, "EW"
	}
	switch {
	case !ok:
		return 0, f.errorAt(line, "%q is not a %s, such as -7.25 or 7°15'W", shortened(cell), what)
	case math.Abs(angle) > 360:
		return 0, ask("x", fmt.Sprintf("%q and y = %q if they are plane coordinates", f.header[p.x], f.header[p.y]),
			"%s: %s is no %s in degrees, even if the columns are swapped", f.at(line), cell, what)
	case math.Abs(angle) > most || strings.ContainsAny(hemisphere, wrong):
		return 0, ask("lat", fmt.Sprintf("%q and lon = %q", f.header[p.x], f.header[p.y]),
			"%s: %s is no %s, so the columns may be swapped", f.at(line), cell, what)
	}
	if hemisphere == "" && angle > 0 && (isLatitude && p.south || !isLatitude && p.west) {
		angle = -angle
	}
	if !isLatitude {
		angle -= float64(360 * math.Floor((angle+180)/360))
	}
	// To a tenth of a millimetre, so that 349.9 and -10.1 are the same number.
	return math.Round(angle*1e9)/1e9 + 0, nil
}

var sexagesimal = regexp.MustCompile(`^(?i)([NSEW]?)\s*([-+−]?)([\d.,]+)\s*(?:(?:°|º|˚|deg|d|:|-|\s)\s*` +
	`(?:([\d.,]+)\s*(?:(?:'|′|’|m|:|-|\s)\s*(?:([\d.,]+)\s*(?:"|″|”|''|(?-i:s))?)?)?)?)?\s*([NSEW]?)$`)

// parseAngle reads decimal degrees, or degrees, minutes and seconds, with a sign or a hemisphere's letter.
func parseAngle(cell string) (angle float64, hemisphere string, ok bool) {
	if angle, ok = plainNumber(cell); ok && !strings.ContainsAny(cell, "dD '’") {
		return angle, "", true
	}
	m := sexagesimal.FindStringSubmatch(cell)
	if m == nil || strings.HasSuffix(cell, "-") {
		return 0, "", false
	}
	angle, hemisphere = 0, strings.ToUpper(m[1]+m[6])
	for k, per := range []float64{1, 60, 3600} {
		if m[3+k] == "" {
			continue
		}
		part, ok := plainNumber(m[3+k])
		if !ok || k > 0 && part >= 60 {
			return 0, "", false
		}
		angle += part / per
	}
	negative := m[2] != "" && m[2] != "+"
	if negative || hemisphere == "S" || hemisphere == "W" {
		angle = -angle
	}
	return angle, hemisphere, len(hemisphere) < 2 && (!negative || hemisphere != "N" && hemisphere != "E")
}
