package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

const asRead = "as read"

// modelMethods says what each model is, how it was fitted, and how its values were prepared.
func (b *builder) modelMethods() []doc.Block {
	resolved := experimentOf(b.Results)
	t := doc.Table{Name: "models", Caption: "The models that were run.", Header: []string{"Model", "Kernel", "Mean", "Fit", "Values"}}
	var preparations []string
	for _, groups := range byModel(b.groups) {
		var runs []*result.Run
		for _, g := range groups {
			runs = append(runs, g.Runs...)
		}
		each := func(describe func(r *result.Run) string) string { return variants(runs, describe) }
		covariates := map[string]string{} // by data set
		for _, alike := range result.Partition(groups, func(g *result.Group) string { return datasetOf(g.Swept) }) {
			covariates[datasetOf(alike[0].Swept)] = covariateText(withDetails(alike))
		}
		means := each(func(r *result.Run) string {
			return meanText(r) + only(r.Status == result.OK, covariates[datasetOf(r.Swept)])
		})
		prepared := each(func(r *result.Run) string { return preparation(b.DataOf(r)) })
		preparations = append(preparations, prepared)
		if runs[0].Kernel == "" {
			t.Rows = append(t.Rows, texts(runs[0].Model, "none", "", outsideFit(resolved, runs[0].Model), asRead))
			continue
		}
		kernels := each(func(r *result.Run) string {
			if table := resolved.model(r.Model); table["kernel"] == r.Kernel {
				return kernelText(table)
			}
			return r.Kernel
		})
		fits := each(func(r *result.Run) string { return b.fitText(resolved, r) })
		if resolved.model(runs[0].Model)["solver"] == "neighbours" {
			fits += "; each point is conditioned on its nearest neighbours"
		}
		t.Rows = append(t.Rows, texts(runs[0].Model, kernels, means, fits, prepared))
	}
	if slices.ContainsFunc(t.Rows, func(row []doc.Cell) bool { return strings.Contains(row[1].Text, "[") }) {
		t.Notes = []string{"Square brackets name the only axes that a kernel sees."}
	}
	var blocks []doc.Block
	if shared := distinct(preparations); len(shared) == 1 {
		blocks = append(blocks, doc.Paragraph("Kernels see prepared values, with whatever the preparation estimates taken from the training data: "+sentence(shared[0])))
		if shared[0] == asRead {
			blocks[0] = doc.Paragraph("Kernels see the values as they were read.")
		}
		for _, row := range t.Rows {
			row[len(row)-1] = doc.Cell{}
		}
	}
	return slices.Concat(finish(t), blocks, b.kernelFormulas())
}

// variants joins the descriptions of some runs. Where they differ in a suite, each names its data sets.
func variants(runs []*result.Run, describe func(r *result.Run) string) string {
	var texts []string
	datasets := map[string][]string{}
	for _, r := range runs {
		text := describe(r)
		texts, datasets[text] = append(texts, text), append(datasets[text], datasetOf(r.Swept))
	}
	texts = first(distinct(texts), mostNotes)
	for i, text := range texts {
		if names := distinct(datasets[text]); len(texts) > 1 && names != nil {
			texts[i] += " (on " + listed(names) + ")"
		}
	}
	return strings.Join(texts, "; or ")
}

// datasetOf names the data set of a suite's run, or is empty.
func datasetOf(swept []result.Setting) string {
	name, _ := result.Lookup(swept, result.DatasetKey)
	return name
}

// preparation says what was done to the values of a data set.
func preparation(d result.Data) string {
	if i := slices.IndexFunc(d.Facts, func(f result.Fact) bool { return f.Name == "Preparation" }); i >= 0 {
		return strings.Replace(d.Facts[i].Text, "none", asRead, 1)
	}
	return ""
}

func outsideFit(resolved experiment, model string) string {
	if command, ok := resolved.model(model)["command"].([]any); ok {
		return "by the program " + strings.TrimSpace(fmt.Sprintln(command...))
	}
	return "elsewhere: its predictions are read from files"
}

