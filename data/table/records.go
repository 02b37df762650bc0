package table

// Records holds the observed values, each with its site, its time step and the line that it came from.
type Records struct {
	Sites, Steps, Lines []int32
	Values              []float64
}

func newRecords(room int) Records {
	return Records{make([]int32, 0, room), make([]int32, 0, room), make([]int32, 0, room), make([]float64, 0, room)}
}

func (r *Records) add(site, step, line int32, value float64) {
	r.Sites, r.Steps, r.Lines, r.Values = append(r.Sites, site), append(r.Steps, step), append(r.Lines, line), append(r.Values, value)
}

// set makes record i a copy of record k of from.
func (r *Records) set(i int, from *Records, k int) {
	r.Sites[i], r.Steps[i], r.Lines[i], r.Values[i] = from.Sites[k], from.Steps[k], from.Lines[k], from.Values[k]
}

// first returns a view of the first n records.
func (r *Records) first(n int) Records {
	return Records{r.Sites[:n], r.Steps[:n], r.Lines[:n], r.Values[:n]}
}

// Filter returns a copy with the records that keep accepts.
func (r *Records) Filter(keep func(i int) bool) Records {
	kept := newRecords(len(r.Values))
	for i, value := range r.Values {
		if keep(i) {
			kept.add(r.Sites[i], r.Steps[i], r.Lines[i], value)
		}
	}
	return kept
}

// selectRecords keeps the listed records, in that order, with all that the table holds for each.
func (t *Table) selectRecords(order []int) {
	t.Records = Records{permuted(t.Sites, order), permuted(t.Steps, order), permuted(t.Lines, order), permuted(t.Values, order)}
	for a, axis := range t.InputValues {
		t.InputValues[a] = permuted(axis, order)
	}
	for _, labels := range []*[]int32{&t.Part, &t.Replicates, &t.Group} {
		if *labels != nil {
			*labels = permuted(*labels, order)
		}
	}
	for k, covariate := range t.Covariates {
		t.Covariates[k].Values = permuted(covariate.Values, order)
	}
}

func permuted[T any, I int | int32](values []T, order []I) []T {
	result := make([]T, len(order))
	for k, i := range order {
		result[k] = values[i]
	}
	return result
}
