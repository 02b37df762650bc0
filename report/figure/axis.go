package figure

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// span is a finite range that is not empty. gonum/plot hangs or panics on any other.
type span struct{ low, high float64 }

func spanOf(lists ...[]float64) span {
	s := span{math.Inf(1), math.Inf(-1)}
	for _, list := range lists {
		for _, x := range list {
			if drawable(x) {
				s = span{min(s.low, x), max(s.high, x)}
			}
		}
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	switch {
	case s.low > s.high || size < 1e-300:
		return span{-1, 1}
	case s.high-s.low <= 1e-12*size:
		return span{s.low - size/10, s.high + size/10}
	}
	return s
}

func (s span) share(x float64) float64 { return (x - s.low) / (s.high - s.low) }

var unitStart = regexp.MustCompile(`, | \(`)

// set gives a plot's axis its range, scale, ticks and lettering. The margin is a share of the range.
func (a Axis) set(axis *plot.Axis, values [][]float64, margin float64, length, nameRoom vg.Length) {
	s := spanOf(append(values, a.Covers, a.Rules)...)
	axis.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick { return evenTicks(low, high, length) })
	switch {
	case a.Names != nil:
		s = span{-0.5, float64(max(1, len(a.Names))) - 0.5}
		axis.Tick.Marker = nameTicks(a.Names, nameRoom)
	case a.Limits != nil:
		s = spanOf(a.Limits)
	case a.Log && s.low > 1e-100 && s.high < 1e100:
		factor := math.Pow(s.high/s.low, margin)
		s = span{s.low / factor, s.high * factor}
		axis.Scale = plot.LogScale{}
		if s.high > 8*s.low {
			axis.Tick.Marker = plot.TickerFunc(logTicks)
		}
	default:
		pad := margin * (s.high - s.low)
		s = span{s.low - pad, s.high + pad}
	}
	if a.Clock != nil {
		axis.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick { return a.Clock.ticks(low, high, length) })
	}
	axis.Min, axis.Max, axis.Padding = s.low, s.high, 0
	axis.Label.Text = wrapped(a.Label, length)
	axis.Label.Padding, axis.Tick.Length = 3, 3
	axis.Label.TextStyle.Font = lettering(largeType, text.XLeft, text.YBottom).Font
	axis.Tick.Label.Font = lettering(smallType, text.XLeft, text.YBottom).Font
	axis.Label.TextStyle.Color, axis.Tick.Label.Color, axis.Color, axis.Tick.Color = ink, ink, grey, grey
}

// wrapped fits an axis's label to a length, on two lines if need be. It breaks before the unit, or else at the space nearest the middle.
func wrapped(label string, length vg.Length) string {
	if line := fit(label, largeType, vg.Length(math.Inf(1))); line == fit(label, largeType, length) {
		return line
	}
	at := 0
	for i, letter := range label {
		if letter == ' ' && max(i, len(label)-i) < max(at, len(label)-at) {
			at = i
		}
	}
	if unit := unitStart.FindStringIndex(label); unit != nil {
		at = unit[0] + 1
	}
	if at == 0 {
		return fit(label, largeType, length)
	}
	return fit(strings.TrimSpace(label[:at]), largeType, length) + "\n" + fit(strings.TrimSpace(label[at:]), largeType, length)
}

// evenTicks marks multiples of 1, 2 or 5 times a power of ten, as many as an axis of that length has room for.
func evenTicks(low, high float64, length vg.Length) []plot.Tick {
	rough := (high - low) / max(5, min(7.5, float64(length)/12), min(10, float64(length)/36))
	exponent := math.Floor(math.Log10(rough))
	step := math.Pow(10, exponent)
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			if factor == 10 {
				exponent++
			}
			break
		}
	}
	var ticks []plot.Tick
	size := max(math.Abs(low), math.Abs(high))
	for i := math.Ceil(low / step); i*step <= high; i++ {
		x := i * step
		label := strconv.FormatFloat(x, 'f', int(max(0, -exponent)), 64)
		if size >= 1e7 || size < 1e-4 {
			label = strconv.FormatFloat(x, 'g', int(math.Log10(size)-exponent)+1, 64)
		}
		if i == 0 {
			label = "0"
		}
		ticks = append(ticks, plot.Tick{Value: x, Label: label})
	}
	return ticks
}

// thinTicks keeps every second tick, or third and so on, until no labels collide on an axis of that length. It keeps the one at zero.
func thinTicks(axis *plot.Axis, length vg.Length, sideBySide bool) {
	all := axis.Tick.Marker.Ticks(axis.Min, axis.Max)
	zero := max(0, slices.IndexFunc(all, func(t plot.Tick) bool { return t.Value == 0 }))
	collide := func(a, b plot.Tick) bool {
		room := axis.Tick.Label.Font.Size
		if sideBySide {
			room = (axis.Tick.Label.Width(a.Label)+axis.Tick.Label.Width(b.Label))/2 + 6
		}
		return length*vg.Length(axis.Norm(b.Value)-axis.Norm(a.Value)) < room
	}
	for stride := 1; stride <= len(all); stride++ {
		var kept plot.ConstantTicks
		crowded := false
		for i := zero % stride; i < len(all); i += stride {
			crowded = crowded || kept != nil && collide(kept[len(kept)-1], all[i])
			kept = append(kept, all[i])
		}
		if !crowded {
			axis.Tick.Marker = kept
			return
		}
	}
}

// logTicks marks powers of ten, with their doubles and fivefolds over a short range.
func logTicks(low, high float64) []plot.Tick {
	decades := math.Log10(high / low)
	factors := []float64{1}
	if decades < 2.5 {
		factors = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for exponent := math.Floor(math.Log10(low)); exponent <= math.Log10(high); exponent += math.Ceil(decades / 6) {
		for _, factor := range factors {
			if x := factor * math.Pow(10, exponent); low <= x && x <= high {
				ticks = append(ticks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'g', 6, 64)})
			}
		}
	}
	return ticks
}

func nameTicks(names []string, room vg.Length) plot.ConstantTicks {
	ticks := make(plot.ConstantTicks, len(names))
	for i, name := range names {
		ticks[i] = plot.Tick{Value: float64(i), Label: fit(name, smallType, room)}
	}
	return ticks
}
