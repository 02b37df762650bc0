package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/covlab/covlab/report"
)

func TestTheHigherHitRateRanksFirst(t *testing.T) {
	results, err := run()
	if err != nil {
		t.Fatal(err)
	}
	if low, high := results.Runs[0].Scores["hit_rate"].Value, results.Runs[1].Scores["hit_rate"].Value; !(0 < low && low < high) {
		t.Fatalf("the hit rates are %v and %v", low, high)
	}
	var text strings.Builder
	if err := report.Terminal(&text, results); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`The best hit_rate is .* from persistent\. That is clearly better than forgetful`).MatchString(strings.Join(strings.Fields(text.String()), " ")) {
		t.Errorf("the report says:\n%s", text.String())
	}
}
