package table

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/vec"
)

// Covariate is a column that explains part of the mean. It has no gaps: a record without it is dropped.
type Covariate struct {
	Name       string             // as the header spells it
	Categories []string           // sorted; nil for numbers
	Values     []float64          // by record, in the order of Records; for a category, its index
	ByStation  map[string]float64 // if it comes from the station table: of each station that has it, observed or not
}

// readCovariates reads the columns of Source.Covariates, from the observations or else from the station table.
func (t *Table) readCovariates(f *file, sites *stationTable) error {
	if len(t.Source.Covariates) == 0 {
		return nil
	}
	if len(t.Source.Covariates) > maxCovariates {
		return fmt.Errorf("data.covariates is past the limit of %d", maxCovariates)
	}
	rows := f.rowIndex()
	for _, name := range t.Source.Covariates {
		covariate, err := t.readCovariate(name, f, rows, sites)
		if err != nil {
			return fmt.Errorf("data.covariates: %w", err)
		}
		if slices.ContainsFunc(t.Covariates, func(other Covariate) bool { return other.Name == covariate.Name }) {
			return fmt.Errorf("data.covariates names column %q twice", covariate.Name)
		}
		t.Covariates = append(t.Covariates, covariate)
	}
	for k := range t.Covariates {
		if err := t.dropGaps(&t.Covariates[k]); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) readCovariate(name string, f *file, rows rowIndex, sites *stationTable) (Covariate, error) {
	c, err := f.column(name)
	if err != nil && sites != nil {
		inSites, lacking := sites.column(name)
		if lacking != nil {
			return Covariate{}, fmt.Errorf("%w; and %w", err, lacking)
		}
		return t.stationCovariate(sites, inSites)
	}
	if err != nil {
		return Covariate{}, err
	}
	if slices.Contains(f.measured, c) {
		return Covariate{}, fmt.Errorf("column %q holds the values, and so cannot be a covariate", f.header[c])
	}
	covariate, byRow, err := t.covariateColumn(f, c)
	if err != nil {
		return covariate, err
	}
	covariate.Values = rows.pick(byRow, t.Lines)
	for _, merge := range t.merges {
		cells := slices.Sorted(slices.Values(slices.DeleteFunc(rows.pick(byRow, merge.lines), math.IsNaN)))
		switch {
		case len(cells) == 0:
		case cells[0] == cells[len(cells)-1]:
			covariate.Values[merge.record] = cells[0]
		case covariate.Categories == nil:
			covariate.Values[merge.record] = vec.Sum(cells) / float64(len(cells))
		default:
			return covariate, f.errorAt(int(merge.lines[0]), "the rows that are merged for this station and time differ in category %q", covariate.Name)
		}
	}
	return covariate, nil
}

func (t *Table) stationCovariate(sites *stationTable, c int) (Covariate, error) {
	covariate, byRow, err := t.covariateColumn(sites.file, c)
	if err != nil {
		return covariate, err
	}
	covariate.ByStation = map[string]float64{}
	for row, name := range sites.byName.names {
		if math.IsNaN(byRow[row]) {
			continue
		}
		if other, seen := covariate.ByStation[name]; seen && other != byRow[row] {
			return covariate, sites.errorAt(sites.lines[row], "station %q comes again, with another %q", name, covariate.Name)
		}
		covariate.ByStation[name] = byRow[row]
	}
	bySite := slices.Repeat([]float64{math.NaN()}, len(t.Stations))
	for site, st := range t.Stations {
		if x, ok := covariate.ByStation[st.Name]; ok {
			bySite[site] = x
		}
	}
	covariate.Values = permuted(bySite, t.Sites)
	return covariate, nil
}

// covariateColumn reads a column as numbers or as categories, with an entry for each row.
func (t *Table) covariateColumn(f *file, c int) (covariate Covariate, byRow []float64, err error) {
	covariate.Name = f.header[c]
	if err := f.require(c); err != nil {
		return covariate, nil, err
	}
	if !f.holdsWords(c) {
		if byRow, err = f.numberColumn(c); err != nil {
			return covariate, nil, err
		}
		lines := f.rowIndex()
		return covariate, byRow, t.checkGapCodes(byRow, true, func(row int) string { return f.at(int(lines[row])) })
	}
	covariate.Categories, byRow, err = f.wordColumn(c)
	if n := len(covariate.Categories); err == nil && n > maxLevels {
		err = fmt.Errorf("column %q holds %d different words, past the limit of %d categories", covariate.Name, n, maxLevels)
	}
	spellings := map[string]string{}
	for _, category := range covariate.Categories {
		key := nameKey(category)
		if other, ok := spellings[key]; ok && key != "" {
			t.Warnings = append(t.Warnings, fmt.Sprintf("%q and %q count as different categories of %q.", other, category, covariate.Name))
		}
		spellings[key] = category
	}
	return covariate, byRow, err
}

// dropGaps leaves out the records that lack a covariate.
func (t *Table) dropGaps(covariate *Covariate) error {
	var kept []int
	for i, x := range covariate.Values {
		if !math.IsNaN(x) {
			kept = append(kept, i)
		}
	}
	gaps := len(t.Values) - len(kept)
	switch {
	case gaps == 0:
		return nil
	case len(kept) == 0:
		return fmt.Errorf("data.covariates: column %q has a gap wherever there is a value", covariate.Name)
	case t.Timed():
		first := slices.IndexFunc(covariate.Values, math.IsNaN)
		t.Warnings = append(t.Warnings, fmt.Sprintf("Values with no %q are left out: %d of %d, the first at station %q.",
			covariate.Name, gaps, len(t.Values), t.Stations[t.Sites[first]].Name))
	}
	t.dropped(gaps, "value", fmt.Sprintf("with a gap in %q", covariate.Name))
	t.selectRecords(kept)
	return nil
}

// readCovariates reads the table's covariates at the points. One that a point lacks is NaN.
func (p *PointFile) readCovariates(covariates []Covariate) error {
	for _, covariate := range covariates {
		values := slices.Repeat([]float64{math.NaN()}, len(p.Rows))
		c, err := p.file.column(covariate.Name)
		switch {
		case err != nil:
			err = nil
		case covariate.Categories == nil:
			values, err = p.file.numberColumn(c)
		default:
			err = p.readCategories(values, c, covariate)
		}
		if err != nil {
			return err
		}
		p.Covariates = append(p.Covariates, values)
	}
	return nil
}

func (p *PointFile) readCategories(dst []float64, c int, covariate Covariate) error {
	index := IndexNames(covariate.Categories)
	for i, cells := range p.Rows {
		if k, ok := index.Find(cells[c]); ok {
			dst[i] = float64(k)
		} else if !p.file.numbers.isGap(cells[c]) {
			return p.file.errorAt(p.lines[i], "the data have no category %q of %q%s",
				shortened(cells[c]), covariate.Name, settings.Suggest(cells[c], covariate.Categories))
		}
	}
	return nil
}

// candidates lists the columns, other than those that skip accepts, whose first rows hold numbers or a few repeated words.
func (f *file) candidates(skip func(c int) bool) (names []string) {
	isLabel := func(c int) bool {
		return f.countsRows(c) || slices.Contains(usualNames["station"], bareKey(f.header[c]))
	}
	for c, cells := range f.firstCells(func(c int) bool { return isLabel(c) || skip(c) }) {
		if len(cells) == 0 || marksParts(cells) {
			continue
		}
		numbers := !slices.ContainsFunc(cells, func(cell string) bool { _, ok := plainNumber(cell); return !ok })
		kinds := len(slices.Compact(slices.Sorted(slices.Values(cells))))
		if numbers || kinds > 1 && kinds <= maxCategories && 3*kinds <= len(cells) {
			names = append(names, f.header[c])
		}
	}
	return names
}

// firstCells yields each of the first columns that neither skip accepts nor a filter reads, with the cells
// of the first rows that are not gaps. The rows are read once, and only if some column is wanted.
func (f *file) firstCells(skip func(c int) bool) iter.Seq2[int, []string] {
	const mostColumns = 200
	columns := min(f.named, mostColumns)
	return func(yield func(int, []string) bool) {
		for c := range columns {
			if skip(c) || f.isFiltered(c) {
				continue
			}
			if f.sample == nil {
				f.sample = f.sampleCells(columns)
			}
			if !yield(c, f.sample[c]) {
				return
			}
		}
	}
}

func (f *file) sampleCells(columns int) [][]string {
	sample, rows := make([][]string, columns), 0
	f.scan(func(_ int, cells []string) bool {
		for c := range sample {
			if !f.numbers.isGap(cells[c]) {
				sample[c] = append(sample[c], cells[c])
			}
		}
		rows++
		return rows < sampleRows
	})
	return sample
}
