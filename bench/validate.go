package bench

import (
	"errors"
	"fmt"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

const (
	maxSeeds = 1000
	// minLeaves keeps the generated clusters large enough to have a feasible start.
	minLeaves = 10
)

// ValidateSeeds reports a number of seeds that is out of range.
func ValidateSeeds(seeds int) error { return inRange("seeds", seeds, 1, maxSeeds) }

// Validate reports every field that is out of range.
func (s *Scale) Validate() error {
	faults := []error{ValidateSeeds(s.Seeds), inRange("leaves", s.Leaves, minLeaves, datasets.MaxMachines)}
	if s.Threads < 1 {
		faults = append(faults, fmt.Errorf("threads is %d; give 1 or more", s.Threads))
	}
	if s.TimeLimit < time.Millisecond || s.TimeLimit > 1000*time.Hour {
		faults = append(faults, fmt.Errorf("time-limit is %v; give 1ms to 1000h", s.TimeLimit))
	}
	return errors.Join(faults...)
}

// Validate reports every field that is out of range.
func (q *Question) Validate() error {
	faults := []error{
		q.Options.Validate(q.Problem),
		inRange("max-waves", q.MostWaves, 1, model.MaxWaves),
		inRange("trials", q.Trials, 1, (adviceSteps+1)*model.MaxWaves),
	}
	if q.MostBorrowed != UsualMostBorrowed {
		faults = append(faults, inRange("max-borrowed", q.MostBorrowed, 0, max(fewestConsidered, len(q.Problem.Machines))))
	}
	return errors.Join(faults...)
}

func inRange(option string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; give %d to %d", option, value, least, most)
	}
	return nil
}
