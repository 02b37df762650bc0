package store

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestLongJSONIsWhatTheEncoderWrites(t *testing.T) {
	type file[T any] struct {
		Name    string
		Entries T
	}
	keys, entries := []string{`<a "b">`, "é"}, []any{map[string]any{"x": []int{1, 2}, "y": map[string]int{}}, "text"}
	for n := range 3 {
		byKey := map[string]any{}
		for i, key := range keys[:n] {
			byKey[key] = entries[i]
		}
		for _, c := range [][2]any{{file[[]any]{"]}", []any{}}, file[[]any]{"]}", entries[:n]}}, {file[struct{}]{}, file[any]{"", byKey}}} {
			var got strings.Builder
			must(t, LongJSON(c[0], func(yield func(string, any) bool) {
				for i := 0; i < n && yield(keys[i], entries[i]); i++ {
				}
			})(&got))
			if want, _ := json.MarshalIndent(c[1], "", " "); got.String() != string(want)+"\n" {
				t.Errorf("got\n%s\nwant\n%s", &got, want)
			}
		}
	}
}
