package report

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// predicted is a selection of one run's predictions.
type predicted struct {
	result.Predictions
	run *result.Run
}

// predictions returns a protocol's predictions by the first run of each model, where they are of the same targets.
func (b *builder) predictions(protocol string) (all []predicted) {
	for i := range b.Runs {
		for _, p := range b.Runs[i].Predictions {
			if p.Protocol == protocol && (all == nil || slices.Equal(p.Observed.Levels, all[0].Observed.Levels)) {
				all = append(all, predicted{p, &b.Runs[i]})
			}
		}
	}
	return all
}

// selectionNote says which runs a figure shows, and how many of their predictions.
func selectionNote(shown []predicted, of int) string {
	note := "Each panel is a model's first run"
	if of > len(shown) {
		note += fmt.Sprintf(", for the first %d of %d models", len(shown), of)
	}
	if n := len(shown[0].Observed.Values()); n < shown[0].Targets {
		note += fmt.Sprintf(", on a random %d of the %d scored values", n, shown[0].Targets)
	}
	return note + "."
}

// ownScaleNote names the panels that are too far from the others to share their scale. It ignores empty names.
func ownScaleNote(names []string) string {
	names = distinct(names)
	return only(names != nil, "Too far from the rest to share their scale: "+sentence(listed(names)))
}

// panelGrid lays out square panels: two to a row, or three if they are many.
func panelGrid(panels []figure.Panel) figure.Figure {
	if len(panels) > 4 || len(panels) == 3 {
		return figure.Figure{Panels: panels, Columns: 3, Height: 2.2}
	}
	return figure.Figure{Panels: panels, Height: 2.9}
}

func (b *builder) observedAgainstPredicted() (blocks []doc.Block) {
	const mostModels = 9
	for _, protocol := range b.Glossary.Protocols {
		all := b.predictions(protocol.Name)
		if all == nil {
			continue
		}
		shown, d, observed := first(all, mostModels), b.DataOf(all[0].run), all[0].Observed
		ends := []float64{observed.Low, observed.High}
		for _, p := range shown {
			if width := observed.High - observed.Low; observed.Low-p.Mean.Low < width && p.Mean.High-observed.High < width { // a wild model keeps its own scales
				ends = []float64{min(ends[0], p.Mean.Low), max(ends[1], p.Mean.High)}
			}
		}
		var panels []figure.Panel
		var wild []string
		for _, p := range shown {
			shared := ends[0] <= p.Mean.Low && p.Mean.High <= ends[1]
			wild = append(wild, only(!shared, p.run.Label()))
			dots := cloud("", p.Mean.Values(), observed.Values())
			dots.Style = b.style(p.run.Model)
			panels = append(panels, figure.Panel{
				Title: p.run.Label(), Square: shared, Series: []figure.Series{dots, {Mark: figure.Thread, Style: figure.Neutral, X: ends, Y: ends}},
				X: figure.Axis{Label: withUnit("predicted", valueUnit(d))}, Y: figure.Axis{Label: withUnit("observed", valueUnit(d))},
			})
		}
		blocks = append(blocks, doc.Figure{
			Name: fileName("observed", protocol.Name), Drawing: panelGrid(panels),
			Caption: prose(fmt.Sprintf("%s: observed against predicted %s. On the line the two are equal.", protocol.Title, d.Value), selectionNote(shown, len(all)), ownScaleNote(wild)),
			Alt:     "Dots of observed against predicted values, in a panel for each model.",
		})
	}
	return blocks
}

// fits draws a plain regression, or one series, against its inputs. Two inputs have maps instead.
func (b *builder) fits() []doc.Block {
	// Predictions that hold data out only for themselves come last.
	for _, holdsOut := range []bool{false, true} {
		for _, protocol := range b.Glossary.Protocols {
			all := b.predictions(protocol.Name)
			switch {
			case all == nil || protocol.HoldsOut != holdsOut:
			case len(all[0].DataInputs) == 1:
				return b.curveFits(protocol, all)
			case len(all[0].DataInputs) > 1:
				return b.inputFits(protocol, all)
			}
		}
	}
	return nil
}

