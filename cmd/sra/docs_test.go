package main

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const checkout = "../.."

var updateREADME = flag.Bool("update", false, "rewrite the output and the picture that the README shows")

// runnableBlock matches a fenced block marked sh. One that needs a cluster, the network or the
// reader's own files is marked bash.
var runnableBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// TestDocExamples runs each page's examples in order, as a reader would, beside a copy of examples/.
func TestDocExamples(t *testing.T) {
	for _, page := range manualPages(t) {
		script := examplesOf(t, page)
		if script == "" {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			runExamples(t, script)
		})
	}
}

// TestREADMEShowsWhatTheCommandPrints holds the README's first output to the summary of its first
// command. It shows the table of hottest machines, the main figures and the verdict.
func TestREADMEShowsWhatTheCommandPrints(t *testing.T) {
	page := filepath.Join(checkout, "README.md")
	parts := strings.Split(strings.TrimSpace(runExamples(t, examplesOf(t, page))), "\n\n")
	if len(parts) < 3 {
		t.Fatalf("the summary has no table, figures and verdict: %q", parts)
	}
	figures := regexp.MustCompile(`(?m)^(Copied|Imbalance|Plan|Duration) .*$`).FindAllString(parts[1], -1)
	verdict, _, _ := strings.Cut(parts[len(parts)-1], "\n")
	want := "```text\n" + parts[0] + "\n\n" + strings.Join(figures, "\n") + "\n...\n" + verdict + "\n```"

	text := readPage(t, page)
	shown := regexp.MustCompile("(?s)```text\n.*?```").FindString(text)
	if *updateREADME {
		if err := os.WriteFile(page, []byte(strings.Replace(text, shown, want, 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if shown != want {
		t.Errorf("run `go test ./cmd/sra -run README -update`; the README shows\n%s\nbut the command prints\n%s", shown, want)
	}
}

// TestREADMEPictureIsTheReportsFirstScreen holds the picture to the report of the README's first command.
// The picture is that report's own header and style sheet within an SVG, so no browser is needed to make it.
func TestREADMEPictureIsTheReportsFirstScreen(t *testing.T) {
	const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="1366" height="640" viewBox="0 0 1366 640">
<foreignObject width="1366" height="640"><body xmlns="http://www.w3.org/1999/xhtml" style="height:640px"><style>%s</style>
%s
</body></foreignObject></svg>
`
	report := runExamples(t, examplesOf(t, filepath.Join(checkout, "README.md"))+"cat out/report.html")
	style := regexp.MustCompile(`(?s)<style>(.*?)@media`).FindStringSubmatch(report)[1] // a small picture is no phone
	want := fmt.Sprintf(frame, style, regexp.MustCompile(`(?s)<header>.*</header>`).FindString(report))
	if err := xml.Unmarshal([]byte(want), &struct{}{}); err != nil {
		t.Fatalf("a browser would not show the picture: %v", err)
	}
	picture := filepath.Join(checkout, "docs", "report.svg")
	if *updateREADME {
		if err := os.WriteFile(picture, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if readPage(t, picture) != want {
		t.Errorf("%s is stale; run `go test ./cmd/sra -run README -update`", picture)
	}
}

// TestDocLinks checks that each link within the project leads to a file, and to a heading in it.
func TestDocLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(text string) []string {
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func manualPages(t *testing.T) []string {
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages found: %v", err)
	}
	return append(pages, filepath.Join(checkout, "README.md"), filepath.Join(checkout, "CHANGELOG.md"))
}

func readPage(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func examplesOf(t *testing.T, page string) string {
	var script strings.Builder
	for _, block := range runnableBlock.FindAllStringSubmatch(readPage(t, page), -1) {
		script.WriteString(block[1])
	}
	return strings.ReplaceAll(script.String(), "go run ./cmd/sra", "sra")
}

// runExamples returns the script's standard output. TestMain has put this test binary on the PATH, as sra.
func runExamples(t *testing.T, script string) string {
	var trace strings.Builder
	shell := exec.Command("bash", "-e", "-x", "-c", script)
	shell.Dir, shell.Stderr = t.TempDir(), &trace
	if err := os.CopyFS(filepath.Join(shell.Dir, "examples"), os.DirFS(filepath.Join(checkout, "examples"))); err != nil {
		t.Fatal(err)
	}
	output, err := shell.Output()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, output, &trace)
	}
	return string(output)
}
