package report

import (
	"fmt"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// fieldMaps draws the data of a plain regression on two inputs, with each model's predictions, their sds and their errors.
func (b *builder) fieldMaps() []doc.Block {
	var blocks []doc.Block
	for _, protocol := range b.Glossary.Protocols {
		var runs []*result.Run
		var maps []result.FieldMaps
		for i := range b.Runs {
			for _, m := range b.Runs[i].Maps {
				if r := &b.Runs[i]; m.Protocol == protocol.Name && (runs == nil || r.Data == runs[0].Data) {
					runs, maps = append(runs, r), append(maps, m)
				}
			}
		}
		for i, r := range first(runs, mostFigures) {
			caption := fmt.Sprintf("%s, %s. The data, and the predictions with their errors (prediction less truth), as means over the points in %d by %d cells. "+
				"Grey cells have no value.", protocol.Title, r.Label(), maps[i].X.Count, maps[i].Y.Count)
			if len(runs) > 1 {
				caption += " The models share their colour scales."
			}
			blocks = append(blocks, doc.Figure{
				Name: fileName("field", protocol.Name, r.Model), Drawing: fieldFigure(b.DataOf(r), maps[i], first(maps, mostFigures)), Caption: caption,
				Alt: "Maps of the data, and of the predictions of " + r.Model + " and their errors.",
			})
		}
	}
	return blocks
}

// mostAspect is the largest ratio of a map's sides that is drawn to scale.
const mostAspect = 2.5

// mapHeight is that of a panel, two to a row, which holds a map of some extent and its colour bar.
func mapHeight(wide, tall float64) float64 {
	const mapWidth, margins = 1.85, 0.8 // inches
	if !(wide > tall) {
		return margins + mapWidth
	}
	return margins + mapWidth/min(wide/tall, mostAspect)
}

// fieldFigure draws one model's maps on the colour scales of all. A model that strays far past the data's range does not set them.
func fieldFigure(d result.Data, own result.FieldMaps, all []result.FieldMaps) figure.Figure {
	var values, sds, errs []float64
	for _, m := range all {
		if width := m.Data.High - m.Data.Low; max(-m.Error.Low, m.Error.High) > 2*width {
			continue
		}
		values, errs = append(values, m.Data.Low, m.Data.High, m.Mean.Low, m.Mean.High), append(errs, m.Error.Low, m.Error.High)
		sds = append(sds, 0, m.SD.High)
	}
	f := figure.Figure{Height: mapHeight(own.X.Last-own.X.First, own.Y.Last-own.Y.First)}
	add := func(title string, layer result.Layer, heat figure.Heat) {
		if len(layer.Levels) != own.X.Count*own.Y.Count {
			return
		}
		heat.Label, heat.X, heat.Y, heat.Values, heat.Blocks = d.Value, own.X.Edges(), own.Y.Edges(), layer.Values(), true
		f.Panels = append(f.Panels, figure.Panel{Title: title, X: labelled(axis(d, 0)), Y: labelled(axis(d, 1)), Square: true, Heat: &heat})
	}
	add("Data", own.Data, figure.Heat{Covers: values})
	add("Prediction", own.Mean, figure.Heat{Covers: values})
	add("Standard deviation", own.SD, figure.Heat{Covers: sds})
	add("Error", own.Error, figure.Heat{Covers: errs, Signed: true})
	return f
}
