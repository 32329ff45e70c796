package report

import (
	"fmt"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// words names the machines, shards and amounts of one snapshot.
type words struct {
	p       *model.Problem
	measure *model.Measure
}

func wordsFor(p *model.Problem) words { return words{p, model.NewMeasure(p)} }

func name(text string) string { return page.Shorten(model.Printable(text), longestName) }

func (w words) machine(m model.MachineID) string {
	return page.Shorten(w.p.MachineName(m), longestName)
}

func (w words) shard(s model.ShardID) string { return name(w.p.Shards[s].ID) }

func (w words) resource(r int) string { return name(w.p.Resources[r].Name) }

func (w words) named(resource string) *model.Resource {
	return &w.p.Resources[w.p.ResourceNamed(resource)]
}

// amountOf puts a formatted amount before its resource, as in "3.5 cores of cpu", or "30 disk" with no unit.
func amountOf(resource *model.Resource, amount string) string {
	if resource.Unit != "" {
		amount += " of"
	}
	return amount + " " + name(resource.Name)
}

func ifAny(count int, what string) string {
	if count == 0 {
		return ""
	}
	return ", " + page.Count(count) + " " + what
}

func orMissing[T any](value *T, format func(T) string) string {
	if value == nil {
		return page.Missing
	}
	return format(*value)
}

func first[T any](list []T, most int) []T { return list[:min(len(list), most)] }

// leftOut is the footnote of a table that lists some of its entries.
func leftOut(shown, all int, which, file string) string {
	if shown == all {
		return ""
	}
	return fmt.Sprintf("The %s %s of %s. See %s for more.", page.Count(shown), which, page.Count(all), file)
}
