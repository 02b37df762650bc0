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
}

func (p Preparation) transform() Transform { return Transform{p.Transform, p.Multiply} }

func (t Transform) factor() float64 {
	if t.multiply == 0 {
		return 1
	}
	return t.multiply
}

// Of returns a value on the transformed scale.
func (t Transform) Of(y float64) float64 {
	x := float64(y * t.factor())
	switch t.kind {
	case "sqrt":
		return math.Sqrt(x)
	case "log":
		return vec.Log(x)
	}
	return x
}

// Inverse returns a transformed value in the data's own units.
func (t Transform) Inverse(z float64) float64 {
	switch t.kind {
	case "sqrt":
		z *= z
	case "log":
		z = vec.Exp(z)
	}
	return z / t.factor()
}

func (t Transform) apply(o *Observations) error {
	for i, y := range o.Value {
		switch x := y * t.factor(); {
		case t.kind == "sqrt" && x < 0, t.kind == "log" && x <= 0:
			return &valueError{i, fmt.Sprintf("data.transform = %q cannot take the value %v; if it marks a gap, list it in data.missing", t.kind, y)}
		case math.Abs(x) > table.MaxNumber:
			return &valueError{i, fmt.Sprintf("the value %v is past the limit of %v; scale it with data.multiply", x, table.MaxNumber)}
		}
		o.Value[i] = t.Of(y)
	}
	return nil
}