// inputAxis labels an input of a plain regression, or the time of a series.
func inputAxis(d result.Data, i int) figure.Axis {
	switch a := axis(d, i); {
	case d.Timed:
		return timeAxis(d)
	case a.Unit == "days":
		return figure.Axis{Label: a.Name, Clock: &figure.Clock{Step: 1, Dated: true}}
	default:
		return labelled(a)
	}
}

// dataPanel draws the data against one input, with any test data apart.
func dataPanel(d result.Data, protocol result.Protocol, p predicted, input int) figure.Panel {
	all := cloud("data", p.DataInputs[input].Values(), p.DataValue.Values())
	panel := figure.Panel{X: inputAxis(d, input), Y: figure.Axis{Label: d.Value}, Series: []figure.Series{all}}
	if !d.Unsplit && !protocol.HoldsOut {
		test := figure.Series{Name: "test data", Mark: all.Mark, Style: figure.Black, X: p.Inputs[input].Values(), Y: p.Observed.Values()}
		panel.Series = append(panel.Series, test)
	}
	return panel
}

func (b *builder) curveFits(protocol result.Protocol, all []predicted) []doc.Block {
	const fewForCurve = 40
	shown, d := first(all, mostFigures), b.DataOf(all[0].run)
	f := figure.Figure{Columns: 1 + len(shown)/4, Height: 2.4}
	atTargets := false
	for _, p := range shown {
		curve, style := p.Predictions, b.style(p.run.Model)
		if p.run.Details != nil && p.run.Details.Fit != nil {
			curve = *p.run.Details.Fit
		} else {
			atTargets = true
		}
		fit := figure.Series{Style: style, Solid: true, X: curve.Inputs[0].Values(), Y: curve.Mean.Values(), Low: curve.Low.Values(), High: curve.High.Values()}
		if len(fit.X) < fewForCurve {
			fit.Mark = figure.Dots
		}
		panel := dataPanel(d, protocol, p, 0)
		panel.Title, panel.Series = p.run.Label(), append(panel.Series, fit)
		f.Panels = append(f.Panels, panel)
	}
	caption := "The data, with the mean and the 95% interval of an observation under each model's first run, given its training data."
	if atTargets {
		caption = protocol.Title + ": the data, with the predictions of each model's first run and any 95% intervals that it gives."
	}
	return []doc.Block{doc.Figure{Name: "fit", Drawing: f, Caption: caption, Alt: "Dots of the data against their one input, with a curve and a band for each model."}}
}

// inputFits draws the predictions of the model that leads on the first metric against each input.
func (b *builder) inputFits(protocol result.Protocol, all []predicted) []doc.Block {
	p := slices.MinFunc(all, func(x, y predicted) int { return b.place(x.run.Model) - b.place(y.run.Model) })
	d := b.DataOf(p.run)
	var panels []figure.Panel
	for i, input := range p.Inputs {
		panel, means := dataPanel(d, protocol, p, i), cloud("predicted", input.Values(), p.Mean.Values())
		means.Style, means.Mark = 1, panel.Series[0].Mark // the colour stands out from grey and black
		panel.Series = append(panel.Series, means)
		panels = append(panels, panel)
	}
	inputs := "each input"
	if len(p.Inputs) < len(d.Axes) {
		inputs = fmt.Sprintf("the first %d of the %d inputs", len(p.Inputs), len(d.Axes))
	}
	return []doc.Block{doc.Figure{
		Name: "fit", Drawing: panelGrid(panels), Alt: "Dots of observed and predicted values against " + inputs + ".",
		Caption: fmt.Sprintf("%s: the data, and the predictions of %s, against %s. Each prediction uses all the inputs.", protocol.Title, p.run.Label(), inputs),
	}}
}
