package data

import (
	"fmt"
	"math"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/vec"
)

// Transform maps the data's own units to the scale on which they are modelled as normal. The zero value is the identity.
type Transform struct {
	kind     string // sqrt or log; anything else is linear
	multiply float64
	offset   float64
}

func (p Preparation) transform() Transform { return Transform{p.Transform, p.Multiply, p.Offset} }

func (t Transform) factor() float64 {
	if t.multiply == 0 {
		return 1
	}
	return t.multiply
}

// linear returns multiply y + offset.
func (t Transform) linear(y float64) float64 {
	x := float64(y * t.factor())
	if t.offset != 0 {
		x += t.offset
	}
	return x
}

// Of returns a value on the transformed scale.
func (t Transform) Of(y float64) float64 {
	switch x := t.linear(y); t.kind {
	case "sqrt":
		return math.Sqrt(x)
	case "log":
		return vec.Log(x)
	default:
		return x
	}
}

// slope is the derivative of Of.
func (t Transform) slope(y float64) float64 {
	switch x := t.linear(y); t.kind {
	case "sqrt":
		return t.factor() / (2 * math.Sqrt(x))
	case "log":
		return t.factor() / x
	default:
		return t.factor()
	}
}

// Inverse returns a transformed value in the data's own units. A negative root stands for 0.
func (t Transform) Inverse(z float64) float64 {
	switch t.kind {
	case "sqrt":
		z = max(z, 0) * max(z, 0)
	case "log":
		z = vec.Exp(z)
	}
	return (z - t.offset) / t.factor()
}

func (t Transform) apply(o *Observations) error {
	for i, y := range o.Value {
		switch x := t.linear(y); {
		case t.kind == "log" && x == 0:
			return &valueError{i, fmt.Sprintf(`data.transform = "log" cannot take the value %v; use data.transform = "sqrt", or set data.offset, which is added first`, y)}
		case (t.kind == "sqrt" || t.kind == "log") && x < 0:
			return &valueError{i, fmt.Sprintf("data.transform = %q cannot take the value %v; if it is data, set data.offset, which is added first, and if it marks a gap, list it in data.missing", t.kind, y)}
		case math.Abs(x) > table.MaxNumber:
			return &valueError{i, fmt.Sprintf("the value %v is past the limit of %v; scale it with data.multiply", x, table.MaxNumber)}
		}
		o.Value[i] = t.Of(y)
	}
	return nil
}
