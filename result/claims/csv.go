package claims

import (
	"encoding/csv"
	"io"
	"slices"

	"github.com/covlab/covlab/result"
)

// WriteCSV writes claims.csv: one row for each claim and combination of swept settings.
func WriteCSV(w io.Writer, r *result.Results) (err error) {
	defer result.CatchShelfError(&err)
	out := csv.NewWriter(w)
	result.WriteRow(out, slices.Concat([]string{"id", "published", "measured", "low", "high", "verdict"}, r.Swept))
	for _, m := range Verdicts(r) {
		measured := make([]string, 3)
		if m.Runs > 0 {
			measured = []string{result.FormatNumber(m.Value), result.FormatNumber(m.Low), result.FormatNumber(m.High)}
		}
		result.WriteRow(out, slices.Concat([]string{m.Claim.ID, string(m.Claim.Published)}, measured, []string{string(m.Verdict)}, r.SweptValues(m.Swept)))
	}
	return result.Flush(out)
}
