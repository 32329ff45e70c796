package resilience

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// ByInterest lists the resources, those in which a loss adds to the survivors' load first.
func ByInterest(p *model.Problem) (resources []int) {
	for _, wanted := range []bool{true, false} {
		for r := range p.Resources {
			if p.FailsOver(r) == wanted {
				resources = append(resources, r)
			}
		}
	}
	return resources
}

// AnyFailsOver reports whether a loss can add to a survivor's load at all.
func AnyFailsOver(p *model.Problem) bool { return p.FailsOver(ByInterest(p)[0]) }

// Subject names what the percentages of a resource measure, as in "disk (usable)".
func Subject(p *model.Problem, r int) string {
	if p.Resources[r].BalanceOnly {
		return p.ResourceName(r) + " (relative)"
	}
	for m := range p.Machines {
		if p.Reserved.Row(m)[r] > 0 {
			return p.ResourceName(r) + " (usable)"
		}
	}
	return p.ResourceName(r)
}

// WorstFirst sorts outcomes, which have rebuilds, and returns them: by groups lost, overload, copies
// without a place, and the peak of the resource of most interest.
func WorstFirst(p *model.Problem, outcomes []Outcome) []Outcome {
	r := ByInterest(p)[0]
	rank := func(o *Outcome) [4]float64 {
		overloads := 0.0
		if o.Overloads {
			overloads = o.Hottest[r].Percent + 1
		}
		return [4]float64{float64(o.GroupsLost), overloads, float64(o.Rebuild.Unplaced), o.Hottest[r].Percent}
	}
	slices.SortStableFunc(outcomes, func(a, b Outcome) int {
		first, second := rank(&a), rank(&b)
		return slices.Compare(second[:], first[:])
	})
	return outcomes
}

// Verdict puts outcomes, which have rebuilds and come worst first, into a few sentences.
func Verdict(p *model.Problem, outcomes []Outcome) (sentences []string) {
	worst, first := WorstOf(outcomes), &outcomes[0]
	if worst.Survives {
		which := "the loss of " + first.Lost
		if len(outcomes) > 1 {
			which = "each of these " + page.Count(len(outcomes)) + " losses"
		}
		sentences = append(sentences, "The cluster survives "+which+": every group keeps a copy, and no survivor passes its capacity.")
	}
	if first.GroupsLost > 0 {
		sentences = append(sentences, fmt.Sprintf("The loss of %s leaves %s with no copy, such as %s.",
			first.Lost, page.Counted(first.GroupsLost, "group"), model.Printable(first.Examples[0])))
	}
	if i := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Overloads }); i >= 0 {
		sentences = append(sentences, overload(p, &worst, &outcomes[i]))
	}
	sentences = append(sentences, rebuilds(p, outcomes)...)
	if diskOnly := len(p.Resources) == 1 && p.Resources[0].Transient; !diskOnly && !AnyFailsOver(p) {
		sentences = append(sentences, "No load passes to the survivors here. If it would, as CPU does, set failover in the resources table.")
	}
	return sentences
}

func overload(p *model.Problem, worst *Worst, example *Outcome) string {
	for _, r := range ByInterest(p) {
		if hottest := worst.Hottest[r]; hottest.Percent > 100 && !p.Resources[r].BalanceOnly {
			machine, level := model.Printable(hottest.Machine), page.Percent(hottest.Percent)+" of its "+Subject(p, r)
			if hottest.Percent <= hottest.Before {
				return fmt.Sprintf("%s is at %s even before any loss.", machine, level)
			}
			return fmt.Sprintf("The loss of %s takes %s from %s to %s.", hottest.Lost, machine, page.Percent(hottest.Before), level)
		}
	}
	return "After the loss of " + example.Lost + ", a survivor carries a resource of which it has none."
}

func rebuilds(p *model.Problem, outcomes []Outcome) []string {
	worst := slices.MaxFunc(outcomes, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(a.Rebuild.Unplaced, b.Rebuild.Unplaced), cmp.Compare(a.Rebuild.Copies, b.Rebuild.Copies))
	})
	rebuild := worst.Rebuild
	switch {
	case rebuild.Copies == 0:
		return nil
	case rebuild.Unplaced == 0:
		return []string{"Every lost copy whose group keeps another can be rebuilt within the rules."}
	}
	var amounts, reasons []string
	for r, resource := range p.Resources {
		if short := rebuild.Short[resource.Name]; short > 0 {
			amounts = append(amounts, resource.FormatValue(short)+" "+p.ResourceName(r))
		}
	}
	some := func(count int) string {
		if count == rebuild.Unplaced {
			return "them"
		}
		return page.Count(count)
	}
	if full := rebuild.Unplaced - rebuild.Forbidden; full > 0 {
		reasons = append(reasons, "the survivors, as they stand, have no room for "+some(full))
	}
	if rebuild.Forbidden > 0 {
		reasons = append(reasons, "the rules on replicas, zones, pools and labels leave no machine for "+some(rebuild.Forbidden))
	}
	return []string{fmt.Sprintf("After the loss of %s, %s of %s lost copies find no place (%s): %s.", worst.Lost,
		page.Count(rebuild.Unplaced), page.Count(rebuild.Copies), cmp.Or(strings.Join(amounts, ", "), "all empty"), strings.Join(reasons, ", and "))}
}
