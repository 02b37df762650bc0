package result

import "encoding/json"

// Version 1 of results.json had no glossary, one fixed tag, and no mark of a portable fit.
// This file describes what that version stored, so it must not follow later changes to the metrics.

// upgradeVersion1 completes all but the runs of results of version 1, which split plain regression only at random.
func (r *Results) upgradeVersion1() {
	r.Glossary = Version1Glossary(len(r.Data) == 0 || r.Data[0].Timed)
	for i := range r.Data {
		r.Data[i].RandomSplit = !r.Data[i].Timed && !r.Data[i].Unsplit
	}
}

// decodeVersion1Run reads a run of version 1.
func decodeVersion1Run(text []byte) (Run, error) {
	var old struct {
		Run
		Basin   string         `json:"basin"`
		Picture *KernelProfile `json:"picture"`
	}
	err := json.Unmarshal(text, &old)
	run := old.Run
	run.KernelProfile = old.Picture
	run.Portable = run.Objective == "" || len(run.Curve) > 0 // not fitted, or fitted by SGD or Adam
	if old.Basin != "" {
		run.Tags, run.Improper = map[string]string{"basin": old.Basin}, old.Basin == "inverted"
	}
	return run, err
}

// Version1Glossary describes the metrics of version 1, for station data or for plain regression.
// All were on the prepared scale, and scores of predictions were averaged over stations.
func Version1Glossary(stations bool) Glossary {
	zero, one := new(0.0), new(1.0)
	density, linear, squared := Unit{Scale: "prepared"}, Unit{Scale: "prepared", Power: 1}, Unit{Scale: "prepared", Power: 2}
	climatology := Reference{"climatology", "the training mean"}
	forecast := Protocol{Name: "forecast", Title: "Forecasts", References: []Reference{climatology, {"persistence", "a station's last value"}}}
	forecastOf := "one-step forecasts"
	if !stations {
		forecast.Title, forecast.References, forecastOf = "Test rows", []Reference{climatology}, "the test rows"
	}
	crossValidation := Protocol{Name: "cv", Title: "Left-out data", HoldsOut: true, References: []Reference{climatology}}
	g := Glossary{
		Metrics: []Metric{
			{Name: "mse", Meaning: "mean squared prediction error over subsamples", Protocol: "mse", Direction: Lower, Unit: squared, Least: zero},
			{Name: "variogram_mse", Meaning: "mse of max(k) - k", Protocol: "mse", Direction: Lower, Unit: squared, Least: zero, Secondary: true},
			{Name: "loglik", Meaning: "mean log density of a subsample", Protocol: "loglik", Direction: Higher, Unit: density, Likelihood: true},
			{Name: "loglik_concentrated", Meaning: "mean concentrated log-likelihood of a subsample", Protocol: "loglik", Direction: Higher, Unit: density, Likelihood: true, Secondary: true},
			{Name: "shifted", Meaning: "share of subsamples that needed a shift", Protocol: "loglik", Direction: Lower, Least: zero, Most: one, Secondary: true},
			{Name: "loglik_exact", Meaning: "exact log density of the whole scored period", Protocol: "loglik_exact", Direction: Higher, Unit: density, Likelihood: true, Total: true},
			{Name: "loglik_vecchia", Meaning: "log density of the whole scored period, by Vecchia's approximation", Protocol: "loglik_vecchia", Direction: Higher, Unit: density, Likelihood: true, Total: true},
		},
		Protocols: []Protocol{
			{Name: "mse", Title: "Subsamples", Subsampled: true}, {Name: "loglik", Title: "Subsamples", Subsampled: true},
			{Name: "loglik_exact", Title: "The whole period"}, {Name: "loglik_vecchia", Title: "The whole period"},
			forecast, crossValidation,
		},
		Tags: []Tag{{Name: "basin", Values: []string{"peaked", "inverted"}}},
	}
	addRules := func(p Protocol, prefix, targets string) {
		for _, m := range []Metric{
			{Name: "rmse", Meaning: "root mean squared error", Direction: Lower, Unit: linear, Least: zero},
			{Name: "mae", Meaning: "mean absolute error", Direction: Lower, Unit: linear, Least: zero, Secondary: true},
			{Name: "crps", Meaning: "continuous ranked probability score", Direction: Lower, Unit: linear, Least: zero, Secondary: true},
			{Name: "log_score", Meaning: "negative log predictive density", Direction: Lower, Unit: density, Secondary: true},
			{Name: "coverage95", Meaning: "share of values inside the 95% intervals", Direction: OnTarget, Target: 0.95, Least: zero, Most: one},
		} {
			m.Name, m.Meaning, m.Protocol, m.PerStation = prefix+m.Name, m.Meaning+" of "+targets, p.Name, stations
			g.Metrics = append(g.Metrics, m)
			for _, reference := range p.References {
				score := m
				score.Name, score.Reference, score.Of = m.Name+"_"+reference.Name, reference.Name, m.Name
				g.Metrics = append(g.Metrics, score)
			}
		}
	}
	addRules(forecast, "", forecastOf)
	addRules(crossValidation, "cv_", "left-out data")
	return g
}
