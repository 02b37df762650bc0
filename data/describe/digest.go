package describe

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/portable"
)

// tableDigest covers the values, times, positions and covariates as they were read. No arithmetic enters it, so it is the same on every CPU.
func tableDigest(t *table.Table) string {
	hash := sha256.New()
	fmt.Fprintln(hash, t.Clock.Origin, t.Clock.Size, len(t.Values))
	for _, s := range t.Stations {
		fmt.Fprintf(hash, "%q %v %v\n", s.Name, s.X, s.Y)
	}
	portable.Hash(hash, t.Sites, t.Steps)
	portable.Hash(hash, t.Values)
	portable.Hash(hash, t.InputValues...)
	portable.Hash(hash, t.Part)
	for _, covariate := range t.Covariates {
		portable.Hash(hash, covariate.Values)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
