package models

import (
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// The Matérn correlation of smoothness nu is a mixture of squared exponentials. With q = r^2/2,
//
//	f = I(q)/I(0),  I(q) = integral of exp(-nu (e^t - 1 - t) - q e^-t) dt.
//
// The trapezoid rule converges geometrically on that integral, and gives its derivatives too.
// log f is smooth in u = log r^2, so a table of polynomials in u then gives each value in a few nanoseconds.
const (
	maternFirstU, maternLastU = -36, 700 // the table ends sooner where f underflows
	maternPieceWidth          = 0.5
	maternNodes               = 10

	// Past this smoothness f is within 1e-10 of its limit, and the integrand would lose digits.
	maxSmoothness = 1e11
)

// chebyshevNodes are the places in a piece, from 0 to 1, at which its polynomials are exact.
var chebyshevNodes = func() (nodes [maternNodes]float64) {
	for k := range nodes {
		nodes[k] = (1 - vec.Cos(math.Pi*(float64(k)+0.5)/maternNodes)) / 2
	}
	return nodes
}()

// newtonForm is a polynomial, as its divided differences at the chebyshevNodes.
type newtonForm [maternNodes]float64

// interpolate turns values at the nodes into divided differences.
func (p *newtonForm) interpolate() {
	for order := 1; order < maternNodes; order++ {
		for k := maternNodes - 1; k >= order; k-- {
			p[k] = (p[k] - p[k-1]) / (chebyshevNodes[k] - chebyshevNodes[k-order])
		}
	}
}

func (p *newtonForm) at(x float64) float64 {
	y := p[maternNodes-1]
	for k := maternNodes - 2; k >= 0; k-- {
		y = math.FMA(y, x-chebyshevNodes[k], p[k])
	}
	return y
}

// What a maternTable holds: log f, and its derivatives with respect to u and nu.
const (
	logCorrelation = iota
	byLogDistance
	bySmoothness
	maternColumns
)

type maternTable struct {
	nu     float64
	pieces [maternColumns][]newtonForm
}

func newMaternTable(nu float64) *maternTable {
	table := &maternTable{nu: nu}
	nu = min(nu, maxSmoothness)
	origin := maternIntegralAtZero(nu)
	// With no valid smoothness the table stays empty.
	for left := float64(maternFirstU); left < maternLastU && nu > 0; left += maternPieceWidth {
		rule := newMaternRule(nu, vec.Exp(left)/2, vec.Exp(left+maternPieceWidth)/2)
		var piece [maternColumns]newtonForm
		for k, x := range chebyshevNodes {
			for column, value := range rule.integrate(vec.Exp(math.FMA(maternPieceWidth, x, left)) / 2) {
				piece[column][k] = value - origin[column]
			}
		}
		const underflow = -746
		if piece[logCorrelation][0] < underflow {
			break
		}
		for column := range piece {
			piece[column].interpolate()
			table.pieces[column] = append(table.pieces[column], piece[column])
		}
	}
	return table
}

// lookUp sets dst to one column of the table at each u.
func (t *maternTable) lookUp(dst, u []float64, column int) {
	pieces := t.pieces[column]
	for i := range dst {
		switch x := (u[i] - maternFirstU) / maternPieceWidth; {
		case x >= 0 && x < float64(len(pieces)):
			dst[i] = pieces[int(x)].at(float64(x) - float64(int(x)))
		case math.IsNaN(x) || len(pieces) == 0:
			dst[i] = math.NaN()
		case x < 0:
			dst[i] = t.nearZero(u[i])[column]
		case column == logCorrelation:
			dst[i] = math.Inf(-1)
		default:
			dst[i] = 0
		}
	}
}

// nearZero continues the table to r = 0. There 1 - f is proportional to r^(2 nu), or is below rounding if nu >= 1.
func (t *maternTable) nearZero(u float64) (columns [maternColumns]float64) {
	if t.nu >= 1 || math.IsInf(u, -1) {
		return columns
	}
	first := vec.Exp(t.pieces[logCorrelation][0].at(0))
	shrink := vec.Exp(t.nu * (u - maternFirstU))
	loss := float64((1 - first) * shrink)
	byNu := float64(first*shrink*t.pieces[bySmoothness][0].at(0)) - float64(loss*(u-maternFirstU))
	return [...]float64{vec.Log(1 - loss), -t.nu * loss / (1 - loss), byNu / (1 - loss)}
}

// maternIntegralAtZero is integrate at q = 0, where I = Gamma(nu) (e/nu)^nu.
// Below nu = 1 the integrand's tail is long, so it takes Gamma(nu) = Gamma(nu + 1)/nu.
func maternIntegralAtZero(nu float64) [maternColumns]float64 {
	if nu >= 1 {
		return newMaternRule(nu, 0, 0).integrate(0)
	}
	if !(nu > 0) {
		return [maternColumns]float64{}
	}
	columns, logRatio := maternIntegralAtZero(nu+1), vec.Log(nu+1)-vec.Log(nu)
	columns[logCorrelation] += math.FMA(nu+1, logRatio, -1)
	columns[bySmoothness] += logRatio - 1/nu
	return columns
}

// maternRule is a trapezoid rule for I(q) over a range of q.
type maternRule struct {
	nu, step              float64
	excess, decay, values []float64 // at each t: e^t - 1 - t, e^-t, and working memory
}

func newMaternRule(nu, lowQ, highQ float64) *maternRule {
	// The integrand peaks where nu (e^t - 1) = q e^-t.
	peak := func(q float64) float64 { return vec.Log((1 + math.Sqrt(nu+float64(4*q))/math.Sqrt(nu)) / 2) }
	exponent := func(t, q float64) float64 { return math.FMA(nu, expExcess(t), float64(q*vec.Exp(-t))) }
	first, last := peak(lowQ), peak(highQ)
	curvature := math.FMA(nu, vec.Exp(last), float64(highQ*vec.Exp(-last)))
	rule := &maternRule{nu: nu, step: min(0.2, 0.5/math.Sqrt(curvature))}

	// The rule covers the integrand down to e^-40 of its peak.
	const depth, stride = 40, 8
	for floor := exponent(first, lowQ) + depth; exponent(first, lowQ) < floor; {
		first = math.FMA(-stride, rule.step, first)
	}
	for floor := exponent(last, highQ) + depth; exponent(last, highQ) < floor; {
		last = math.FMA(stride, rule.step, last)
	}
	for k := range int((last-first)/rule.step) + 1 {
		t := math.FMA(float64(k), rule.step, first)
		rule.excess, rule.decay = append(rule.excess, expExcess(t)), append(rule.decay, -t)
	}
	vec.ExpTo(rule.decay, rule.decay)
	rule.values = slices.Clone(rule.decay)
	return rule
}

// integrate returns log I(q), and its derivatives with respect to log q and nu.
func (r *maternRule) integrate(q float64) [maternColumns]float64 {
	vec.ScaleTo(r.values, -r.nu, r.excess)
	vec.Axpy(r.values, -q, r.decay)
	_, top := vec.Range(r.values)
	vec.AddConstTo(r.values, -top, r.values)
	vec.ExpTo(r.values, r.values)
	sum := vec.Sum(r.values)
	return [...]float64{top + vec.Log(r.step*sum), -q * vec.Dot(r.values, r.decay) / sum, -vec.Dot(r.values, r.excess) / sum}
}

// expExcess returns e^t - 1 - t, by its series where the difference would lose digits.
func expExcess(t float64) float64 {
	if math.Abs(t) > 0.25 {
		return vec.Exp(t) - 1 - t
	}
	sum := 1.0
	for k := 14.0; k > 2; k-- {
		sum = math.FMA(sum, t/k, 1)
	}
	return sum * t * t / 2
}
