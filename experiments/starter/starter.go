// Package starter writes a first experiment for a data file.
package starter

import (
	_ "embed" // for the template
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/settings"
)

// Request says what a user has told about the data. With no Files, the experiment is on the built-in data.
type Request struct {
	Files              []string // names or patterns
	Stations, Value    string
	Inputs, Covariates []string
	Overrides          []string // data.key=value
}

// Draft is the text of an experiment.
type Draft struct {
	Text     string
	Choices  []string // what was chosen from the training data, and why; and what is offered
	Warnings []string
	Doubt    *data.SettingError // what must be settled before it runs, if anything
}

//go:embed experiment.tmpl
var layout string

// page is what the template shows.
type page struct {
	Facts, Hints                          []string
	Data                                  string
	Timed                                 bool
	Window, Least, Most, LikelihoodPoints int
	Forecasts, LeavesOut                  bool // the data allow those scores
	SlowWindow                            int  // of the model with a slow local part; 0 for none
	Blocks                                int  // that are left out of scattered spatial data; 0 for other data
}

// New reads the data, and drafts an experiment whose sizes suit them.
func New(r Request) (Draft, error) {
	setup, err := r.setup()
	if err != nil {
		return Draft{}, err
	}
	var d Draft
	sampling := setup.Sampling
	p := page{
		Timed: len(setup.Source.Inputs) == 0, Window: sampling.Window, Least: sampling.Points[0], Most: sampling.Points[1],
		LikelihoodPoints: setup.Eval.LikelihoodPoints,
	}
	set, err := load(setup)
	switch {
	case err == nil:
		var chosen []string
		set, d.Choices = chooseSplit(setup, set, r.gives) // first, so that the other choices see only the training rows
		set, chosen = choose(set, r.gives)
		setup.Preparation, d.Warnings, d.Choices = set.Preparation, set.Warnings, append(d.Choices, chosen...)
		if p.Timed && !set.All.Timed {
			d.Warnings = append(d.Warnings, "The data do not run over time, so they are read as a "+set.Table.Columns+". No other column is used.")
		}
		if err := p.suit(set, setup.Eval); err != nil {
			return d, err
		}
		p.Facts = append(p.Facts, d.Choices...)
		if p.SlowWindow > 0 {
			d.Choices = append(d.Choices, "Stations depart from their neighbours for many steps at a time, so the model slow-local has a part for that.")
		}
		if offered := offeredCovariates(set.Table); offered != "" {
			p.Hints = slices.Insert(p.Hints, 0, "covariates = "+offered+"  # keep those that are known wherever you will predict")
			d.Choices = append(d.Choices, "These columns could explain part of the values: "+offered+". Name them in covariates, or with --covariates.")
		}
	case !errors.As(err, &d.Doubt):
		return d, err
	case d.Doubt.Key == "value":
		return d, fmt.Errorf("%s; choose one with --value", d.Doubt.Problem)
	default:
		p.Hints = []string{printable("To be settled: " + d.Doubt.Problem), printable(d.Doubt.Key + " = " + d.Doubt.Example)}
	}
	if p.Data, err = dataTable(setup); err != nil {
		return d, err
	}
	p.Hints = slices.DeleteFunc(p.Hints, func(hint string) bool {
		key, _, _ := strings.Cut(hint, " = ")
		return strings.Contains("\n"+p.Data, "\n"+key+" = ")
	})
	var text strings.Builder
	err = template.Must(template.New("").Parse(layout)).Execute(&text, p)
	d.Text = text.String()
	return d, err
}

// gives reports whether the request settles a key of [data].
func (r Request) gives(key string) bool {
	return len(r.Files) == 0 || slices.ContainsFunc(r.Overrides, func(o string) bool {
		name, _, _ := strings.Cut(o, "=")
		return strings.TrimSpace(name) == "data."+key
	})
}

// setup decodes the request as an experiment, so that its overrides are checked like any others.
func (r Request) setup() (*experiments.Setup, error) {
	if slices.ContainsFunc(r.Overrides, func(o string) bool { return !strings.HasPrefix(o, "data.") }) {
		return nil, errors.New("--set takes keys of the [data] table here, such as data.duplicates=mean")
	}
	source := "builtin = 'irish-wind'\nexclude = ['ROS']\ntransform = 'sqrt'\nseason = 'harmonic'"
	if len(r.Files) > 0 {
		source = "file = 'unnamed'"
	}
	if r.Inputs != nil {
		source += "\ninputs = ['unnamed']" // so that the keys of a plain regression are accepted
	}
	e, err := experiments.File{Path: "init", Text: []byte("[[model]]\nkernel = 'exponential'\n[data]\n" + source), Overrides: r.Overrides}.Decode()
	if err != nil {
		return nil, err
	}
	s := e.Setups[0]
	for setting, given := range map[*string]string{&s.Source.Stations: r.Stations, &s.Source.Value: r.Value} {
		if given != "" {
			*setting = given
		}
	}
	if len(r.Files) > 0 {
		s.Source.File, s.Source.MoreFiles = r.Files[0], r.Files[1:]
	}
	if r.Inputs != nil {
		s.Source.Inputs = r.Inputs
	}
	if r.Covariates != nil {
		s.Source.Covariates = r.Covariates
	}
	return s, nil
}

// notInput matches the name of a column that numbers the rows or divides them, and so is no input.
var notInput = regexp.MustCompile(`(?i)^(id|idx|index|row|no\.?|obs|fold|split|unnamed: \d+|.+[ _.]id)$`)

