package bench

import (
	"errors"
	"fmt"
	"time"

	"github.com/sra/sra/datasets"
)

const (
	maxSeeds = 1000
	// minLeaves keeps the generated clusters large enough to have a feasible start.
	minLeaves = 10
)

// ValidateSeeds reports a number of seeds that is out of range.
func ValidateSeeds(seeds int) error { return InRange("seeds", seeds, 1, maxSeeds) }

// Validate reports every field that is out of range.
func (s *Scale) Validate() error {
	faults := []error{ValidateSeeds(s.Seeds), InRange("leaves", s.Leaves, minLeaves, datasets.MaxMachines)}
	if s.Threads < 1 {
		faults = append(faults, fmt.Errorf("threads is %d; give 1 or more", s.Threads))
	}
	if s.TimeLimit < time.Millisecond || s.TimeLimit > 1000*time.Hour {
		faults = append(faults, fmt.Errorf("time-limit is %v; give 1ms to 1000h", s.TimeLimit))
	}
	return errors.Join(faults...)
}
