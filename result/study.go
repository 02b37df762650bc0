package result

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/covlab/covlab/internal/settings"
)

// Study holds the top-level keys of an experiment file that say what a publication claims.
type Study struct {
	Title       string           `toml:"title" json:"title,omitempty" help:"heading of the report"`
	Source      string           `toml:"source" json:"source,omitempty" help:"the publication that is checked"`
	Findings    []Finding        `toml:"finding" json:"findings,omitempty" help:"a paragraph of the report, filled in from the runs"`
	Claims      []Claim          `toml:"claim" json:"claims,omitempty" help:"a published number and the range that reproduces it"`
	Quantities  []Quantity       `toml:"quantity" json:"quantities,omitempty" help:"a number that findings quote or depend on"`
	Assumptions []Assumption     `toml:"assumption" json:"assumptions,omitempty" help:"a choice that the publication leaves open"`
	Tables      []PublishedTable `toml:"table" json:"tables,omitempty" help:"a published series, set beside the measured one"`
	Contests    []Contest        `toml:"contest" json:"contests,omitempty" help:"two kinds of model, whose best are compared in words"`
	Quoted      []Quoted         `toml:"quoted" json:"quoted,omitempty" help:"a published row of a suite's table, for a model that is not run"`
}

// The ways, beside the mean, in which a quantity sums up runs.
const (
	Gain       = "gain"       // (worse - better) / |worse|, where Model is said to be the better
	Difference = "difference" // Model less Versus
	Share      = "share"      // of the runs that meet a condition, or that beat Versus
)

// Quantity says how to read one number from the runs.
type Quantity struct {
	ID           string             `toml:"id" json:"id"`
	Model        string             `toml:"model" json:"model"`
	Metric       string             `toml:"metric" json:"metric"`
	Summary      string             `toml:"summary" json:"summary,omitempty" oneof:"mean gain difference share"`
	Versus       string             `toml:"versus" json:"versus,omitempty"`
	VersusMetric string             `toml:"versus_metric" json:"versus_metric,omitempty"` // by default Metric
	Where        map[string]Literal `toml:"where" json:"where,omitempty"`                 // tags, seed or swept keys

	// The condition of a share.
	Above  *float64 `toml:"above" json:"above,omitempty"`
	Below  *float64 `toml:"below" json:"below,omitempty"`
	Equals Literal  `toml:"equals" json:"equals,omitempty"`
}

// InFull spells out the short form of a share, whose only condition is one of the tags under Where.
func (q Quantity) InFull(tags []Tag) Quantity {
	for _, tag := range tags {
		if value, ok := q.Where[tag.Name]; ok && q.Summary == Share && q.Versus == "" && !q.Conditional() {
			q.Metric, q.Equals, q.Where = tag.Name, value, maps.Clone(q.Where)
			delete(q.Where, tag.Name)
		}
	}
	return q
}

// DescribeWhere writes Where as "hidden=5 seed=1".
func (q Quantity) DescribeWhere() string {
	var where []Setting
	for _, key := range slices.Sorted(maps.Keys(q.Where)) {
		where = append(where, Setting{key, string(q.Where[key])})
	}
	return Describe(where)
}

// Conditional reports whether the quantity has the condition of a share.
func (q Quantity) Conditional() bool { return q.Above != nil || q.Below != nil || q.Equals != "" }

// Claim is a published result and the range of a quantity that would reproduce it.
type Claim struct {
	Quantity
	Text        string    `toml:"text" json:"text,omitempty"`
	Published   Literal   `toml:"published" json:"published"`
	Accept      []float64 `toml:"accept" json:"accept"`
	Exclusive   bool      `toml:"exclusive" json:"exclusive,omitempty"` // the ends of Accept are outside it
	Assumptions Texts     `toml:"assumptions" json:"assumptions,omitempty"`
	Calibrated  bool      `toml:"calibrated" json:"calibrated,omitempty"` // it was used to choose an assumption
}

// Contest asks whether the best of some models beats the best of others.
type Contest struct {
	Kind       string   `toml:"kind" json:"kind"` // what one of Models is: neural kernel
	Models     []string `toml:"models" json:"models"`
	VersusKind string   `toml:"versus_kind" json:"versus_kind"`
	Versus     []string `toml:"versus" json:"versus"`
}

// Finding is a paragraph in which {id} and {id.field} stand for a claim's or a quantity's result.
// It is printed when every id in When is in the given state, and none in Unless is.
type Finding struct {
	Text    string            `toml:"text" json:"text"`
	When    map[string]string `toml:"when" json:"when,omitempty"`
	Unless  map[string]string `toml:"unless" json:"unless,omitempty"`
	Section string            `toml:"section" json:"section,omitempty" oneof:"findings claims models basins drift kernels"`
}

// Assumption is a choice that a reproduction had to make.
type Assumption struct {
	ID       string   `toml:"id" json:"id"`
	Text     string   `toml:"text" json:"text"`
	Evidence string   `toml:"evidence" json:"evidence,omitempty"`
	Settings []string `toml:"settings" json:"settings,omitempty"` // dotted keys, shown with their values in this run
}

// PublishedTable sets published series beside measured ones.
type PublishedTable struct {
	Title   string   `toml:"title" json:"title"`
	Label   string   `toml:"label" json:"label,omitempty"` // what one row is
	Columns []Column `toml:"column" json:"columns"`
}

// Column is a published series of means over equal stretches: of training when
// Metric is train_loss, and otherwise of the subsamples in the order drawn.
type Column struct {
	Model     string    `toml:"model" json:"model"`
	Metric    string    `toml:"metric" json:"metric"`
	Published []float64 `toml:"published" json:"published"`
}

// Literal is a number, a truth value or a text, kept as text.
type Literal string

// Number returns the literal's value if it is a number.
func (l Literal) Number() (float64, bool) {
	x, err := strconv.ParseFloat(string(l), 64)
	return x, err == nil && finite(x)
}

// Matches reports whether text spells the same value, as 1e-4 and 0.0001 do.
func (l Literal) Matches(text string) bool {
	x, isNumber := l.Number()
	y, alsoNumber := Literal(text).Number()
	return string(l) == text || isNumber && alsoNumber && x == y
}

func (l *Literal) UnmarshalTOML(raw any) error {
	switch value := raw.(type) {
	case string:
		*l = Literal(value)
	case bool:
		*l = Literal(strconv.FormatBool(value))
	case int64:
		*l = Literal(strconv.FormatInt(value, 10))
	case float64:
		if !finite(value) {
			return errors.New("must be finite")
		}
		*l = Literal(FormatNumber(value))
	default:
		return errors.New("must be a number, true, false or text in quotes")
	}
	return nil
}

func (l Literal) Setting() any {
	if x, ok := l.Number(); ok {
		return x
	}
	return string(l)
}

// Texts is one text, or a list of them.
type Texts []string

func (t *Texts) UnmarshalTOML(raw any) error {
	if text, ok := raw.(string); ok {
		raw = []any{text}
	}
	return settings.Assign((*[]string)(t), raw)
}