// load reads the data, as a plain regression if they have no time or only one, and fills in the columns that it worked out.
func load(s *experiments.Setup) (*data.Set, error) {
	read, err := data.Read(s.Source, "")
	if doubt, ok := errors.AsType[*data.SettingError](err); ok && doubt.Key == "time" && len(doubt.Candidates) > 1 {
		columns := slices.DeleteFunc(doubt.Candidates, func(c string) bool {
			named := func(name string) bool { return strings.EqualFold(c, name) }
			return notInput.MatchString(c) && !named(s.Source.Value) || slices.ContainsFunc(s.Source.Covariates, named)
		})
		value := responseAmong(columns, s.Source.Value)
		switch {
		case value >= 0 && len(columns) > 1:
			s.Source.Value, s.Source.Inputs = columns[value], slices.Delete(slices.Clone(columns), value, value+1)
		case value < 0 && s.Source.Value != "" && len(columns) > 0:
			s.Source.Inputs = columns // the reader says what is wrong with the given value
		default:
			return nil, &data.SettingError{Key: "value", Problem: doubt.Problem + ". As a plain regression, its value could be any of " + table.Listed(columns)}
		}
		read, err = data.Read(s.Source, "")
	}
	if err != nil {
		return nil, err
	}
	isSurvey := read.Timed() && len(read.Stations) > 1 && slices.Max(read.Steps) == 0
	if isSurvey && read.PositionColumns != nil {
		asRegression(&s.Source, read)
		return data.Load(s.Source, "", s.Preparation)
	}
	set, err := data.Prepare(projected(s, read), s.Preparation)
	if err != nil && isSurvey {
		err = fmt.Errorf("%s is a survey at one time, which is a plain regression on the positions; add their columns to it, and leave out --stations", read.Name)
	}
	return set, err
}

// responseAmong finds the value of a plain regression: the one given, or "value", or "y" after columns x, x1, x2, ...
func responseAmong(columns []string, given string) int {
	named := func(name string) int {
		return slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, name) })
	}
	if given != "" {
		return named(given)
	}
	if y := named("y"); y >= 0 && y == slices.IndexFunc(columns, func(c string) bool { return c[0]|0x20 != 'x' }) && y == len(columns)-1 {
		return y
	}
	return named("value")
}

// suit chooses a window that holds about 330 values, as the wind study's does, and sizes that fit in it.
func (p *page) suit(set *data.Set, scoring eval.Settings) error {
	const held, shortest, fewestWindows, slowWindow = 330, 4, 3, 90
	p.Timed, p.Facts = set.All.Timed, []string{printable(set.Table.Columns)}
	p.Hints = []string{`transform = "sqrt"  # or "log"`}
	if set.Table.Part == nil && set.Preparation.TestFrom == "" {
		p.Hints = append(p.Hints, "test_share = 0.25  # held out for scoring")
	}
	sampled := []*data.Observations{set.Train}
	if p.Timed {
		sampled = append(sampled, set.Test)
		p.Facts = append(p.Facts, fmt.Sprintf("stations: %d; %s to %s, in steps of %s", len(set.Names), set.Time(0), set.Time(set.All.To-1), set.StepLength()))
		p.Hints = append(p.Hints, `season = "harmonic"  # needs a whole cycle of training data`, `exclude = ["STATION"]`)
		period := min(set.Train.To-set.Train.From, set.Test.To-set.Test.From)
		p.Window = min(max(shortest, min(held*set.All.To/set.All.Len(), period/fewestWindows)), period)
		allows := func(protocol string) bool {
			_, err := eval.DesignOf(protocol, set, data.DefaultSampling(), scoring)
			return err == nil
		}
		p.Forecasts, p.LeavesOut = allows(eval.Forecasts), allows(eval.CrossValidation)
		if hasSlowLocalPart(set.Train) {
			p.SlowWindow = min(slowWindow, (set.Train.To-set.Train.From)/2)
		}
	}
	if isSpatial(set.Table) {
		p.Blocks = blocksFor(set.Train)
	}
	for _, part := range sampled {
		sampler, err := data.NewSampler(part, data.Sampling{Window: p.Window, Points: [2]int{1, 1}})
		if err != nil && p.Timed {
			return fmt.Errorf("%s has too few values to both train and test on: %d, from %s to %s in steps of %s. %s",
				set.Table.Name, set.All.Len(), set.Time(0), set.Time(set.All.To-1), set.StepLength(), strings.Join(set.Warnings, " "))
		} else if err != nil {
			return err
		}
		// Half of a typical window, so that draws differ, and few windows are too empty to draw from.
		room := max(2, sampler.SubsetSize(part.Len())/2)
		p.Most, p.LikelihoodPoints = min(p.Most, room/2), min(p.LikelihoodPoints, room)
	}
	p.Least = min(p.Least, p.Most)
	return nil
}

// printable keeps a user's text on the one line of a comment.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// dataTable writes the settings that differ from their defaults, in the order of their fields.
func dataTable(s *experiments.Setup) (string, error) {
	defaults := settings.Table(data.DefaultSource(), data.DefaultPreparation())
	var text strings.Builder
	for _, f := range slices.Concat(settings.Fields(s.Source), settings.Fields(s.Preparation)) {
		form := f.Form()
		if form == nil || reflect.DeepEqual(form, defaults[f.Key]) {
			continue
		}
		entries, isTable := form.(map[string]any)
		if !isTable {
			entries = map[string]any{f.Key: form}
		}
		lines, err := toml.Marshal(entries)
		if err != nil {
			return "", err
		}
		if isTable { // inline, since a [header] would end the [data] table
			lines = fmt.Appendf(nil, "%s = { %s }\n", f.Key, strings.ReplaceAll(strings.TrimSpace(string(lines)), "\n", ", "))
		}
		text.Write(lines)
	}
	return text.String(), nil
}
