package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
)

// inPercent reports whether a quantity is read in percent.
func inPercent(q result.Quantity) bool { return q.Summary == result.Gain || q.Summary == result.Share }

// resolution is the uncertainty that a measurement is rounded to. An exact one shows how near it came to its claim.
func resolution(m claims.Measurement) float64 {
	if half := halfWidth(m.Estimate); half > 0 || m.Claim == nil {
		return half
	}
	return (m.Claim.Accept[1] - m.Claim.Accept[0]) / 30
}

func amount(m claims.Measurement, x float64) string {
	switch {
	case m.Quantity.Summary == result.Share:
		return rounded(100*x, 6) + "%"
	case inPercent(m.Quantity):
		return rounded(100*x, 100*resolution(m)) + "%"
	}
	return rounded(x, resolution(m))
}

func statedAmount(q result.Quantity, x float64) string {
	if inPercent(q) {
		return stated(100*x) + "%"
	}
	return stated(x)
}

// word writes one field of a measurement, for a table or for a study's prose.
func word(m claims.Measurement, field string) string {
	switch field {
	case "size":
		return amount(m, math.Abs(m.Value))
	case "interval":
		return amount(m, m.Low) + " to " + amount(m, m.High)
	case "min":
		return brief(m.Min)
	case "max":
		return brief(m.Max)
	case "runs":
		return strconv.Itoa(m.Runs)
	case "verdict":
		return string(m.Verdict)
	case "published":
		if x, ok := m.Claim.Published.Number(); ok {
			return statedAmount(m.Quantity, x)
		}
		return string(m.Claim.Published)
	}
	// Against several rivals, a share is of pairs and not of runs.
	if met := m.Value * float64(m.Runs); m.Quantity.Summary == result.Share && m.Rivals <= 1 && math.Abs(met-math.Round(met)) < 1e-9 {
		return fmt.Sprintf("%.0f of %d", met, m.Runs)
	}
	return amount(m, m.Value)
}

func accepted(c *result.Claim) string {
	low, high := statedAmount(c.Quantity, c.Accept[0]), statedAmount(c.Quantity, c.Accept[1])
	if m := (claims.Measurement{Quantity: c.Quantity, Claim: c}); len(low) > len(amount(m, c.Accept[0]))+2 {
		low, high = amount(m, c.Accept[0]), amount(m, c.Accept[1])
	}
	if c.Exclusive {
		return "over " + low + ", under " + high
	}
	return low + " to " + high
}

func verdictCell(m claims.Measurement) doc.Cell {
	tones := map[claims.Verdict]doc.Tone{claims.Reproduced: doc.Good, claims.NotReproduced: doc.Bad, claims.Inconclusive: doc.Unsure}
	cell := doc.Cell{Text: string(m.Verdict), Tone: tones[m.Verdict]}
	if m.Claim.Calibrated {
		cell.Text += " (calibrated)"
	}
	return cell
}

func (b *builder) claimsAreSwept() bool {
	return slices.ContainsFunc(b.Study.Claims, func(c result.Claim) bool { return len(b.measured[c.ID]) > 1 })
}

func (b *builder) claims() []doc.Block {
	blocks := b.verdictSummary(true)
	if b.claimsAreSwept() {
		for _, c := range b.Study.Claims {
			if verdictsVary(b.measured[c.ID]) {
				blocks = append(blocks, b.verdicts(fileName("claim", c.ID), "The claim "+c.ID+" at each setting.", b.measured[c.ID], true)...)
			}
		}
	}
	t := doc.Table{Name: "claim-definitions", Caption: "What each claim measures, and the assumptions that it rests on.", Header: []string{"Claim", "Statement", "Measured as", "Rests on"}}
	for _, c := range b.Study.Claims {
		t.Rows = append(t.Rows, texts(c.ID, c.Text, definition(c.InFull(b.Glossary.Tags)), strings.Join(c.Assumptions, ", ")))
	}
	return append(blocks, finish(t)...)
}

