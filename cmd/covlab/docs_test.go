package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/covlab/covlab/experiments"
)

// pages calls check with the text of the README and of each page of the manual.
func pages(t *testing.T, check func(t *testing.T, path, text string)) {
	t.Parallel()
	paths, _ := filepath.Glob("../../docs/*.md")
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			check(t, path, string(text))
		})
	}
}

func blocks(language, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestCommandsInTheDocsRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no shell")
	}
	pages(t, func(t *testing.T, _, text string) {
		cmd := exec.Command("sh", "-exc", strings.Join(blocks("sh", text), "\n"))
		cmd.Dir = t.TempDir()
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v:\n%s", err, output)
		}
	})
}

func TestTOMLInTheDocsDecodes(t *testing.T) {
	pages(t, func(t *testing.T, path, text string) {
		for _, block := range blocks("toml", text) {
			whole := strings.Contains(block, "[[model]]")
			if !whole {
				block += "\n[[model]]\nkernel = \"exponential\"\n"
			}
			e, err := experiments.File{Path: path, Text: []byte(block)}.Decode()
			if err == nil && whole && e.Setups[0].Source.Builtin != "" && !strings.Contains(block, "predictions") {
				_, err = e.Plan()
			}
			if err != nil {
				t.Errorf("%v, in:\n%s", err, block)
			}
		}
	})
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages(t, func(t *testing.T, path, text string) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), link[1])
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if link[2] != "" {
				page, _ := os.ReadFile(target)
				page = []byte(strings.ReplaceAll(string(page), "'", "")) // as anchors do
				if !regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", "[ -]") + `$`).Match(page) {
					t.Errorf("%s has no heading %s", link[1], link[2])
				}
			}
		}
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range commands {
		for _, cmd := range append(command().Commands(), command()) {
			if !strings.Contains(cmd.Example, "covlab ") {
				t.Errorf("%s has no example", cmd.Name())
			}
		}
	}
}
