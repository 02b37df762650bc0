package table

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// errNoMatch is the error of a pattern whose files are absent.
var errNoMatch = errors.New("no file matches")

// checkOrigin compares the values read with Source.Digest. If they differ, or a file is absent, it says where to get the data.
func (s Source) checkOrigin(t *Table, err error) error {
	if err == nil && s.Digest != "" {
		if got := t.valuesDigest(); got != strings.ToLower(s.Digest) {
			err = fmt.Errorf("%s does not hold the data that this experiment is about: the digest of its %s is %q, and data.digest is %q",
				t.Name, Counted(len(t.Values), "value"), got, s.Digest)
		}
	} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errNoMatch) {
		return err
	}
	if err == nil || s.Origin == "" {
		return err
	}
	return fmt.Errorf("%w\n\n%s", err, strings.TrimSpace(s.Origin))
}

// valuesDigest covers each value with its inputs or its place and time, its covariates, and its part or fold.
// Numbers count to ten significant digits, so that it does not depend on the program that converted the data.
func (t *Table) valuesDigest() string {
	rows := make([]string, len(t.Values))
	var row []byte
	add := func(x float64) { row = append(strconv.AppendFloat(row, x, 'e', 9, 64), ' ') }
	for i, value := range t.Values {
		row = row[:0]
		if t.Timed() {
			station := t.Stations[t.Sites[i]]
			add(station.X)
			add(station.Y)
			add(float64(t.Steps[i]))
		}
		for _, axis := range t.InputValues {
			add(axis[i])
		}
		for _, covariate := range t.Covariates {
			add(covariate.Values[i])
		}
		if t.Part != nil {
			add(float64(t.Part[i]))
		}
		add(value)
		rows[i] = string(row)
	}
	slices.Sort(rows)
	sum := sha256.Sum256([]byte(strings.Join(rows, "\n")))
	return fmt.Sprintf("%x", sum[:8])
}