// kernelText writes a kernel's table as an expression: matern[east, north] × white[time].
func kernelText(table map[string]any) string {
	name := fmt.Sprint(table["kernel"])
	var terms, axes []string
	for _, part := range tablesOf(table["parts"]) {
		term := kernelText(part)
		if part["parts"] != nil && part["axes"] == nil && name == "product" {
			term = "(" + term + ")"
		}
		terms = append(terms, term)
	}
	list, _ := table["axes"].([]any)
	for _, axis := range list {
		axes = append(axes, fmt.Sprint(axis))
	}
	if operator, ok := map[string]string{"sum": " + ", "product": " × "}[name]; ok && terms != nil {
		name = strings.Join(terms, operator)
		if axes != nil {
			name = "(" + name + ")"
		}
	}
	if axes != nil {
		name += "[" + strings.Join(axes, ", ") + "]"
	}
	var form []string // the settings that change the formula, and are not in the table of parameters
	for _, key := range []string{"order", "components", "hidden", "smoothness"} {
		if value, ok := table[key]; ok {
			form = append(form, fmt.Sprintf("%s = %v", key, value))
		}
	}
	for key, word := range map[string]string{"angle": "rotated", "isotropic": "isotropic", "velocity": "drifting"} {
		if value, ok := table[key]; ok && value != false {
			form = append(form, word)
		}
	}
	slices.Sort(form)
	return bracketed(name, strings.Join(form, ", "))
}

func meanText(r *result.Run) string {
	if r.Status != result.OK {
		return ""
	}
	var terms []string
	parameters := r.Bulk().Parameters
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if term, ok := strings.CutPrefix(name, "mean_"); ok && term != "constant" {
			terms = append(terms, term)
		}
	}
	if terms != nil {
		return "linear in " + listed(terms)
	}
	if _, ok := parameters["mean_constant"]; ok {
		return "constant"
	}
	return "zero"
}

// covariateText names the covariates that the preparation took out of a run's values, to follow meanText.
func covariateText(r *result.Run) (text string) {
	if r == nil {
		return ""
	}
	for _, part := range result.Partition(r.Details.Trend, func(c result.Coefficient) string { return c.Part }) {
		var terms []string
		for _, c := range part {
			terms = append(terms, c.Term)
		}
		if how := map[string]string{"station levels": ", after levels linear in ", "within stations": ", after slopes on "}[part[0].Part]; how != "" && distinct(terms) != nil {
			text += how + listed(distinct(terms))
		}
	}
	return text
}

// fitText says what a run's fit optimised, and how.
func (b *builder) fitText(resolved experiment, r *result.Run) string {
	setting := func(key string) string {
		if value, swept := result.Lookup(r.Swept, key); swept {
			return value
		}
		if value, ok := resolved.held(r.Model, key); ok {
			return fmt.Sprint(value)
		}
		return ""
	}
	_, exact := r.Bulk().Values["train_loglik"]
	fit := setting("fit")
	loss := cmp.Or(map[string]string{"loglik": "likelihood", "mse": "squared error"}[r.Objective], r.Objective)
	switch {
	case r.Status == result.Failed:
		return ""
	case r.Objective == "":
		return "none"
	case r.Objective == "wls":
		return "weighted least squares on sample correlations"
	case fit == "sgd" || fit == "adam":
		return fmt.Sprintf("%d steps of %s on the %s of random subsamples", r.Steps, map[string]string{"sgd": "SGD", "adam": "Adam"}[fit], loss)
	case fit == "validated":
		return "L-BFGS on the " + loss + ", with the network trained only as far as held-out training data improve"
	case fit != "lbfgs":
		return fmt.Sprintf("the fitter %s, on the %s", fit, loss)
	case exact:
		return "maximum likelihood, exact, by L-BFGS"
	case r.Objective == "loglik" && (!b.DataOf(r).Timed || b.DataOf(r).Transformed == ""): // version 1 did not record which likelihood
		return "L-BFGS on the likelihood" + only(b.DataOf(r).Transformed != "", ", approximated")
	}
	return "L-BFGS on the " + loss + " of fixed subsamples"
}

var namesDistance = regexp.MustCompile(`\br(_c)?\b`)

// kernelFormulas defines the kernels that were run.
func (b *builder) kernelFormulas() []doc.Block {
	var list doc.List
	for _, name := range slices.Sorted(maps.Keys(b.Kernels)) {
		if name != "sum" && name != "product" {
			list = append(list, name+": "+b.Kernels[name])
		}
	}
	if list == nil {
		return nil
	}
	opening := "The covariance of two observations is the kernel, plus the nugget where they are the same observation."
	if slices.ContainsFunc(list, namesDistance.MatchString) {
		opening += " With r the length of the lag after each axis is divided by its length_scale, the kernels are:"
	}
	return []doc.Block{doc.Paragraph(opening), list}
}
