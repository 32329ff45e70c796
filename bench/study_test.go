package bench

import (
	"strings"
	"testing"

	"github.com/sra/sra/model"
)

// invent gives each run of a batch the imbalance that figure chooses, plus and minus 1 by its seed.
func invent(batch *Batch, figure func(Setting) float64) *Results {
	results := &Results{outcomes: map[Setting][]*Outcome{}}
	for _, job := range batch.jobs() {
		spread := map[uint64]float64{1: -1, 3: 1}[job.options.Seed]
		results.add(job.Setting, &Outcome{Key: job.String(), Solver: job.Solver, Options: job.options, Before: 9000, Imbalance: figure(job.Setting) + spread})
	}
	return results
}

func TestStudyReportsOursBesideThePapers(t *testing.T) {
	study := PaperStudy(FullScale())
	document := study.Document(invent(study.Batch(), func(s Setting) float64 {
		return map[Solver]float64{NLS: 2000, NoExchange: 1250, SRA: 1225 - 5*float64(s.Borrow), LowerBound: 600}[s.Solver]
	}))
	var markdown, html strings.Builder
	if err := document.WriteMarkdown(&markdown); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| c8 | 9,000 | 2,000 ± 1 | 1,250 ± 1 | 1,200 ± 1 | 40.0% | 4.0% |",
		"| ds1 | 2,876 | 1,746 | 1,694 | 41.1% | 40.0% | 3.0% | 4.0% |",
		"| c5 | 6s | 2,000 ± 1 |",
		"| ds4 | 2,000 ± 1 | 1,250 ± 1 | 1,220 ± 1 | 1,210 ± 1 | 1,200 ± 1 | 1,190 ± 1 | 1,175 ± 1 |",
		"| c5 | 5,000 | 7.5s | 2,000 ± 1 | 1,250 ± 1 | 1,200 ± 1 | 40.0% | 23% to 68% |",
		"| 600.0 | 50.0% | 6% to 28% |",
		"the paper's on ds2, 40.0% against its 12.8%; ds3, 40.0% against its 5.0%.",
		"SRA's gap lies outside the paper's 6% to 28% on c5, 50.0%;",
		"only resemble",
	} {
		if !strings.Contains(markdown.String(), want) {
			t.Errorf("the tables lack %q", want)
		}
	}
	if agreed := "gain from exchange is not"; strings.Contains(markdown.String(), agreed) {
		t.Errorf("the tables say %q", agreed)
	}
	if err := document.WriteHTML(&html); err != nil {
		t.Fatal(err)
	}
	for _, section := range document.Sections[1:] {
		if len(section.Charts) == 0 {
			t.Errorf("%s has no chart", section.Title)
		}
	}
}

func TestStudyMeasuresThePapersProblem(t *testing.T) {
	for _, job := range PaperStudy(QuickScale()).Batch().jobs() {
		if rules := job.options.PlanningRules(); !job.options.Pure || rules.Waves != 1 || rules.Margin {
			t.Fatalf("%s has the options %+v", job, job.options)
		}
	}
}

func TestComparisonSumsOperatorsOverSeeds(t *testing.T) {
	comparison := Comparison{Subjects: []*Subject{subject("s", uneven)}, Solvers: []Solver{SRA}, Options: model.DefaultOptions(), Seeds: 3}
	results := invent(comparison.Batch(), func(s Setting) float64 { return map[Solver]float64{SRA: 2}[s.Solver] })
	for _, outcome := range results.outcomes[comparison.setting(comparison.Subjects[0], SRA)] {
		outcome.Operators = []model.OperatorCount{{Name: "swap", Tries: 1000, Gains: 50}}
	}
	var markdown strings.Builder
	if err := comparison.Document(results).WriteMarkdown(&markdown); err != nil {
		t.Fatal(err)
	}
	if got := markdown.String(); !strings.Contains(got, "| s | sra | swap | 3,000 | 150 | 5.0% |") || strings.Contains(got, "100.0%") {
		t.Errorf("got\n%s", got)
	}
}
