package experiments

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const wind = "[data]\nbuiltin = \"irish-wind\"\n"

func decodeText(text string, overrides ...string) (*Experiment, error) {
	return File{Path: "test.toml", Dir: ".", Text: []byte(text), Overrides: overrides}.Decode()
}

func mustDecode(t testing.TB, text string, overrides ...string) *Experiment {
	t.Helper()
	e, err := decodeText(text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func labels(e *Experiment) string {
	var all []string
	for _, run := range e.Runs() {
		all = append(all, run.String())
	}
	return strings.Join(all, "; ")
}

// refusals pairs faulty files with what their message must say.
var refusals = [][2]string{
	{"seed = [1]\n[[model]]\nkernel='neural'", `unknown key "seed"; did you mean "seeds"?`},
	{"[[model]]\nkernel='neural'\nhiden=5", `model "neural": unknown key "hiden"; did you mean "hidden"?`},
	{"[[model]]\nkernel='neural'\nnugget=1\nNugget=2", `unknown key "Nugget"; did you mean "nugget"?`},
	{"[[model]]\nkernel='neural'\nnugget=1\nnugget=2", "line 4"},
	{"[[model]]\nkernel='exponental'", `did you mean "exponential"?`},
	{"[[model]]\nname='a'", `model "a": the key kernel is missing`},
	{"[model]\nkernel='neural'", "[[double brackets]]"},
	{"[[model]]\nkernel='neural'\nhidden='5'\n[[model]]\nkernel='matern'", `model "neural": hidden must be a number, not "5"`},
	{"[[model]]\nkernel='neural'\nhidden=2.5", "hidden must be a whole number"},
	{"[[model]]\nkernel='neural'\nhidden=[5,10]", "a list is a sweep only inside a sweep table"},
	{"[[model]]\nkernel='neural'\nhidden=1e9", "hidden must be at most"},
	{"[[model]]\nkernel='neural'\nsteps=-1", "steps must be at least 1, not -1"},
	{"[[model]]\nkernel='neural'\nlearning_rate=nan", "must be a finite number"},
	{"[[model]]\nkernel='neural'\nnugget=inf", "must be a finite number"},
	{"[[model]]\nkernel='neural'\nfit='bfgs'", "unknown fit \"bfgs\"; did you mean \"lbfgs\"?"},
	{"[[model]]\nkernel='neural'\nsweep=5", "sweep must be a table, not 5"},
	{"[[model]]\nkernel='neural'\n[model.sweep]", "the sweep is empty"},
	{"[[model]]\nkernel='neural'\nsweep.hidden=[]", "the sweep of hidden must be a list of at least one value"},
	{"[[model]]\nkernel='neural'\nsweep.hidden=[5,5.0]", "is a value there twice?"},
	{"[[model]]\nkernel='neural'\nsweep.hidden=[5]\ncase=[{hidden=3}]", "hidden is in both a sweep and a case"},
	{"[[model]]\nkernel='neural'\n[sweep]\nhidden=[5]", "[model.sweep] takes a model's"},
	{"[[model]]\nkernel='neural'\n[sweep]\n'sampling.windw'=[5]", `[sampling] unknown key "windw"; did you mean "window"?`},
	{"[[model]]\nkernel='neural'\n[[model]]\nkernel='neural'", `two models are named "neural"`},
	{"[[model]]\nkernel='neural'\n[eval]\nmetrics=['msee']", `unknown metric "msee"; did you mean "mse"?`},
	{"[[model]]\nkernel='neural'\n[eval]\nbaseline='nural'", `baseline "nural" is not a model; did you mean "neural"?`},
	{"[[model]]\nkernel='neural'\n[eval]\nsubsamples=1e12", "subsamples must be at most"},
	{"[[model]]\nkernel='neural'\n[sampling]\npoints=[9,3]", "from the least to the most"},
	{"seeds=[-1]\n[[model]]\nkernel='neural'", "seeds entry 1 must be at least 0"},
	{"seeds=[1,1]\n[[model]]\nkernel='neural'", "seeds has 1 twice"},
	{"seeds=[]\n[[model]]\nkernel='neural'", "seeds must not be empty"},
	{"", "there is no [[model]]"},
	{"a = " + strings.Repeat("[", 1000), "more than 200 deep"},
	{"[[model]]\nkernel='neural'\n[model.sweep]\nhidden=" + hundred + "\nsteps=" + hundred + "\nbatches=" + hundred, "limit of 100000 runs"},
}

var hundred = "[" + strings.Repeat("1,", 100) + "]"

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		if _, err := decodeText(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.HasPrefix(err.Error(), "test.toml: ") {
			t.Errorf("%.80q:\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

const sweeping = `
seeds = [7, 3]
[sweep]
sampling.window = [10, 20]
[[model]]
name = "net.v2"
kernel = "neural"
steps = 1e2
case = [{ hidden = 5, nugget = 0.01 }, { nugget = "fit" }]
[[model]]
kernel = "exponential"
sweep.length_scale = [1, [1, 2, 3]]
`

func TestExpansion(t *testing.T) {
	for _, c := range []struct {
		overrides []string
		want      string
	}{
		{[]string{"sampling.window=5"}, "net.v2 hidden=5 nugget=0.01 seed=7; net.v2 hidden=5 nugget=0.01 seed=3; " +
			"net.v2 hidden=20 nugget=fit seed=7; net.v2 hidden=20 nugget=fit seed=3; exponential length_scale=1; exponential length_scale=[1, 2, 3]"},
		{[]string{"seeds=[1]", "model.net.v2.hidden=4", "model.net.v2.nugget=1", "model.exponential.length_scale=2"},
			"net.v2 sampling.window=10 seed=1; exponential sampling.window=10; net.v2 sampling.window=20 seed=1; exponential sampling.window=20"},
		{[]string{"seeds=[1]", "sweep.sampling.window=[4]", "model.net.v2.nugget=1", "model.net.v2.sweep.hidden=[3]", "model.exponential.fit=adam", "model.exponential.length_scale=2"},
			"net.v2 sampling.window=4 hidden=3 seed=1; exponential sampling.window=4 seed=1"},
	} {
		if got := labels(mustDecode(t, sweeping, c.overrides...)); got != c.want {
			t.Errorf("%v:\n got %s\nwant %s", c.overrides, got, c.want)
		}
	}
	for override, want := range map[string]string{
		"eval.subsamples": "key=value", "model.nett.v2.hidden=3": `did you mean "net.v2"?`, "evl.subsamples=3": "the key must be", "eval.subsamples=many": `not "many"`,
	} {
		if _, err := decodeText(sweeping, override); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", override, err, want)
		}
	}
}

func TestDefaultsFollowTheFitter(t *testing.T) {
	e := mustDecode(t, "[[model]]\nkernel='neural'\nsweep.fit=['sgd','lbfgs']\n[[model]]\nkernel='matern'\nlearning_rate=1")
	sgd, lbfgs, matern := e.Variants[0].Keys(), e.Variants[1].Keys(), e.Variants[2].Keys()
	if sgd["steps"] != int64(10000) || sgd["step_limit"] != 0.01 || lbfgs["steps"] != int64(200) || lbfgs["objective"] != "mse" || lbfgs["batches"] != int64(2000) ||
		matern["objective"] != "loglik" || matern["nugget"] != "fit" {
		t.Errorf("got %+v, %+v, %+v", sgd, lbfgs, matern)
	}
	if want := []string{`model "matern": learning_rate has no effect with fit = "lbfgs"`}; !reflect.DeepEqual(e.Warnings, want) {
		t.Errorf("got warnings %q", e.Warnings)
	}
}

func TestResavedFilesDecodeAlike(t *testing.T) {
	text := strings.ReplaceAll(sweeping, "net.v2", "réseau")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", " \r\n"), wide} {
		if got, want := labels(mustDecode(t, saved)), labels(mustDecode(t, text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// FuzzDecode checks that no text panics, and that whatever decodes resolves to the same runs.
func FuzzDecode(f *testing.F) {
	f.Add(sweeping, "eval.subsamples=5")
	f.Add(wind+"test_from = 1971-01-01\n[[model]]\nkernel='sum'\nparts=[{kernel='matern', velocity='fit'}, {kernel='periodic', period={start=2}}]", "name=x")
	f.Add("[[model]]\npredictions='a.csv'\n[[claim]]\nid='a'\naccept=[0,1]\n[[case]]\n'data.season'='harmonic'\n[[case]]", "sweep.eval.folds=[2,3]")
	f.Add(wind+"[[model]]\nkernel='exponential'\ndata={scaling='none'}", "name=\xf5")
	f.Add("[[dataset]]\nname='a'\nfile='a.csv'\ninputs='all'\nsplits=2\n[[model]]\nname='m'\ncommand=['x']\noptions={a=1}", "model.m.options.a=2")
	for _, c := range refusals {
		f.Add(c[0], "seeds=[1]")
	}
	f.Fuzz(func(t *testing.T, text, override string) {
		e, err := decodeText(text, override)
		if err != nil || len(e.Variants)*len(e.Setups) > 100 {
			return
		}
		resolved, err := e.Resolved()
		if err != nil {
			t.Fatal(err)
		}
		again := mustDecode(t, resolved)
		if labels(again) != labels(e) {
			t.Fatalf("resolved to %s, not %s:\n%s", labels(again), labels(e), resolved)
		}
		for i, v := range e.Variants {
			if !reflect.DeepEqual(v.table(), again.Variants[i].table()) {
				t.Fatalf("resolved to %v, not %v", again.Variants[i].table(), v.table())
			}
		}
	})
}
