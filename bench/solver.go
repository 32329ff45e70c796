package bench

import (
	"fmt"
	"slices"

	"github.com/sra/sra/planner"
)

// Solver names what a run does.
type Solver string

// The solvers that the paper compares, and the lower bound, which is run and cached like them.
const (
	NLS        Solver = "nls"
	NoExchange Solver = "sra-no-exchange"
	SRA        Solver = "sra"
	LowerBound Solver = "bound"
)

// Solvers lists the solvers, the baseline first.
func Solvers() []Solver { return []Solver{NLS, NoExchange, SRA} }

// ParseSolvers returns the solvers of those names, each once, or all if there is no name.
func ParseSolvers(names []string) (solvers []Solver, err error) {
	for _, name := range names {
		if !slices.Contains(Solvers(), Solver(name)) {
			return nil, fmt.Errorf("there is no solver %q; give one of %q", name, Solvers())
		}
		if !slices.Contains(solvers, Solver(name)) {
			solvers = append(solvers, Solver(name))
		}
	}
	if len(solvers) == 0 {
		return Solvers(), nil
	}
	return solvers, nil
}

// Title returns the name for a chart or a sentence.
func (s Solver) Title() string {
	return map[Solver]string{NLS: "NLS", NoExchange: "SRA, no exchange", SRA: "SRA", LowerBound: "lower bound"}[s]
}

func (s Solver) algorithm() planner.Algorithm {
	if s == NLS {
		return planner.NLS
	}
	return planner.SRA
}
