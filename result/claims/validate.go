package claims

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/result"
)

var validID = regexp.MustCompile(`^[\pL\pN_-]+$`)

// Prospect is what an experiment's runs will hold, known before any of them starts.
type Prospect struct {
	Runs       []result.Run        // with only their models, seeds and swept settings
	Metrics    []string            // the scores and values that any run may have
	Parameters map[string][]string // by model
	Unasked    []string            // metrics that eval.metrics could add
	Tags       []result.Tag        // those of the glossary
}

func (p Prospect) tagNames() []string {
	var names []string
	for _, tag := range p.Tags {
		names = append(names, tag.Name)
	}
	return names
}

// Validate refuses a study that names what the experiment will not have.
func Validate(s *result.Study, p Prospect) error {
	v := validator{Prospect: p, groups: (&result.Results{Runs: p.Runs}).Groups(), filters: append(p.tagNames(), "seed"), states: map[string][]string{}}
	for _, ofModel := range result.Partition(v.groups, func(g *result.Group) string { return g.Model }) {
		v.models = append(v.models, ofModel[0].Model)
	}
	if (&result.Results{Runs: p.Runs}).HasSplits() {
		v.filters = append(v.filters, "split")
	}
	for _, g := range v.groups {
		for _, setting := range g.Swept {
			if !slices.Contains(v.filters, setting.Key) {
				v.filters = append(v.filters, setting.Key)
			}
		}
	}
	for i, a := range s.Assumptions {
		if a.ID == "" || a.Text == "" || slices.Contains(v.assumptions, a.ID) {
			return fmt.Errorf("assumption %d needs a text and an id of its own", i+1)
		}
		v.assumptions = append(v.assumptions, a.ID)
	}
	for i, c := range s.Claims {
		if err := v.claim(c); err != nil {
			return fmt.Errorf("claim %d (%q): %w", i+1, c.ID, err)
		}
	}
	for i, q := range s.Quantities {
		if err := v.quantity(q); err != nil {
			return fmt.Errorf("quantity %d (%q): %w", i+1, q.ID, err)
		}
	}
	for i, f := range s.Findings {
		if err := v.finding(f); err != nil {
			return fmt.Errorf("finding %d: %w", i+1, err)
		}
	}
	for i, c := range s.Contests {
		if err := v.contest(c); err != nil {
			return fmt.Errorf("contest %d: %w", i+1, err)
		}
	}
	for i, q := range s.Quoted {
		if err := v.quoted(q); err != nil {
			return fmt.Errorf("quoted %d (%q): %w", i+1, q.Model, err)
		}
	}
	for i, t := range s.Tables {
		if err := v.table(t); err != nil {
			return fmt.Errorf("table %d (%q): %w", i+1, t.Title, err)
		}
	}
	return nil
}

type validator struct {
	Prospect
	groups                       []*result.Group
	models, filters, assumptions []string

	states map[string][]string // those that each id can be in
}

func among(what, name string, valid []string) error {
	switch {
	case slices.Contains(valid, name):
		return nil
	case name == "":
		return fmt.Errorf("%s is missing", what)
	}
	return fmt.Errorf("unknown %s %q%s", what, name, settings.Suggest(name, valid))
}

func (v *validator) claim(c result.Claim) error {
	if err := v.quantity(c.Quantity); err != nil {
		return err
	}
	v.states[c.ID] = append(v.states[c.ID], string(Reproduced), string(NotReproduced), string(Inconclusive))
	if c.Published == "" {
		return errors.New("published is missing")
	}
	if len(c.Accept) != 2 || c.Accept[0] > c.Accept[1] {
		return errors.New("accept must be [low, high], with low no larger than high")
	}
	for _, id := range c.Assumptions {
		// A study with no [[assumption]] tables names its assumptions in free text.
		if err := among("assumption", id, v.assumptions); err != nil && len(v.assumptions) > 0 {
			return err
		}
	}
	return nil
}

func (v *validator) quantity(q result.Quantity) error {
	if !validID.MatchString(q.ID) || v.states[q.ID] != nil {
		return errors.New("id must be made of letters, digits, - and _, and differ from every other id")
	}
	v.states[q.ID] = []string{positive, negative, unclear}
	if q.Summary == result.Share {
		v.states[q.ID] = []string{allRuns, someRuns, noRuns}
	}
	full := q.InFull(v.Tags)
	err := cmp.Or(among("model", q.Model, v.models), v.metric("metric", cmp.Or(q.Metric, full.Metric), q.Model))
	if q.Versus != "" {
		err = cmp.Or(err, among("versus model", q.Versus, v.models), v.metric("versus_metric", versusMetric(q), q.Versus))
	}
	for _, key := range slices.Sorted(maps.Keys(q.Where)) {
		err = cmp.Or(err, among("key under where", key, v.filters))
	}
	for _, tag := range v.Tags {
		if value, ok := q.Where[tag.Name]; ok {
			err = cmp.Or(err, among(tag.Name, string(value), tag.Values))
		}
		if full.Metric == tag.Name {
			err = cmp.Or(err, checkShareOfTag(full, tag))
		}
	}
	return cmp.Or(err, checkSummary(full), v.chosen(q, q.Model), v.chosen(q, cmp.Or(q.Versus, q.Model)))
}

