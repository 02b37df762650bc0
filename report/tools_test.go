package report

import (
	"context"
	"errors"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
)

// runTool runs a program in a folder and returns all that it printed. Without the program the
// test is skipped, unless COVLAB_REQUIRE_TOOLS is set.
func runTool(t *testing.T, dir, name string, args ...string) string {
	if _, err := exec.LookPath(name); err != nil && os.Getenv("COVLAB_REQUIRE_TOOLS") == "" {
		t.Skip(name, "is not installed")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

// phone shows the report in a frame as wide as a phone, uses it, and logs what it finds.
const phone = `<!DOCTYPE html><link rel="icon" href="data:,"><iframe src="/report.html" width="375" height="700"></iframe><script>
onload = () => {
  const page = frames[0].document, table = page.querySelector("#table-summary table");
  const widths = () => [...new Set([...table.tBodies[0].rows].map(row => row.cells[1].textContent))].join("/");
  const found = [];
  for (const click of [1, 2]) {
    table.tHead.rows[0].cells[1].querySelector("button").click();
    found.push(widths());
  }
  found.push("overflow=" + (page.documentElement.scrollWidth - page.documentElement.clientWidth));
  found.push("scripts=" + page.scripts.length);
  const figures = [...page.querySelectorAll("figure > img")], shown = [...page.images].filter(image => image.checkVisibility());
  found.push("images=" + (figures.length > 0 && figures.every(image => image.naturalWidth > 0 && image.alt && image.alt === image.nextElementSibling.ariaLabel)));
  found.push("whole=" + (shown.length > 0 && shown.every(image => image.parentNode.getBoundingClientRect().right <= 375)));
  // Only a legend's entry that is as wide as the phone may shrink.
  const shrinks = image => image.matches(".pieces > :last-child img") && image.parentNode.offsetWidth === image.closest(".pieces").offsetWidth;
  found.push("legible=" + shown.every(image => image.naturalWidth > 0 && (image.width * 8.5 / (6.3 * 72) >= 11 || shrinks(image)))); // pixels of the tick labels
  found.push("contents=" + [...page.links].every(link => page.querySelector(link.hash)?.textContent === link.textContent));
  found.push("folded=" + !page.querySelector("#table-drift").checkVisibility());
  console.log(found.join(" "));
};
</script>`

func TestInABrowser(t *testing.T) {
	pages := map[string]string{"/": phone, "/report.html": render(t, sweep(2, 2), "html")["report.html"]}
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, r.URL.Path)
		_, _ = io.WriteString(w, pages[r.URL.Path])
	}))
	dir := t.TempDir()
	t.Cleanup(server.Close)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + dir,
		"--enable-logging=stderr", "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root with it
	}
	out := runTool(t, dir, "chromium", args...)
	// A request to any other place breaks the page's content policy, which shows on the console.
	console := regexp.MustCompile(`CONSOLE.*`).FindAllString(out, -1)
	const want = `"5/10/ 10/5/ overflow=0 scripts=1 images=true whole=true legible=true contents=true folded=true"`
	if len(console) != 1 || !strings.Contains(console[0], want) {
		t.Errorf("the console has %q, want only %s", console, want)
	}
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(requests, []string{"/", "/report.html"}) {
		t.Errorf("the browser asked for %q", requests)
	}
}

func TestMapsInPDFAreTheRightWayUp(t *testing.T) {
	heat := &figure.Heat{X: []float64{0, 1, 2}, Y: []float64{0, 1, 2}, Values: []float64{0, 0, 0, 1}, Blocks: true}
	pdf, err := figure.Figure{Panels: []figure.Panel{{Heat: heat}}}.Render("pdf")
	dir := t.TempDir()
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "map.pdf"), pdf, 0o666)); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(strings.NewReader(runTool(t, dir, "pdftoppm", "-q", "-png", "-scale-to", "100", "map.pdf")))
	if err != nil {
		t.Fatal(err)
	}
	green := func(tenthsAcross, tenthsDown int) uint32 {
		_, g, _, _ := picture.At(picture.Bounds().Dx()*tenthsAcross/10, picture.Bounds().Dy()*tenthsDown/10).RGBA()
		return g
	}
	if green(7, 3) <= green(3, 3) || green(7, 3) <= green(7, 7) {
		t.Error("the cell in the north-east is not the brightest")
	}
}

func TestWithPDFLaTeX(t *testing.T) {
	dir := t.TempDir()
	files := render(t, sweep(1, 2), "tex")
	files["tables/letters.tex"] = string(doc.Table{Header: []string{"Częstochowa, Győr, Þórshöfn, Đakovo, «µg/m³» 風"}}.LaTeX())
	paper := `\documentclass{article}\usepackage{array,booktabs}\begin{document}`
	for name := range files {
		if strings.HasPrefix(name, "tables/") {
			paper += `\input{` + name + `}\par`
		}
	}
	files["paper.tex"] = paper + `\end{document}`
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	runTool(t, dir, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex")
	if out := runTool(t, dir, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"); strings.Contains(out, "Overfull") {
		t.Errorf("something runs off the page:\n%s", out)
	}
}
