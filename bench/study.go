package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Scale says how much a study spends.
type Scale struct {
	// TimeLimit is what each solver gets in the main comparison. Other experiments take multiples.
	TimeLimit time.Duration
	Seeds     int
	Threads   int
	Leaves    int // of c1 to c8
}

// FullScale ends within 15 minutes on two cores.
func FullScale() Scale {
	return Scale{TimeLimit: 1500 * time.Millisecond, Seeds: 3, Threads: 2, Leaves: paperMachines}
}

// QuickScale makes the same experiments within 3 minutes.
func QuickScale() Scale {
	scale := FullScale()
	scale.TimeLimit, scale.Seeds = 400*time.Millisecond, 2
	return scale
}

// usualBorrow is the percentage of exchangeable machines where an experiment does not vary it.
const usualBorrow = 5

// Study is a list of experiments. Each compares the solvers at equal time, on the paper's objective.
type Study struct {
	scale       Scale
	generated   bool // the snapshots are our versions of the paper's
	experiments []experiment
}

// experiment is one question of a study. Experiments that list the same setting share its runs.
type experiment struct {
	name     string
	settings []Setting
	// report returns the experiment's section, and a sentence on each way in which it disagrees
	// with the paper.
	report func(*Results) (page.Section, []string)
}

// PaperStudy returns the experiments of the paper, on generated snapshots.
func PaperStudy(scale Scale) *Study {
	synthetic := generated(scale.Leaves, "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8")
	lookalikes := generated(0, "ds1", "ds2", "ds3", "ds4")
	equalAndMixed := []*Subject{synthetic[0], synthetic[4]}
	limit := scale.TimeLimit
	return &Study{scale: scale, generated: true, experiments: []experiment{
		rankingExperiment("synthetic", "Synthetic clusters", synthetic, limit, nil,
			"c1 to c4 have equal machines, c5 to c8 mixed ones. We have no figures from the paper for this experiment."),
		rankingExperiment("lookalikes", "Look-alikes of the real data", lookalikes, limit, paperRealData(),
			"The paper's DS1 to DS4 are private. ds1 to ds4 only resemble them, in size and mean utilization: compare the ratios, not the imbalances."),
		timeExperiment(equalAndMixed, limit),
		borrowExperiment(slices.Concat(synthetic, lookalikes), limit),
		sizeExperiment(equalAndMixed, scale),
		boundExperiment(synthetic[4:], limit, &paperGaps),
	}}
}

// OwnStudy returns the experiments that make sense on any snapshot.
func OwnStudy(subjects []*Subject, scale Scale) *Study {
	limit := scale.TimeLimit
	return &Study{scale: scale, experiments: []experiment{
		rankingExperiment("solvers", "The solvers", subjects, limit, nil,
			"Exchangeable machines beyond those that a snapshot lists are assumed to be like its own."),
		timeExperiment(subjects, limit),
		borrowExperiment(subjects, limit),
		boundExperiment(subjects, limit, nil),
	}}
}

// Only keeps the experiments named.
func (s *Study) Only(names []string) error {
	var known []string
	for _, experiment := range s.experiments {
		known = append(known, experiment.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no experiment %q; give some of %q", name, known)
		}
	}
	s.experiments = slices.DeleteFunc(s.experiments, func(e experiment) bool { return !slices.Contains(names, e.name) })
	return nil
}

// Batch lists the runs.
func (s *Study) Batch() *Batch {
	batch := &Batch{Options: model.DefaultOptions(), Seeds: s.scale.Seeds}
	// The paper's problem, whatever the defaults of a solve.
	batch.Options.Pure, batch.Options.Waves, batch.Options.Threads = true, 1, s.scale.Threads
	for _, experiment := range s.experiments {
		batch.Settings = append(batch.Settings, experiment.settings...)
	}
	return batch
}

// Document reports on the results of the whole batch.
func (s *Study) Document(results *Results) *page.Document {
	document := &page.Document{Title: "NLS against SRA, with and without exchange", Subtitle: results.method()}
	document.Notes = append(results.violationNotes(), fmt.Sprintf(
		"All runs are one wave with --pure. Unless said, each has %s, and SRA borrows %d%% of the machines.", s.scale.TimeLimit, usualBorrow))
	if s.generated {
		document.Notes = append(document.Notes, "The problem is that of Duan et al. (2020). The snapshots and SRA's search are our own, "+
			"and the paper's runs took minutes, so only ratios between solvers compare with its figures.")
	}
	agreement := page.Section{Title: "Where we disagree with the paper"}
	for _, experiment := range s.experiments {
		section, disagreements := experiment.report(results)
		document.Sections = append(document.Sections, section)
		agreement.Paragraphs = append(agreement.Paragraphs, disagreements...)
	}
	if len(agreement.Paragraphs) > 0 {
		document.Sections = slices.Insert(document.Sections, 0, agreement)
	}
	return document
}

// usual returns the setting of the main comparison, which the other experiments vary.
func usual(subject *Subject, solver Solver, limit time.Duration) Setting {
	return newSetting(subject, usualBorrow, solver, limit)
}

// trio returns the usual setting for each solver.
func trio(subject *Subject, limit time.Duration) []Setting {
	var settings []Setting
	for _, solver := range Solvers() {
		settings = append(settings, usual(subject, solver, limit))
	}
	return settings
}

// forEach lists the settings of each item's row.
func forEach[T any](items []T, row func(T) []Setting) (settings []Setting) {
	for _, item := range items {
		settings = append(settings, row(item)...)
	}
	return settings
}

// solverTable starts a table with a column for each solver between the others.
func solverTable(before []string, after ...string) page.Table {
	table := page.NewTable("snapshot")
	table.AddColumns(before...)
	for _, solver := range Solvers() {
		table.AddColumns(solver.Title())
	}
	table.AddColumns(after...)
	return table
}
