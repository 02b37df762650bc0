package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// formulas defines the metrics that have more than one convention.
var formulas = []struct {
	metric  string
	words   doc.Paragraph
	formula doc.Formula
}{
	{
		"mse", "A subsample's outputs are predicted from its inputs y, with the nugget on the diagonal of the inputs' matrix:",
		`\mathrm{prediction} = K_{\mathrm{oi}} K_{\mathrm{ii}}^{-1} y`,
	},
	{
		"loglik", "The log density of n values y, with their symmetrised matrix K:",
		`\mathrm{loglik} = -(\log \det K + y^{\top} K^{-1} y + n \log 2\pi) / 2`,
	},
	{
		"loglik_concentrated", "The concentrated log-likelihood takes the best scale for K and drops the constants:",
		`\mathrm{concentrated} = -(\log \det K + n \log (y^{\top} K^{-1} y / n)) / 2`,
	},
}

func (b *builder) methods() []doc.Block {
	if !slices.ContainsFunc(b.Runs, func(r result.Run) bool { return r.Status == result.OK }) {
		return nil
	}
	blocks := append(b.modelMethods(), b.protocolMethods()...)
	if b.parts == nil { // in a suite, a meaning can differ between data sets, and their tables give it
		var meanings doc.List
		for _, metric := range b.Metrics {
			meanings = append(meanings, metric+": the "+sentence(b.metric(metric).Meaning))
		}
		blocks = append(blocks, doc.Paragraph("The scores are:"), meanings)
	}
	if scales := b.scales(); scales != "" {
		blocks = append(blocks, doc.Paragraph(scales))
	}
	for _, f := range formulas {
		if slices.Contains(b.Metrics, f.metric) {
			blocks = append(blocks, f.words, f.formula)
		}
	}
	if slices.ContainsFunc(b.Metrics, b.everShifted) {
		blocks = append(blocks, doc.Paragraph("A kernel that is not a covariance has its diagonal raised until the smallest eigenvalue reaches eigen_floor:"),
			doc.Formula(`\mathrm{shift} = \max(0, \mathrm{floor} - \lambda_{\mathrm{min}})`))
	}
	if b.HasSplits() {
		blocks = append(blocks, doc.Paragraph("Over J splits, a score or a paired difference is the mean of the splits' own, which have variance s squared. "+
			"Their training sets overlap, so the variance of that mean is Nadeau and Bengio's:"),
			doc.Formula(`v_{\mathrm{splits}} = (1 / J + n_{\mathrm{test}} / n_{\mathrm{train}}) s^{2}`),
			doc.Paragraph("IQM, the interquartile mean, is then that of the middle half of the runs. P(improvement) compares a model with the baseline within each split, and has Wilson's interval for the number of splits."))
	}
	return append(blocks, b.intervalMethods()...)
}

// protocolMethods says how each kind of score was come by. In a suite, data sets that differ in that are named.
func (b *builder) protocolMethods() (blocks []doc.Block) {
	type method struct{ text, dataset string }
	var all []method
	parts := b.parts
	if parts == nil {
		parts = []*builder{b}
	}
	for _, part := range parts {
		for _, p := range part.Glossary.Protocols {
			if p.Method != "" {
				all = append(all, method{p.Title + ". " + p.Method, part.Name})
			}
		}
	}
	for _, alike := range first(result.Partition(all, func(m method) string { return m.text }), mostNotes) {
		var names []string
		for _, m := range alike {
			names = append(names, m.dataset)
		}
		blocks = append(blocks, doc.Paragraph(prose(alike[0].text, only(len(alike) < len(parts), "Data sets: "+sentence(listed(names))),
			only(slices.ContainsFunc(b.Swept, func(key string) bool { return strings.HasPrefix(key, "eval.") }), "That is at the first setting of the scoring."))))
	}
	if subsampled := b.metricsWhere(func(m result.Metric) bool { return b.Glossary.ProtocolOf(m.Name).Subsampled }); len(subsampled) > 0 {
		blocks = append(blocks, doc.Paragraph(fmt.Sprintf("For %s, every model is scored on the same random subsamples of the scored data (eval.subsamples = %s).",
			listed(subsampled), b.setting(experimentOf(b.Results), "eval.subsamples"))))
	}
	return blocks
}

