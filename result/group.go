package result

import (
	"slices"
	"strconv"
	"strings"
)

// Group holds the runs of one model at one choice of swept settings. They differ only in their seed.
type Group struct {
	Model string
	Swept []Setting
	Runs  []*Run
}

// Groups parts the runs, in plan order.
func (r *Results) Groups() []*Group {
	var groups []*Group
	byKey := map[string]*Group{}
	for i := range r.Runs {
		run := &r.Runs[i]
		key := Key(run.Model, run.Swept)
		if byKey[key] == nil {
			byKey[key] = &Group{Model: run.Model, Swept: run.Swept}
			groups = append(groups, byKey[key])
		}
		byKey[key].Runs = append(byKey[key].Runs, run)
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

// Count returns the number of runs with a status or in a basin.
func (g *Group) Count(statusOrBasin string) int {
	n := 0
	for _, run := range g.Runs {
		if string(run.Status) == statusOrBasin || run.Status == OK && run.Basin == statusOrBasin {
			n++
		}
	}
	return n
}
