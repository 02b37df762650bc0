package data

// records holds values as they were read, with the lines that they came from.
type records struct {
	site, step, line []int32
	value            []float64
}

func newRecords(room int) records {
	return records{make([]int32, 0, room), make([]int32, 0, room), make([]int32, 0, room), make([]float64, 0, room)}
}

func (r *records) add(site, step, line int32, value float64) {
	r.site, r.step, r.line, r.value = append(r.site, site), append(r.step, step), append(r.line, line), append(r.value, value)
}

// set makes record i a copy of record k of from.
func (r *records) set(i int, from *records, k int) {
	r.site[i], r.step[i], r.line[i], r.value[i] = from.site[k], from.step[k], from.line[k], from.value[k]
}

// first returns a view of the first n records.
func (r *records) first(n int) records {
	return records{r.site[:n], r.step[:n], r.line[:n], r.value[:n]}
}

// filter returns a copy with the records that keep accepts.
func (r *records) filter(keep func(i int) bool) records {
	kept := newRecords(len(r.value))
	for i, value := range r.value {
		if keep(i) {
			kept.add(r.site[i], r.step[i], r.line[i], value)
		}
	}
	return kept
}