// intervalMethods describes the sources of uncertainty that the runs have.
func (b *builder) intervalMethods() (blocks []doc.Block) {
	var seeds, inBlocks, calendar, stations bool
	for _, g := range b.groups {
		seeds = seeds || finishedSeeds(g) > 1
		for _, metric := range b.Metrics {
			for _, r := range firstPlain(g, metric) {
				score := r.Whole()
				inBlocks, stations = inBlocks || len(score.Blocks.Sums) > 1 && !b.HasSplits(), stations || len(score.StationBlocks.Sums) > 1
				calendar = calendar || score.BlockUnit == result.CalendarBlocks
			}
		}
	}
	var leftOut, terms []string
	source := func(present bool, unit, name, variance string) {
		if present {
			leftOut, terms = append(leftOut, "each "+unit), append(terms, `t_{\mathrm{`+name+`}}^{2} `+variance)
		}
	}
	variance := func(name string) string {
		if seeds {
			return `\max(0, v_{\mathrm{` + name + `}} - v_{\mathrm{both}})`
		}
		return `v_{\mathrm{` + name + `}}`
	}
	source(seeds, "seed", "seeds", `v_{\mathrm{seeds}}`)
	source(inBlocks, "block of the scored data", "blocks", variance("blocks"))
	source(stations, "left-out station", "stations", variance("stations"))
	if terms == nil {
		return nil
	}
	blocks = append(blocks, doc.Paragraph(prose(
		"Intervals come from a jackknife, which drops "+listed(leftOut)+" in turn from all the models at once, so that differences are paired.",
		only(inBlocks && calendar, "Blocks are stretches of time, merged where neighbours are correlated."),
		only(seeds && len(terms) > 1, "The variance over seeds already holds their interaction with the data, which is taken out of the other variances."),
		"No interval leaves the range of its metric. With v the jackknife's variance and t Student's quantile for its count:",
	)), doc.Formula(`\mathrm{estimate} \pm (`+strings.Join(terms, " + ")+`)^{1/2}`))
	if seeds {
		blocks = append(blocks, doc.Paragraph(prose("Where one run lies far from the other seeds, the end of the interval that faces away from it is taken without it.",
			only(!b.HasSplits(), "IQM, the interquartile mean, is the mean of the middle half of the seeds. P(improvement) is the chance that a run of the model beats a run of the baseline, "+
				"over all pairs of their seeds, with Wilson's interval for the smaller number of seeds."))))
	}
	return blocks
}

// everShifted reports whether a shift entered any run's score on a metric.
func (b *builder) everShifted(metric string) bool {
	return slices.ContainsFunc(b.Runs, func(r result.Run) bool {
		score, _ := r.Score(metric)
		return score.Floor > 0
	})
}

func (b *builder) repeat() []doc.Block {
	blocks := []doc.Block{doc.Paragraph("This command repeats the experiment:"), doc.Code(b.Command)}
	var digests []string
	for _, runs := range first(result.Partition(pointers(b.Runs), func(r *result.Run) string { return r.Data }), mostRows) {
		d, shared := b.DataOf(runs[0]), result.Describe((&result.Group{Swept: runs[0].Swept}).Shared())
		digests = append(digests, d.Digest+"  "+strings.Join(distinct([]string{d.Source, shared, only(runs[0].Split.Name != "", "split "+runs[0].Split.Name)}), ", "))
	}
	return append(blocks,
		doc.Paragraph("The digest of the prepared data is:"), doc.Code(strings.Join(digests, "\n")),
		doc.Paragraph("The experiment, with its defaults filled in, is:"), doc.Code(b.Experiment),
	)
}
