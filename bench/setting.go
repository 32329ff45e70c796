package bench

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/model"
)

// AsListed is the value of Setting.Borrow that leaves a snapshot's exchangeable machines alone.
const AsListed = -1

// Setting is what is run once per seed.
type Setting struct {
	Subject    *Subject
	Borrow     int // percent of the machines, or AsListed
	Solver     Solver
	NoExchange bool
	TimeLimit  time.Duration
}

func newSetting(subject *Subject, borrow int, solver Solver, limit time.Duration) Setting {
	return Setting{Subject: subject, Borrow: borrow, Solver: solver, NoExchange: solver != SRA, TimeLimit: limit}
}

// bound returns the setting of a lower bound that holds for s.
func (s Setting) bound(limit time.Duration) Setting {
	s.Solver, s.TimeLimit = LowerBound, limit
	return s
}

// String describes the setting in a line of progress.
func (s Setting) String() string {
	text := s.Subject.Name + ", " + s.Solver.Title()
	if s.Solver == LowerBound && s.NoExchange {
		text += " without exchange"
	}
	if s.Borrow != AsListed && !s.NoExchange {
		text += fmt.Sprintf(", %d%% borrowed", s.Borrow)
	}
	if s.TimeLimit > 0 {
		text += ", " + s.TimeLimit.String()
	}
	return text
}

// Batch is a list of runs: each setting with each seed.
type Batch struct {
	Settings []Setting // repeats are run once
	// Options hold for every run, but for what a Setting states. Their seed is the first one.
	Options model.Options
	Seeds   int
}

// job is one run of a batch.
type job struct {
	Setting
	options model.Options
}

// jobs lists the runs, with those on the same problem next to each other. The order depends on
// the batch alone, which lets separate processes agree on their parts.
func (b *Batch) jobs() []job {
	var settings []Setting
	rank := map[*Subject]int{}
	for _, setting := range b.Settings {
		if _, known := rank[setting.Subject]; !known {
			rank[setting.Subject] = len(rank)
		}
		if !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	slices.SortStableFunc(settings, func(a, b Setting) int {
		return cmp.Or(rank[a.Subject]-rank[b.Subject], a.Borrow-b.Borrow)
	})
	var jobs []job
	for _, setting := range settings {
		options := b.Options
		options.TimeLimit, options.NoExchange = setting.TimeLimit, setting.NoExchange
		if setting.Solver == LowerBound {
			options.Seed = 0 // a bound uses none
			jobs = append(jobs, job{setting, options})
			continue
		}
		for range b.Seeds {
			jobs = append(jobs, job{setting, options})
			options.Seed++
		}
	}
	return jobs
}
