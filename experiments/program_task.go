package experiments

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/columns"
	"github.com/covlab/covlab/internal/program"
	"github.com/covlab/covlab/result"
)

// taskVersion is that of the files that a program is given.
const taskVersion = 1

// taskHead is task.json.
type taskHead struct {
	Version    int      `json:"version"`
	Protocol   string   `json:"protocol"`
	Seed       *int64   `json:"seed"`
	Options    any      `json:"options"`
	Value      string   `json:"value"`
	Inputs     []string `json:"inputs"`
	Covariates []string `json:"covariates"`
}

// programTask is a fold as a program is given it. Its rows are numbers among the observations of the fold's data.
type programTask struct {
	fold                    eval.Fold
	head                    taskHead
	known                   columns.List // all but the value
	train, context, targets []int
	rolling                 bool // the targets are among the context
}

func newProgramTask(f eval.Fold, seed *int64, options any) *programTask {
	all := f.Data.All
	t := &programTask{
		fold: f, train: all.IndexOf(f.Train), context: all.IndexOf(f.Given), targets: all.IndexOf(f.Targets),
		rolling: overlap(all, f.Targets, f.Given),
	}
	t.known, t.head = taskColumns(f.Data)
	t.head.Version, t.head.Protocol, t.head.Seed, t.head.Options = taskVersion, f.Protocol, seed, options
	if f.Window != nil {
		return t
	}
	t.context = slices.DeleteFunc(t.context, func(i int) bool { return isAmong(i, t.train) })
	if f.Protocol == eval.Forecasts {
		t.head.Protocol = "holdout"
	}
	return t
}

func isAmong(i int, sorted []int) bool {
	_, found := slices.BinarySearch(sorted, i)
	return found
}

// overlap reports whether two parts of the observations have one in common.
func overlap(all, a, b *data.Observations) bool {
	inB := all.IndexOf(b)
	return slices.ContainsFunc(all.IndexOf(a), func(i int) bool { return isAmong(i, inB) })
}

// plain returns the task with the data's own values.
func (t *programTask) plain() program.Task { return t.withContext(t.fold.Data.Original) }

// blind returns a rolling forecast in which each value that no target may see is changed to the further of the
// least and the greatest training value. So it moves far, and yet is one that the program can take.
func (t *programTask) blind() program.Blind {
	set, targets := t.fold.Data, t.fold.Targets
	values := set.Originals(t.fold.Train)
	low, high := slices.Min(values), slices.Max(values)
	last := int(targets.Step[targets.Len()-1])
	task := t.withContext(func(i int) float64 {
		switch value := set.Original(i); {
		case int(set.All.Step[i]) <= last+t.fold.Window.Last:
			return value
		case value-low > high-value:
			return low
		}
		return high
	})
	return program.Blind{Task: task, Last: targets.Period(last, last+1).Len(), Range: high - low}
}

// withContext returns the files of the task, with the given values in context.csv.
func (t *programTask) withContext(value func(i int) float64) program.Task {
	observed := func(rows []int, value func(int) float64) func(io.Writer) error {
		return tableOf(rows, append(slices.Clip(t.known), numberColumn(t.head.Value, value)))
	}
	id := columns.Column{Name: "id", Cell: func(i int) string {
		place, _ := slices.BinarySearch(t.targets, i)
		return strconv.Itoa(place + 1)
	}}
	return program.Task{Targets: len(t.targets), Files: map[string]func(io.Writer) error{
		"task.json":   func(w io.Writer) error { return json.NewEncoder(w).Encode(t.head) },
		"train.csv":   observed(t.train, t.fold.Data.Original),
		"context.csv": observed(t.context, value),
		"targets.csv": tableOf(t.targets, slices.Concat(columns.List{id}, t.known, windowColumns(t.fold.Data.All, t.fold.Task))),
	}}
}

// tableOf writes rows for a program to read, so with every name just as the data have it.
func tableOf(rows []int, list columns.List) func(io.Writer) error {
	return func(w io.Writer) error {
		out, cells := csv.NewWriter(w), list.Names()
		_ = out.Write(cells) // Flush reports any error
		for _, i := range rows {
			_ = out.Write(list.Append(cells[:0], i))
		}
		return result.Flush(out)
	}
}

// taskColumns returns the columns that tell where an observation is, and a head that names them. They are the data's own,
// and those that covlab's kernels see. A row's number is not among them: in a sorted file it would give its value away.
func taskColumns(set *data.Set) (list columns.List, head taskHead) {
	all, t := set.All, set.Table
	_, positions := set.Positions()
	var own columns.List
	if all.Timed {
		station := func(i int) string { return set.Names[all.Site[i]] }
		time := func(i int) string { return set.Time(int(all.Step[i])) }
		list = columns.List{
			{Name: "station", Cell: station}, {Name: "time", Cell: time}, siteColumn(all, "east", all.Sites[0]), siteColumn(all, "north", all.Sites[1]),
			stepColumn(all),
		}
		h := t.Headers
		for k, c := range (columns.List{{Name: h.Station, Cell: station}, {Name: h.Time, Cell: time}, siteColumn(all, h.X, positions[0]), siteColumn(all, h.Y, positions[1])}) {
			if c.Name != "" && c.Name != list[k].Name {
				own = append(own, c)
			}
		}
	} else {
		for a, name := range t.Inputs {
			own = append(own, siteColumn(all, name, positions[a]))
			if t.Geographic && (a == t.LonInput || a == t.LatInput) {
				list = append(list, siteColumn(all, all.Axes[a].Name, all.Sites[a]))
			}
		}
	}
	taken := slices.Concat(list.Names(), []string{"id", "from_step", "to_step"})
	own = withCovariates(own, set)
	names := append(own.Names(), t.Headers.Value)
	free := func(name string) string {
		if slices.Contains(taken, name) {
			return columns.Avoiding(names, taken)[slices.Index(names, name)]
		}
		return name
	}
	head = taskHead{Value: free(t.Headers.Value), Inputs: []string{"east", "north", "step"}, Covariates: []string{}}
	if !all.Timed {
		head.Inputs = nil
		for a, axis := range all.Axes {
			if !t.Geographic || a != t.LonInput && a != t.LatInput {
				axis.Name = free(t.Inputs[a])
			}
			head.Inputs = append(head.Inputs, axis.Name)
		}
	}
	for _, covariate := range t.Covariates {
		head.Covariates = append(head.Covariates, free(covariate.Name))
	}
	for _, c := range own {
		list = append(list, columns.Column{Name: free(c.Name), Cell: c.Cell})
	}
	return list, head
}

// taskLabels returns what a program is told of the data that their digests leave out, since no kernel sees it.
func taskLabels(set *data.Set) []any {
	list, head := taskColumns(set)
	_, bounds := set.Bounds()
	labels := []any{list.Names(), head, bounds}
	if set.All.Timed {
		labels = append(labels, set.Time(0), set.Time(1))
	}
	for _, covariate := range set.Table.Covariates {
		labels = append(labels, covariate.Categories)
	}
	return labels
}
