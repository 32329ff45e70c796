package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Recipe describes a generated cluster. A count of 0 asks for that of the named family.
type Recipe struct {
	Name                string // logs, tenants, catalog, c1 to c8, or ds1 to ds4
	Machines            int    // not borrowed; the shards grow in proportion
	ExchangeablePercent float64
	Seed                uint64

	Shards    int // shrinks or grows each shard, so that the machines stay as full
	Resources int // beyond cpu and disk come r3, r4 and so on, drawn like those two in turn
	Zones     int
	Pools     int
	Lasting   bool // keeps the counts of shards as even as they are; logs, tenants and catalog only
}

// shareRange bounds a shard's demand, as a share of the largest machine.
type shareRange struct{ least, most float64 }

// family is a kind of cluster. Those of Duan et al. have the sizes that they report, and our own demands
// and machine classes. Those leave c1 to c8 about 75% full, and ds1 to ds4 only share the private data's sizes and means.
type family struct {
	machines, shards int
	mixed            bool // machines of several sizes

	demand [2]shareRange // of cpu and disk; c1 to c8 only

	indexes     int        // ds1 to ds4 only; the shards of an index are a group
	utilization [2]float64 // of cpu and disk

	// Search clusters only.
	drawIndexes func(*generator) []indexDraw
	zones       int
	generations bool // of machines
}

var (
	small = shareRange{0.01, 0.10}
	large = shareRange{0.05, 0.20}

	families = map[string]family{
		"logs":    {machines: 90, shards: 45_000, zones: 3, drawIndexes: drawService, utilization: [2]float64{0.45, 0.62}},
		"tenants": {machines: 90, shards: 45_000, zones: 3, drawIndexes: drawTenant, utilization: [2]float64{0.45, 0.62}},
		"catalog": {machines: 90, shards: 45_000, zones: 3, drawIndexes: drawCatalog, utilization: [2]float64{0.45, 0.62}, generations: true},

		"c1":  {machines: 1000, shards: 14074, demand: [2]shareRange{small, small}},
		"c2":  {machines: 1000, shards: 6281, demand: [2]shareRange{small, large}},
		"c3":  {machines: 1000, shards: 6285, demand: [2]shareRange{large, small}},
		"c4":  {machines: 1000, shards: 6121, demand: [2]shareRange{large, large}},
		"c5":  {machines: 1000, shards: 9358, mixed: true, demand: [2]shareRange{small, small}},
		"c6":  {machines: 1000, shards: 4572, mixed: true, demand: [2]shareRange{small, large}},
		"c7":  {machines: 1000, shards: 4651, mixed: true, demand: [2]shareRange{large, small}},
		"c8":  {machines: 1000, shards: 3882, mixed: true, demand: [2]shareRange{large, large}},
		"ds1": {machines: 1816, shards: 3072, mixed: true, indexes: 78, utilization: [2]float64{0.50, 0.39}},
		"ds2": {machines: 1220, shards: 2753, mixed: true, indexes: 64, utilization: [2]float64{0.74, 0.66}},
		"ds3": {machines: 1987, shards: 2936, mixed: true, indexes: 123, utilization: [2]float64{0.66, 0.65}},
		"ds4": {machines: 1976, shards: 3057, mixed: true, indexes: 60, utilization: [2]float64{0.42, 0.29}},
	}
)

const (
	replicas = 3
	// maxGeneratedAmounts bounds (shards + machines) × resources: 8 GiB of amounts.
	maxGeneratedAmounts = 1 << 30
)

// RecipeNames lists the families of Generate.
func RecipeNames() []string { return slices.Sorted(maps.Keys(families)) }

// String returns the arguments of the generate command that follow the recipe.
func (r Recipe) String() string {
	text := fmt.Sprintf("%s --seed %d --exchangeable %g", strings.ToLower(r.Name), r.Seed, r.ExchangeablePercent)
	for _, count := range r.counts() {
		if count.value != 0 {
			text += fmt.Sprintf(" --%s %d", count.flag, count.value)
		}
	}
	if r.Lasting {
		text += " --lasting"
	}
	return text
}

type recipeCount struct {
	flag        string
	value, most int
}

func (r Recipe) counts() []recipeCount {
	return []recipeCount{
		{"machines", r.Machines, MaxMachines}, {"shards", r.Shards, MaxShards}, {"resources", r.Resources, MaxResources},
		{"zones", r.Zones, MaxMachines}, {"pools", r.Pools, MaxMachines},
	}
}

// complete checks the recipe, and fills in its family's counts.
func (r Recipe) complete() (Recipe, family, error) {
	var faults faults
	r.Name = strings.ToLower(r.Name)
	family, known := families[r.Name]
	if !known {
		return r, family, InputErrorf("there is no recipe %q; give one of %s", r.Name, strings.Join(RecipeNames(), ", "))
	}
	for _, count := range r.counts() {
		if count.value < 0 || count.value > count.most {
			faults.addf("", "--%s is %d; give 1 to %d", count.flag, count.value, count.most)
		}
	}
	if r.Lasting && family.drawIndexes == nil {
		faults.addf("", "--lasting needs shards that are placed by their counts; give logs, tenants or catalog")
	}
	if err := checkPercent(r.ExchangeablePercent); err != nil {
		faults.add(err)
	}
	if err := faults.err(); err != nil {
		return r, family, err
	}
	r.Machines, r.Resources = cmp.Or(r.Machines, family.machines), cmp.Or(r.Resources, 2)
	r.Shards, r.Zones, r.Pools = cmp.Or(r.Shards, family.shardsOn(r.Machines)), cmp.Or(r.Zones, family.zones, 1), cmp.Or(r.Pools, 1)
	switch least := r.Pools * r.Zones * ceilDiv(replicas, r.Zones); {
	case r.Machines < least:
		faults.addf("", "--machines is %d; give at least %d, so that every pool and zone can keep its replicas apart", r.Machines, least)
	case r.Shards > MaxShards || (r.Shards+3*r.Machines)*r.Resources > maxGeneratedAmounts:
		faults.addf("", "%d shards with %d resources are too many; ask for fewer --machines, --shards or --resources", r.Shards, r.Resources)
	}
	return r, family, faults.err()
}

func (f *family) shardsOn(machines int) int { return f.shards * machines / f.machines }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func checkPercent(percent float64) error {
	if percent >= 0 && percent <= 100 {
		return nil
	}
	return InputErrorf("--exchangeable is %v; give a percentage of the machines, from 0 to 100", percent)
}

// borrowedCount is at least 1 for any percentage above 0.
func borrowedCount(machines int, percent float64) int {
	if percent == 0 {
		return 0
	}
	return max(1, int(math.Round(float64(machines)*percent/100)))
}