// metric refuses a name that no run of the model will hold.
func (v *validator) metric(what, name, model string) error {
	valid := slices.Concat(v.Metrics, v.Parameters[model], v.tagNames())
	switch {
	case slices.Contains(valid, name):
		return nil
	case slices.Contains(v.Unasked, name):
		return fmt.Errorf("%s %q is not scored; add it to eval.metrics", what, name)
	case slices.ContainsFunc(v.models, func(other string) bool { return slices.Contains(v.Parameters[other], name) }):
		return fmt.Errorf("%s %q is a parameter of another model, not of %q", what, name, model)
	}
	return among(what, name, valid)
}

// chosen refuses a seed or a swept value under Where that leaves a model no run.
func (v *validator) chosen(q result.Quantity, model string) error {
	if slices.ContainsFunc(choose(q, v.groups, model), func(g *result.Group) bool { return len(g.Runs) > 0 }) {
		return nil
	}
	return fmt.Errorf("no run of %q has the settings under where (%s); check them against seeds and the sweeps", model, q.DescribeWhere())
}

func checkShareOfTag(q result.Quantity, tag result.Tag) error {
	if q.Summary != result.Share || q.Above != nil || q.Below != nil || !slices.Contains(tag.Values, string(q.Equals)) {
		return fmt.Errorf(`%s needs summary = "share", and equals = "%s"`, tag.Name, strings.Join(tag.Values, `" or "`))
	}
	return nil
}

func checkSummary(q result.Quantity) error {
	conditional := q.Conditional()
	compares := q.Summary == result.Gain || q.Summary == result.Difference
	switch {
	case q.Summary == result.Share && conditional == (q.Versus != ""):
		return errors.New("a share needs either a condition (above, below, equals, or a tag under where) or versus")
	case q.Summary != result.Share && conditional:
		return errors.New(`above, below and equals need summary = "share"`)
	case compares && q.Versus == "":
		return fmt.Errorf("a %s needs versus, the model to compare with", q.Summary)
	case !compares && q.Summary != result.Share && q.Versus != "":
		return errors.New(`versus needs summary = "gain", "difference" or "share"`)
	case q.VersusMetric != "" && q.Versus == "":
		return errors.New("versus_metric needs versus")
	}
	return nil
}

func (v *validator) finding(f result.Finding) error {
	if f.Text == "" {
		return errors.New("text is missing")
	}
	ids := slices.Sorted(maps.Keys(v.states))
	for _, conditions := range []map[string]string{f.When, f.Unless} {
		for _, id := range slices.Sorted(maps.Keys(conditions)) {
			if err := cmp.Or(among("id", id, ids), among("state of "+id, conditions[id], v.states[id])); err != nil {
				return err
			}
		}
	}
	for _, match := range placeholder.FindAllStringSubmatch(f.Text, -1) {
		id, field, _ := strings.Cut(match[1], ".")
		fields := quantityFields
		if slices.Contains(v.states[id], string(Reproduced)) {
			fields = slices.Concat(fields, claimFields)
		}
		if err := cmp.Or(among("id", id, ids), among("field", cmp.Or(field, "value"), fields)); err != nil {
			return fmt.Errorf("%s: %w", match[0], err)
		}
	}
	return nil
}

func (v *validator) table(t result.PublishedTable) error {
	if len(t.Columns) == 0 {
		return errors.New("it has no [[table.column]]")
	}
	for i, c := range t.Columns {
		if err := cmp.Or(among("model", c.Model, v.models), v.metric("metric", c.Metric, c.Model)); err != nil {
			return fmt.Errorf("column %d: %w", i+1, err)
		}
		if len(c.Published) == 0 || len(c.Published) != len(t.Columns[0].Published) {
			return fmt.Errorf("column %d: every column needs the same number of published values, and at least one", i+1)
		}
	}
	return nil
}

func (v *validator) quoted(q result.Quoted) error {
	var datasets []string
	for _, g := range v.groups {
		if name, ok := result.Lookup(g.Swept, result.DatasetKey); ok && !slices.Contains(datasets, name) {
			datasets = append(datasets, name)
		}
	}
	switch {
	case datasets == nil:
		return errors.New("it is a row of a suite's table, and there is no [[dataset]]")
	case q.Model == "" || slices.Contains(v.models, q.Model):
		return errors.New("model must name a model that is not run; a [[claim]] gives the published value of one that is")
	}
	err := v.metric("metric", q.Metric, q.Model)
	for _, name := range slices.Sorted(maps.Keys(q.Published)) {
		err = cmp.Or(err, among("data set", name, datasets))
	}
	return err
}

func (v *validator) contest(c result.Contest) (err error) {
	if c.Kind == "" || c.VersusKind == "" || len(c.Models) == 0 || len(c.Versus) == 0 {
		return errors.New("it needs kind, models, versus_kind and versus")
	}
	for _, model := range slices.Concat(c.Models, c.Versus) {
		err = cmp.Or(err, among("model", model, v.models))
		if slices.Contains(c.Models, model) && slices.Contains(c.Versus, model) {
			return fmt.Errorf("model %q is on both sides", model)
		}
	}
	return err
}