// verdictSummary has one row for each claim, in a sweep too.
func (b *builder) verdictSummary(detailed bool) []doc.Block {
	if !b.claimsAreSwept() {
		var all []claims.Measurement
		for _, c := range b.Study.Claims {
			all = append(all, b.measured[c.ID]...)
		}
		return b.verdicts("claims", "The published claims and their verdicts.", all, detailed)
	}
	t := doc.Table{
		Name: "claims", Caption: "The published claims, with the number of swept settings that give each verdict.",
		Header: []string{"Claim", "Published", "Measured", "Reproduced", "Not reproduced", "Inconclusive", "Verdict turns on"},
		Notes:  []string{"Each setting is judged by itself; claims.csv has them all. A verdict turns on a key when changing that key alone can change it."},
	}
	var metrics []string
	for _, c := range b.Study.Claims {
		if !inPercent(c.Quantity) {
			metrics = append(metrics, c.Metric)
		}
		all := b.measured[c.ID]
		counts := map[claims.Verdict]int{}
		var values []float64
		for _, m := range all {
			counts[m.Verdict]++
			if m.Runs > 0 {
				values = append(values, m.Value)
			}
		}
		measured := "none"
		if values != nil {
			m := all[slices.IndexFunc(all, func(m claims.Measurement) bool { return m.Runs > 0 })]
			measured = strings.Join(distinct([]string{amount(m, slices.Min(values)), amount(m, slices.Max(values))}), " to ")
		}
		t.Rows = append(t.Rows, append(texts(c.ID, word(all[0], "published"), measured),
			countCell(counts[claims.Reproduced]), countCell(counts[claims.NotReproduced]), countCell(counts[claims.Inconclusive]), text(strings.Join(b.turnsOn(all), ", "))))
	}
	t.Notes = append(t.Notes, b.unitNote(metrics...))
	return finish(t)
}

func verdictsVary(all []claims.Measurement) bool {
	return slices.ContainsFunc(all, func(m claims.Measurement) bool { return m.Verdict != all[0].Verdict })
}

func (b *builder) turnsOn(all []claims.Measurement) []string {
	return slices.DeleteFunc(slices.Clone(b.Swept), func(key string) bool {
		alike := result.Partition(all, func(m claims.Measurement) string { return result.Key("", result.Without(m.Swept, key)) })
		return !slices.ContainsFunc(alike, verdictsVary)
	})
}

func (b *builder) verdicts(name, caption string, all []claims.Measurement, detailed bool) []doc.Block {
	t := doc.Table{
		Name: name, Caption: caption,
		Header: slices.Concat([]string{"Claim"}, b.Swept, []string{"Published", "Accepted", "Measured", "95% interval", "Verdict", "Unit"}),
	}
	var over resampling
	var notes, metrics []string
	shares := ""
	for _, m := range all {
		measured, interval := text("none"), doc.Cell{}
		if m.Runs > 0 {
			measured = numeric(word(m, "value"), m.Value)
			over.add(m.Estimate)
		}
		if m.Low < m.High {
			interval = numeric(word(m, "interval"), m.Low)
		}
		published := doc.Cell{Text: word(m, "published")}
		published.Value, published.Numeric = m.Claim.Published.Number()
		t.Rows = append(t.Rows, slices.Concat(texts(m.Claim.ID), b.settingCells(m.Swept),
			[]doc.Cell{published, numeric(accepted(m.Claim), m.Claim.Accept[0]), measured, interval, verdictCell(m), text(only(detailed, b.claimUnit(m)))}))
		for _, note := range m.Notes {
			notes = append(notes, strings.TrimSpace(m.Claim.ID+" "+result.Describe(m.Swept))+": "+sentence(note))
		}
		if !inPercent(m.Quantity) {
			metrics = append(metrics, m.Quantity.Metric)
		}
		if m.Quantity.Summary == result.Share {
			shares = " Shares of seeds have Wilson's interval."
		}
		if m.Claim.Calibrated {
			t.Notes = []string{"A calibrated claim was used to choose an assumption, so it is not independent evidence."}
		}
	}
	t.Notes = append(t.Notes, b.unitNote(metrics...))
	if detailed {
		t.Notes = append(t.Notes, over.note()+shares+" A claim is about these data, so periods and stations are not resampled, and splits or test rows only if they were drawn at random. It is inconclusive when its interval straddles an end of the accepted range.")
	}
	t.Notes = append(t.Notes, remarks(notes)...)
	return finish(t)
}

// definition says in words what a quantity reads from the runs.
func definition(q result.Quantity) string {
	subject := q.Model
	if len(q.Where) > 0 {
		subject += " (" + q.DescribeWhere() + ")"
	}
	rival := strings.TrimSpace(q.Versus + " " + q.VersusMetric)
	var conditions []string
	if q.Above != nil {
		conditions = append(conditions, "above "+stated(*q.Above))
	}
	if q.Below != nil {
		conditions = append(conditions, "below "+stated(*q.Below))
	}
	switch {
	case q.Summary == result.Gain:
		return fmt.Sprintf("gain in %s of %s over %s", q.Metric, subject, rival)
	case q.Summary == result.Difference:
		return fmt.Sprintf("%s of %s less that of %s", q.Metric, subject, rival)
	case q.Summary == result.Share && q.Versus != "":
		return fmt.Sprintf("share of runs of %s that beat %s in %s", subject, rival, q.Metric)
	case q.Summary == result.Share:
		return fmt.Sprintf("share of runs of %s with %s %s", subject, q.Metric, listed(distinct(append(conditions, string(q.Equals)))))
	}
	return fmt.Sprintf("mean %s of %s", q.Metric, subject)
}
