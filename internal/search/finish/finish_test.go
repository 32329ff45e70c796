package finish

import (
	"errors"
	"testing"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func begin(t *testing.T, p *model.Problem) *search.Search {
	t.Helper()
	s, err := search.New(t.Context(), p, model.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func expectFinish(t *testing.T, s *search.Search, want string) {
	t.Helper()
	solution, err := Run(s)
	if err != nil {
		t.Fatal(err)
	}
	if got := testcluster.FormatPlan(s.State.Problem, &solution.Plan); got != want {
		t.Errorf("the plan is %q, want %q", got, want)
	}
}

// A1>C levels the cluster. B1 goes away and comes back, and nothing has to wait for it.
func TestOnlyTheMoveThatGainsIsLeft(t *testing.T) {
	p := testcluster.Parse("A{30,30} B{30} C{}")
	s := begin(t, p)
	s.State.Load(testcluster.Plan(p, "B1>C; B1>B; A1>C"))
	expectFinish(t, s, "A1>C")
}

// The search has wandered on from a level cluster to a worse one.
func TestTheIncumbentWinsOverAWorseState(t *testing.T) {
	p := testcluster.Parse("A{30,30} B{30} C{}")
	s := begin(t, p)
	s.State.Load(testcluster.Plan(p, "A2>C"))
	s.Remember()
	s.State.Load(testcluster.Plan(p, "A1>B"))
	expectFinish(t, s, "A2>C")
}

// Either machine could pay the quota, but no search has emptied one.
func TestAMachineToReturnThatIsNotEmptyIsAnError(t *testing.T) {
	if _, err := Run(begin(t, testcluster.Parse("A{60} X[borrowed]{60}"))); !errors.Is(err, model.ErrQuota) {
		t.Errorf("the error is %v", err)
	}
}
