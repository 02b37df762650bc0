package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/result"
)

var metricMeanings = map[string]string{
	"mse":                 "mean squared prediction error over subsamples",
	"loglik":              "mean log density of a subsample",
	"loglik_concentrated": "mean concentrated log-likelihood of a subsample",
	"loglik_exact":        "exact log density of the whole scored period",
	"loglik_vecchia":      "log density of the whole scored period, by Vecchia's approximation",
	"rmse":                "root mean squared error",
	"mae":                 "mean absolute error",
	"crps":                "continuous ranked probability score",
	"log_score":           "negative log predictive density",
	"coverage95":          "share of values inside the 95% intervals",
}

// scoredOn ends the meaning of a metric of predictions, and is empty for the others.
func scoredOn(metric string) string {
	switch {
	case strings.HasPrefix(metric, "cv_"):
		return " of left-out data"
	case metric == "mse" || strings.HasPrefix(metric, "loglik"):
		return ""
	}
	return " of one-step forecasts"
}

// explain says what a metric is and which way is better.
func explain(metric string) string {
	meaning := metricMeanings[strings.TrimPrefix(metric, "cv_")] + scoredOn(metric)
	better := map[float64]string{1: "Higher is better.", -1: "Lower is better.", 0: "Nearest 0.95 is best."}
	return fmt.Sprintf("%s, the %s. %s", metric, meaning, better[result.DirectionOf(metric)])
}

// rankedMetrics are those with a better direction, the first of each way of scoring before the rest.
func (b *builder) rankedMetrics() []string {
	var leading, rest []string
	for _, metric := range b.Metrics {
		switch {
		case result.DirectionOf(metric) == 0:
		case isSecondary(metric):
			rest = append(rest, metric)
		default:
			leading = append(leading, metric)
		}
	}
	return append(leading, rest...)
}

func isSecondary(metric string) bool {
	return slices.Contains([]string{"mae", "crps", "log_score", "loglik_concentrated"}, strings.TrimPrefix(metric, "cv_"))
}

func isTotal(metric string) bool {
	return strings.HasPrefix(metric, "loglik_") && metric != "loglik_concentrated"
}
