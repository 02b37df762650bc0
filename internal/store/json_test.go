package store

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestAStreamIsWrittenAsItsList(t *testing.T) {
	type file struct {
		Name    string
		Entries any
	}
	entries := []any{map[string]any{`<a "b">`: []int{1, 2}, "é": map[string]int{}}, "text"}
	for n := range 3 {
		var got strings.Builder
		must(t, JSON(file{"not UTF-8: \xff", Stream[any](slices.Values(entries[:n]))})(&got))
		if want, _ := json.MarshalIndent(file{"not UTF-8: \xff", entries[:n]}, "", " "); got.String() != string(want)+"\n" {
			t.Errorf("got\n%s\nwant\n%s", &got, want)
		}
	}
}
