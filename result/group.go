package result

import (
	"slices"
	"strconv"
	"strings"
)

// Group holds the runs of one model at one choice of swept settings. They differ only in their seed and their split.
type Group struct {
	Model string
	Swept []Setting
	Runs  []*Run
}

// Groups divides the runs, in plan order.
func (r *Results) Groups() []*Group {
	runs := make([]*Run, len(r.Runs))
	for i := range runs {
		runs[i] = &r.Runs[i]
	}
	var groups []*Group
	for _, alike := range Partition(runs, func(r *Run) string { return Key(r.Model, r.Swept) }) {
		groups = append(groups, &Group{Model: alike[0].Model, Swept: alike[0].Swept, Runs: alike})
	}
	return groups
}

// Key is equal for equal models and settings, in whatever order the settings come.
func Key(model string, swept []Setting) string {
	parts := make([]string, len(swept))
	for i, s := range swept {
		parts[i] = strconv.Quote(s.Key) + strconv.Quote(s.Value)
	}
	slices.Sort(parts)
	return strconv.Quote(model) + strings.Join(parts, "")
}

// Lookup returns the value of a swept key.
func Lookup(swept []Setting, key string) (string, bool) {
	for _, s := range swept {
		if s.Key == key {
			return s.Value, true
		}
	}
	return "", false
}

// Agrees reports whether no key is swept to different values in the two groups.
func (g *Group) Agrees(other *Group) bool {
	return !slices.ContainsFunc(g.Swept, func(s Setting) bool {
		value, ok := Lookup(other.Swept, s.Key)
		return ok && value != s.Value
	})
}

// Label names the group in messages and figures: "neural hidden=5".
func (g *Group) Label() string { return strings.TrimSpace(g.Model + " " + Describe(g.Swept)) }

// Label names the run in messages and golden files: "neural hidden=5 seed=1".
func (r *Run) Label() string {
	g := Group{Model: r.Model, Swept: r.Swept}
	label := g.Label()
	if r.Split.Name != "" {
		label += " split=" + r.Split.Name
	}
	if r.Seed != nil {
		label += " seed=" + r.SeedText()
	}
	return label
}

// Describe writes settings as "hidden=5 nugget=0.01".
func Describe(swept []Setting) string {
	words := make([]string, len(swept))
	for i, s := range swept {
		words[i] = s.Key + "=" + s.Value
	}
	return strings.Join(words, " ")
}

// IsShared reports whether a swept key belongs to the data, the sampling or the scoring, and not to one model.
func IsShared(key string) bool {
	table, _, _ := strings.Cut(key, ".")
	return key == DatasetKey || table == "data" || table == "sampling" || table == "eval"
}

// CutModelKey parts NAME.key. A model's name may hold dots; of its keys only a program's options do, as in forest.options.depth.
func CutModelKey(path string) (model, key string, found bool) {
	if model, option, found := strings.Cut(path, ".options."); found {
		return model, "options." + option, true
	}
	return strings.CutLast(path, ".")
}

// Shared returns the group's settings that do not belong to its model.
func (g *Group) Shared() []Setting {
	return slices.DeleteFunc(slices.Clone(g.Swept), func(s Setting) bool { return !IsShared(s.Key) })
}

// Without returns the settings other than those with the keys.
func Without(swept []Setting, keys ...string) []Setting {
	return slices.DeleteFunc(slices.Clone(swept), func(s Setting) bool { return slices.Contains(keys, s.Key) })
}

// Partition divides items by a key, in order of first appearance.
func Partition[T any](items []T, key func(T) string) [][]T {
	index, partOf := map[string]int{}, make([]int, len(items))
	var sizes []int
	for i, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], sizes = len(sizes), append(sizes, 0)
		}
		partOf[i] = index[k]
		sizes[partOf[i]]++
	}
	var parts [][]T
	for i, item := range items {
		if partOf[i] == len(parts) {
			parts = append(parts, make([]T, 0, sizes[partOf[i]]))
		}
		parts[partOf[i]] = append(parts[partOf[i]], item)
	}
	return parts
}

// Count returns the number of runs with a status.
func (g *Group) Count(status Status) int {
	return g.CountFunc(func(r *Run) bool { return r.Status == status })
}

// CountTagged returns the number of finished runs whose tag has a value.
func (g *Group) CountTagged(tag, value string) int {
	return g.CountFunc(func(r *Run) bool { return r.Status == OK && r.Tags[tag] == value })
}

// CountFunc returns the number of runs that meet a condition.
func (g *Group) CountFunc(meets func(*Run) bool) int {
	n := 0
	for _, run := range g.Runs {
		if meets(run) {
			n++
		}
	}
	return n
}

// Finished reports whether no run diverged or failed.
func (g *Group) Finished() bool { return g.Count(OK) == len(g.Runs) }

// Plain returns the group's scores, without the likelihoods that needed a shift: see Sample.Split.
func (g *Group) Plain(metric string) Sample {
	plain, _ := SampleOf(g.Runs, metric).Split()
	return plain
}
