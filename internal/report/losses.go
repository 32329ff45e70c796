package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Losses writes what each loss does, for a terminal of that width. The outcomes come worst first.
func Losses(w io.Writer, p *model.Problem, outcomes []failure.Outcome, width int) {
	const listed, shownResources = 10, 4
	table := page.NewTable("loss of", "copies", "groups lost")
	resources := first(only(failure.ByInterest(p), func(r int) bool { return !p.Resources[r].Auxiliary() }), shownResources)
	for _, resource := range resources {
		table.AddColumns("hottest "+gauge(&p.Resources[resource]), "")
	}
	table.AddColumns("rebuild")
	for _, loss := range first(outcomes, listed) {
		row := []string{page.Shorten(loss.Lost, 40), page.Count(loss.Copies), page.Count(loss.GroupsLost)}
		for _, resource := range resources {
			row = append(row, page.Percent(loss.Hottest[resource].Percent), page.Name(loss.Hottest[resource].Machine))
		}
		fit := page.Missing
		if rebuild := loss.Rebuild; rebuild.Copies > 0 {
			fit = page.Count(rebuild.Copies-rebuild.Unplaced) + " of " + page.Count(rebuild.Copies) + " fit"
		}
		table.AddRow(append(row, fit)...)
	}
	fmt.Fprint(w, table.Text())
	if more := len(outcomes) - listed; more > 0 {
		fmt.Fprintf(w, "and %s more\n", page.Count(more))
	}
	fmt.Fprintln(w)
	for _, sentence := range lossVerdict(p, outcomes) {
		fmt.Fprintln(w, page.Wrap(sentence, width))
	}
}

// lossVerdict puts outcomes, which have rebuilds and come worst first, into a few sentences.
func lossVerdict(p *model.Problem, outcomes []failure.Outcome) (sentences []string) {
	worst, first := failure.WorstOf(outcomes), &outcomes[0]
	if worst.Survives {
		which := "the loss of " + first.Lost
		if len(outcomes) > 1 {
			which = "each of these " + page.Count(len(outcomes)) + " losses"
		}
		verdict := "The cluster survives " + which + ": every group keeps a copy, and no survivor passes its capacity."
		if worst.Unplaced > 0 {
			verdict = "After " + which + " the cluster still serves, but it cannot always rebuild the lost copies."
		}
		sentences = append(sentences, verdict)
	}
	if first.GroupsLost > 0 {
		sentences = append(sentences, fmt.Sprintf("The loss of %s leaves %s with no copy, such as %s.",
			first.Lost, page.Counted(first.GroupsLost, "group"), model.Printable(first.Examples[0])))
	}
	if i := slices.IndexFunc(outcomes, func(o failure.Outcome) bool { return o.Overloads }); i >= 0 {
		sentences = append(sentences, overload(p, &worst, &outcomes[i]))
	}
	sentences = append(sentences, rebuilds(p, outcomes)...)
	if diskOnly := len(p.Resources) == 1 && p.Resources[0].Transient; !diskOnly && !failure.AnyFailsOver(p) {
		sentences = append(sentences, "No load passes to the survivors here. If it would, as CPU does, set failover in the resources table.")
	}
	return sentences
}

func overload(p *model.Problem, worst *failure.Worst, example *failure.Outcome) string {
	for _, r := range failure.ByInterest(p) {
		if hottest := worst.Hottest[r]; hottest.Over {
			machine, level := model.Printable(hottest.Machine), page.Percent(hottest.Percent)+" of its "+gauge(&p.Resources[r])
			if m, _ := p.FindMachine(hottest.Machine); p.HasWatermarks(m, r) {
				level += " (above its high watermark)"
			}
			if hottest.Percent <= hottest.Before {
				return fmt.Sprintf("%s is at %s even before any loss.", machine, level)
			}
			return fmt.Sprintf("The loss of %s takes %s from %s to %s.", hottest.Lost, machine, page.Percent(hottest.Before), level)
		}
	}
	return "After the loss of " + example.Lost + ", a survivor carries a resource of which it has none."
}

func rebuilds(p *model.Problem, outcomes []failure.Outcome) []string {
	worst := slices.MaxFunc(outcomes, func(a, b failure.Outcome) int {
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
	for _, resource := range p.Resources {
		if short := rebuild.Short[resource.Name]; short > 0 && !resource.BalanceOnly {
			amounts = append(amounts, amountOf(&resource, resource.FormatValue(short)))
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

// lossWarnings says what a plan makes worse. It leaves out the resources that a loss does not raise: their
// peak is the plan's own.
func lossWarnings(p *model.Problem, c *failure.Comparison) []string {
	warnings, old := []string{}, &c.AfterOfOldGroups
	if old.GroupsLost > c.Before.GroupsLost {
		warnings = append(warnings, fmt.Sprintf("The plan makes the loss of a %s worse: losing %s would leave %s with no copy, against at most %s now.",
			c.Lose, old.Lost, page.Counted(old.GroupsLost, "group"), page.Count(c.Before.GroupsLost)))
	}
	for r, after := range c.After.Hottest {
		if before := c.Before.Hottest[r].Percent; p.FailsOver(r) && after.Percent > before+notableRise {
			warnings = append(warnings, fmt.Sprintf("The plan makes the loss of a %s worse: losing %s would take %s to %s of its %s, against at most %s now.",
				c.Lose, after.Lost, model.Printable(after.Machine), page.Percent(after.Percent), gauge(&p.Resources[r]), page.Percent(before)))
		}
	}
	return warnings
}

// lossCaveats says what a plan that was to survive a kind of loss cannot do, given its comparisons.
func lossCaveats(p *model.Problem, survive string, comparisons []failure.Comparison) (sentences []string) {
	i := slices.IndexFunc(comparisons, func(c failure.Comparison) bool { return c.Lose == survive })
	if i < 0 {
		return nil
	}
	if !failure.AnyFailsOver(p) {
		sentences = append(sentences, "No load fails over here, so --survive can lower no peak. It only parts copies that one loss would take together. "+
			"If survivors take over a load, as they do CPU, set failover in the resources table.")
	}
	after := &comparisons[i].After
	if after.GroupsLost > 0 {
		sentences = append(sentences, fmt.Sprintf("The loss of %s would still leave %s with no copy. --survive moves copies, and adds none.",
			after.Lost, page.Counted(after.GroupsLost, "group")))
	}
	for r, hottest := range after.Hottest {
		if hottest.Over && hottest.Percent > hottest.Before {
			sentences = append(sentences, fmt.Sprintf("The loss of %s would still take %s to %s of its %s.",
				hottest.Lost, model.Printable(hottest.Machine), page.Percent(hottest.Percent), gauge(&p.Resources[r])))
		}
	}
	return sentences
}
