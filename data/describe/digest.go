package describe

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"github.com/covlab/covlab/data/table"
)

// tableDigest covers the values, times, positions and covariates as they were read. No arithmetic enters it, so it is the same on every CPU.
func tableDigest(t *table.Table) string {
	hash := sha256.New()
	fmt.Fprintln(hash, t.Clock.Origin, t.Clock.Size, len(t.Values))
	for _, s := range t.Stations {
		fmt.Fprintf(hash, "%q %v %v\n", s.Name, s.X, s.Y)
	}
	hashColumns(hash, t.Sites, t.Steps)
	hashColumns(hash, t.Values)
	hashColumns(hash, t.InputValues...)
	hashColumns(hash, t.Part)
	for _, covariate := range t.Covariates {
		hashColumns(hash, covariate.Values)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func hashColumns[T int32 | float64](hash io.Writer, columns ...[]T) {
	var buffer []byte
	for _, column := range columns {
		for chunk := range slices.Chunk(column, 4096) {
			buffer, _ = binary.Append(buffer[:0], binary.LittleEndian, chunk) // it takes any slice of numbers
			_, _ = hash.Write(buffer)
		}
	}
}
