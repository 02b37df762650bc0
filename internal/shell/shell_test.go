package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheShellReadsBackTheSameWords(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no shell")
	}
	words := []string{"plain", "a=1", "", "two words", "it's", `$HOME "x" \n`, "=<script>a|b_%</script>", "a;b&c", "*", "~", "#", "line\nbreak"}
	out, err := exec.Command("sh", "-c", `printf '%s\t' `+Join(words...)).Output()
	if want := strings.Join(words, "\t") + "\t"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
