package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const checkout = "../.."

// runnableBlock matches a fenced block marked sh. One that needs a cluster, the network or the
// reader's own files is marked bash.
var runnableBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// TestDocExamples runs each page's examples in order, as a reader would, beside a copy of examples/.
func TestDocExamples(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages found: %v", err)
	}
	readme, _ := filepath.Glob(filepath.Join(checkout, "README.md"))
	for _, page := range append(readme, pages...) {
		script := examplesOf(t, page)
		if script == "" {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			// TestMain has put this test binary on the PATH, as sra.
			shell := exec.Command("bash", "-e", "-x", "-c", script)
			shell.Dir = t.TempDir()
			if err := os.CopyFS(filepath.Join(shell.Dir, "examples"), os.DirFS(filepath.Join(checkout, "examples"))); err != nil {
				t.Fatal(err)
			}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func examplesOf(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range runnableBlock.FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	return strings.ReplaceAll(script.String(), "go run ./cmd/sra", "sra")
}
