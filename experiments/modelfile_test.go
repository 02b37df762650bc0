package experiments

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestEveryChangedDigitOfAModelFileIsNoticed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	out := t.TempDir()
	e, err := File{Path: "one.toml", Text: []byte(`data.builtin = "irish-wind"
eval = { metrics = ["mse"], subsamples = 10 }
model = [{ kernel = "exponential", fit = "none" }]`)}.Decode()
	must(err)
	plan, err := e.Plan()
	must(err)
	_, err = plan.Execute(t.Context(), Options{Out: out})
	must(err)
	path := filepath.Join(out, "models", "exponential.json")
	text, err := os.ReadFile(path)
	must(err)

	must(os.WriteFile(path, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n  ")), 0o666))
	saved, err := LoadModel(path, "")
	if must(err); saved.Version != modelFileVersion {
		t.Errorf("read version %d", saved.Version)
	}
	for i, c := range text {
		// The last digits of a long number may not change its value.
		isTail := i >= 15 && len(bytes.Trim(text[i-15:i], "0123456789.")) == 0
		if c < '0' || c > '9' || isTail {
			continue
		}
		changed := bytes.Clone(text)
		changed[i] = '0' + (c-'0'+9)%10
		must(os.WriteFile(path, changed, 0o666))
		if _, err := LoadModel(path, ""); err == nil {
			t.Errorf("the change at the end of %q passed", changed[max(0, i-30):i+1])
		}
	}
}
