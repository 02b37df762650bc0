package describe

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/covlab/covlab/data/table"
)

// tableDigest covers the values, times, positions and covariates as they were read. No arithmetic enters it, so it is the same on every CPU.
func tableDigest(t *table.Table) string {
	hash := sha256.New()
	fmt.Fprintln(hash, t.Clock.Origin, t.Clock.Size, len(t.Values))
	for _, s := range t.Stations {
		fmt.Fprintf(hash, "%q %v %v\n", s.Name, s.X, s.Y)
	}
	columns := []any{t.Sites, t.Steps, t.Values}
	for _, input := range t.InputValues {
		columns = append(columns, input)
	}
	if t.Part != nil {
		columns = append(columns, t.Part)
	}
	for _, covariate := range t.Covariates {
		columns = append(columns, covariate.Values)
	}
	for _, column := range columns {
		_ = binary.Write(hash, binary.LittleEndian, column) // a hash takes any slice of numbers
	}
	return hex.EncodeToString(hash.Sum(nil))
}
