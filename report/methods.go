package report

import (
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
	var blocks []doc.Block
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
			"Their training sets overlap, so the variance of that mean, which takes the place of the blocks' below, is Nadeau and Bengio's:"),
			doc.Formula(`v_{\mathrm{splits}} = (1 / J + n_{\mathrm{test}} / n_{\mathrm{train}}) s^{2}`))
	}
	return append(blocks,
		doc.Paragraph("Intervals come from a jackknife. Each seed is left out in turn, and so is each block of the scored data, from all the models at once; "+
			"so differences are paired in both. Calendar blocks are several windows long, because subsamples that overlap in time are not independent, and are merged where neighbours are correlated. "+
			"The variance over blocks is cleared of the interaction that both variances contain, and each has Student's t for its own count:"),
		doc.Formula(`\mathrm{estimate} \pm (t_{\mathrm{seeds}}^{2} v_{\mathrm{seeds}} + t_{\mathrm{blocks}}^{2} \max(0, v_{\mathrm{blocks}} - v_{\mathrm{both}}))^{1/2}`),
		doc.Paragraph("Left-out stations add a term like that of the blocks. Where one run lies far from the other seeds, the end of the interval that faces away from it is taken without it. "+
			"No interval leaves the range of its metric."),
		doc.Paragraph("IQM, the interquartile mean, is the mean of the middle half of the seeds. P(improvement) is the chance that a run of the model beats a run of the baseline, "+
			"over all pairs of their seeds, with Wilson's interval for the smaller number of seeds."),
	)
}

// everShifted reports whether a shift entered any run's score on a metric.
func (b *builder) everShifted(metric string) bool {
	return slices.ContainsFunc(b.Runs, func(r result.Run) bool { return r.Scores[metric].Floor > 0 })
}

func (b *builder) repeat() []doc.Block {
	blocks := []doc.Block{doc.Paragraph("This command repeats the experiment:"), doc.Code(b.Command)}
	var digests []string
	for _, d := range first(b.Data, mostRows) {
		digests = append(digests, d.Digest+"  "+d.Source)
	}
	return append(blocks,
		doc.Paragraph("The digest of the prepared data is:"), doc.Code(strings.Join(digests, "\n")),
		doc.Paragraph("The experiment, with its defaults filled in, is:"), doc.Code(b.Experiment),
	)
}
