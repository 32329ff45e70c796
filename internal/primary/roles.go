package primary

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// The costs of a point of violation. They outweigh any other, so that repair comes first.
const overloadWeight, ceilingWeight = 1e8, 1e6

// roles is a choice of primaries for a fixed placement. A role is named by the shard that holds it.
type roles struct {
	limits *constraints.Limits
	cost   *model.Cost
	at     []model.MachineID
	kept   []bool

	first   []model.ShardID   // per group: its primary at the start
	holders []model.ShardID   // per group: its primary now
	choices model.Buckets     // per group: the copies that may be its primary, if there are several
	on      [][]model.ShardID // per machine: the primaries that have a choice

	start, loads model.Matrix // per machine: before any promotion, and now
	promoted     model.Matrix // per machine: the demand of the roles that it has taken up
	counts       *model.PrimaryCounts
	peaks        []model.Peak // by pool × resource; nil leaves the peaks out of the cost of a machine
}

// newRoles leaves out the machines that are not kept: they have no cost, and would draw every role.
func newRoles(limits *constraints.Limits, options *model.Options, at []model.MachineID, kept []bool) *roles {
	p := limits.Problem
	r := &roles{
		limits: limits, cost: model.NewCost(limits.Measure, options), at: at, kept: kept, first: p.Primaries(),
		on: make([][]model.ShardID, len(p.Machines)), start: p.Loads(at), promoted: model.NewMatrix(len(p.Machines), len(p.Resources)),
	}
	r.holders, r.loads, r.counts = slices.Clone(r.first), r.start.Clone(), r.cost.PrimaryCounts(options, at)
	r.choices = p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 {
		group := p.Shards[s].Group
		if primary := r.first[group]; primary == model.NoShard || s != primary && !r.mayPromote(primary, s) {
			return -1
		}
		return int32(group)
	})
	for s := range model.ShardID(len(p.Shards)) {
		if !p.Shards[s].Primary || len(r.alternatives(s)) < 2 {
			continue
		}
		if options.BalancesPrimaries(p, s) || slices.ContainsFunc(p.RoleDemand(s), func(amount int64) bool { return amount > 0 }) {
			r.on[at[s]] = append(r.on[at[s]], s)
		}
	}
	return r
}

func (r *roles) mayPromote(from, to model.ShardID) bool {
	return r.limits.PromotionBarred(from, to, r.at) == "" && r.at[from] != r.at[to] && r.kept[r.at[from]] && r.kept[r.at[to]]
}

// alternatives lists the copies that may hold the role of shard s, itself among them.
func (r *roles) alternatives(s model.ShardID) []model.ShardID {
	return r.choices.Of(int32(r.limits.Problem.Shards[s].Group))
}

// promote hands the role of its group to shard s, and returns the change in the cost. It leaves on as it is.
func (r *roles) promote(s model.ShardID) (change float64) {
	holder := &r.holders[r.limits.Problem.Shards[s].Group]
	change = r.hold(*holder, -1) + r.hold(s, 1)
	*holder = s
	return change
}

// hold lets shard s take up its group's role, or with a sign of -1 give it up. It returns the change in the cost.
func (r *roles) hold(s model.ShardID, sign int32) (change float64) {
	p, m := r.limits.Problem, r.at[s]
	isPromoted := r.first[p.Shards[s].Group] != s
	if isPromoted {
		change = float64(float64(sign) * r.cost.OfPromotion())
	}
	for resource, demand := range p.RoleDemand(s) {
		if demand == 0 {
			continue
		}
		load, amount := &r.loads.Row(int(m))[resource], int64(sign)*demand
		change += r.loadCost(m, resource, *load+amount) - r.loadCost(m, resource, *load)
		*load += amount
		if isPromoted {
			r.promoted.Row(int(m))[resource] += amount
		}
	}
	return change + r.counts.Add(s, m, sign)
}

func (r *roles) loadCost(m model.MachineID, resource int, load int64) float64 {
	l := r.limits
	deviation := l.Measure.Deviation(m, resource, load)
	cost := l.CostAtEnd(r.cost, m, resource, deviation)
	if r.peaks != nil {
		cost += r.peaks[int(l.Problem.Machines[m].Pool)*r.loads.Width+resource].Of(deviation)
	}
	return cost + float64(overloadWeight*l.Overload(m, resource, load)) + float64(ceilingWeight*l.CeilingSeverity(m, resource, load))
}

// fits reports whether machine m has room for the roles that it has taken up.
func (r *roles) fits(m model.MachineID) bool {
	for resource, load := range r.loads.Row(int(m)) {
		if !r.limits.Fits(m, resource, r.start.Row(int(m))[resource], r.promoted.Row(int(m))[resource], load) {
			return false
		}
	}
	return true
}

// promotions lists the roles that have changed hands, by group.
func (r *roles) promotions(wave int) (list []model.Promotion) {
	for group, holder := range r.holders {
		if holder != r.first[group] {
			list = append(list, model.Promotion{Wave: wave, From: r.first[group], To: holder})
		}
	}
	return list
}
