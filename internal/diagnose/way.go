package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/model"
)

// The search for a way is bounded.
const (
	targetsTried = 16 // machines on which to make room
	refugesTried = 64 // machines to which their shards might go
)

// way is how a stuck shard could move after the plan: at once, or a wave after room is made.
type way struct {
	room []arrival
	move arrival
}

func (c *Cluster) findWay(s model.ShardID, answers *survey) *way {
	if answers.accepting > 0 {
		return &way{move: arrival{s, answers.destinations.items[0], noShard}}
	}
	if len(answers.misses.items) == 0 {
		return nil
	}
	refuges := c.roomiest(c.p.Shards[s].Pool, answers.misses.items[0].resource)
	for _, miss := range answers.misses.items {
		if room := c.makeRoom(miss.arrival, refuges); room != nil {
			return &way{room, miss.arrival}
		}
	}
	return nil
}

func (c *Cluster) roomiest(pool model.PoolID, r int) []model.MachineID {
	list := shortlist[model.MachineID]{size: refugesTried}
	for m := range c.machineCount() {
		if !c.returned[m] && c.limits.Receives(m) && c.p.Machines[m].Pool == pool {
			list.offer(m, float64(c.free(m, r)))
		}
	}
	return list.items
}

// makeRoom returns a safe wave of moves off a machine after which the arrival fits, or nil.
func (c *Cluster) makeRoom(wanted arrival, refuges []model.MachineID) []arrival {
	width := len(c.p.Resources)
	load, taken := model.Matrix{Width: width, Values: slices.Clone(c.load(wanted.to))}, model.NewMatrix(len(refuges), width)
	shards := slices.Clone(spreadOut(c.shardsOn(wanted.to), refugesTried))
	slices.SortStableFunc(shards, func(a, b model.ShardID) int { return cmp.Compare(c.measure.Size(b), c.measure.Size(a)) })
	var wave []arrival
	for _, s := range shards {
		for i, refuge := range refuges {
			a := arrival{s, refuge, noShard}
			if _, refused := c.firstObstacle(a); refused || refuge == wanted.to || !c.fitsBeside(a, c.load(refuge), taken.Row(i)) || c.meets(a, append(wave, wanted)) {
				continue
			}
			wave = append(wave, a)
			taken.Add(i, c.demand(s))
			load.Subtract(0, c.demand(s))
			if c.fitsBeside(wanted, load.Values, make([]int64, width)) {
				return wave
			}
			break
		}
	}
	return nil
}

// fitsBeside reports whether an arrival fits on a machine that holds load and is receiving more.
func (c *Cluster) fitsBeside(a arrival, load, more []int64) bool {
	for r, before := range load {
		if arriving := more[r] + c.amount(a.shard, r); !c.limits.Fits(a.to, r, before, arriving, before+arriving) {
			return false
		}
	}
	return true
}

// meets reports whether another arrival brings a shard of the same limited set to the same place.
func (c *Cluster) meets(a arrival, others []arrival) bool {
	for _, crowding := range c.limits.Crowdings() {
		for _, other := range others {
			if set := crowding.Set(a.shard); crowding.Limit(set) > 0 && set == crowding.Set(other.shard) && crowding.Place(a.to) == crowding.Place(other.to) {
				return true
			}
		}
	}
	return false
}

// repairAdvice names the option that keeps the plan from going a way.
func (c *Cluster) repairAdvice(w *way) string {
	p := c.p
	how := fmt.Sprintf("%s can take shard %s", p.MachineName(w.move.to), p.ShardName(w.move.shard))
	shards, waves := []model.ShardID{w.move.shard}, c.spent.waves+1
	if len(w.room) > 0 {
		waves++
		how += fmt.Sprintf(" once shard %s has moved to %s", p.ShardName(w.room[0].shard), p.MachineName(w.room[0].to))
		if len(w.room) > 1 {
			how += fmt.Sprintf(" and %d more have left", len(w.room)-1)
		}
	}
	for _, a := range w.room {
		shards = append(shards, a.shard)
	}
	switch {
	case !c.affords(shards...):
		return fmt.Sprintf("A larger budget would take the repair further: %s. Raise --max-moves or --max-moved.", how)
	case waves > c.options.Waves && waves <= model.MaxWaves:
		return fmt.Sprintf("More waves would take the repair further: %s. Try --waves %d.", how, waves)
	}
	return fmt.Sprintf("A longer search may take the repair further: %s. Raise --effort or --time-limit.", how)
}
