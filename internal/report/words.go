package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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

// gauge names a resource beside its percentages.
func gauge(resource *model.Resource) string {
	if resource.BalanceOnly {
		return name(resource.Name) + " (relative)"
	}
	return name(resource.Name)
}

func (w words) gauge(r int) string { return gauge(&w.p.Resources[r]) }

// level returns how full machine m is of resource r, in percent of the whole.
func (w words) level(loads model.Matrix, m model.MachineID, r int) float64 {
	return w.measure.Percent(m, r, loads.Row(int(m))[r])
}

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

// top keeps the items with the highest score, in the order in which they come. The earlier wins a tie.
func top[T any](items []T, most int, score func(T) float64) (kept []T) {
	places, scores := make([]int, len(items)), make([]float64, len(items))
	for i, item := range items {
		places[i], scores[i] = i, score(item)
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	for _, i := range slices.Sorted(slices.Values(first(places, most))) {
		kept = append(kept, items[i])
	}
	return kept
}

// only returns the items that wanted accepts.
func only[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// some joins the first names of a list, and counts the rest.
func some(names []string, most int) string {
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + page.Count(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}

// leftOut is the footnote of a table that lists some of its entries.
func leftOut(shown, all int, which, file string) string {
	if shown == all {
		return ""
	}
	return fmt.Sprintf("The %s %s of %s. See %s for more.", page.Count(shown), which, page.Count(all), file)
}
