package diagnose

import (
	"math"

	"github.com/sra/sra/model"
)

// Headroom is the room for new shards on the own, active machines of a pool: after reservations, and
// under fill limits and ceilings. It takes no account of replicas, zones or labels.
type Headroom struct {
	Pool string `json:"pool,omitempty"`
	// MoreShards is how many more typical shards fit, counted machine by machine. It is nil, and the
	// field after it is empty, if the typical shard needs nothing that is limited.
	MoreShards   *int64 `json:"more_typical_shards"`
	RunsOutFirst string `json:"runs_out_first,omitempty"`

	Resources []ResourceRoom `json:"resources"` // those that are limited
	Machines  []MachineRoom  `json:"machines"`
}

// ResourceRoom is the headroom in one resource.
type ResourceRoom struct {
	Resource string  `json:"resource"`
	Typical  float64 `json:"typical_shard"` // the mean demand of the pool's shards
	Free     float64 `json:"free"`
	// LargestFree is the most that any one machine has free: no larger shard fits anywhere.
	LargestFree   float64 `json:"largest_free"`
	LargestFreeOn string  `json:"largest_free_on,omitempty"`
	MoreShards    *int64  `json:"more_typical_shards"` // if this resource alone counted
}

// MachineRoom is the headroom of one machine.
type MachineRoom struct {
	Machine      string `json:"machine"`
	MoreShards   int64  `json:"more_typical_shards"`
	RunsOutFirst string `json:"runs_out_first"`
}

func (c *Cluster) headroom() []Headroom {
	p := c.p
	demand, shards := c.poolDemand()
	open := make([][]model.MachineID, len(p.Pools))
	for m := range c.machineCount() {
		if pool := p.Machines[m].Pool; c.kept[m] && c.given.Receives(m) {
			open[pool] = append(open[pool], m)
		}
	}
	rooms := make([]Headroom, len(p.Pools))
	for pool := range rooms {
		typical := make([]float64, len(p.Resources)) // 0 where a resource sets no limit
		for r, amount := range demand.Row(pool) {
			if !p.Resources[r].BalanceOnly {
				typical[r] = float64(amount) / float64(max(1, shards[pool]))
			}
		}
		rooms[pool] = c.roomOn(open[pool], typical)
		rooms[pool].Pool = p.Pools[pool]
	}
	return rooms
}

// poolDemand sums and counts the shards that belong in each pool.
func (c *Cluster) poolDemand() (model.Matrix, []int) {
	demand, shards := model.NewMatrix(len(c.p.Pools), len(c.p.Resources)), make([]int, len(c.p.Pools))
	for s, shard := range c.p.Shards {
		demand.Add(int(shard.Pool), c.p.Demand.Row(s))
		shards[shard.Pool]++
	}
	return demand, shards
}

func (c *Cluster) roomOn(machines []model.MachineID, typical []float64) Headroom {
	room := Headroom{Resources: []ResourceRoom{}, Machines: []MachineRoom{}}
	total := 0.0 // in typical shards
	for _, m := range machines {
		times, scarce := math.Inf(1), NoResource
		for r, amount := range typical {
			if amount > 0 && float64(c.spare(m, r))/amount < times {
				times, scarce = float64(c.spare(m, r))/amount, r
			}
		}
		if scarce == NoResource {
			break
		}
		room.Machines = append(room.Machines, MachineRoom{c.p.Machines[m].ID, whole(times), ResourceID(c.p, scarce)})
		total += float64(whole(times))
	}
	fewest := int64(math.MaxInt64)
	for r, resource := range c.p.Resources {
		if resource.BalanceOnly {
			continue
		}
		entry := c.resourceRoom(machines, r, typical[r])
		room.Resources = append(room.Resources, entry)
		if entry.MoreShards != nil && *entry.MoreShards < fewest {
			fewest, room.RunsOutFirst, room.MoreShards = *entry.MoreShards, resource.Name, new(whole(total))
		}
	}
	return room
}

func (c *Cluster) resourceRoom(machines []model.MachineID, r int, typical float64) ResourceRoom {
	resource := &c.p.Resources[r]
	room := ResourceRoom{Resource: resource.Name, Typical: typical * resource.Value(1)}
	var free, largest int64
	shards := 0.0
	for _, m := range machines {
		free += c.spare(m, r)
		if c.spare(m, r) > largest {
			largest, room.LargestFreeOn = c.spare(m, r), c.p.Machines[m].ID
		}
		if typical > 0 {
			shards += float64(whole(float64(c.spare(m, r)) / typical))
		}
	}
	room.Free, room.LargestFree = resource.Value(free), resource.Value(largest)
	if typical > 0 {
		room.MoreShards = new(whole(shards))
	}
	return room
}

// whole rounds a number of shards down, but not for the last bits of a float's error.
func whole(shards float64) int64 { return int64(min(shards+noise, float64(model.MaxTotal))) }

// spare is the free room of a machine, under a ceiling too that is out of reach and so binds no plan.
func (c *Cluster) spare(m model.MachineID, r int) int64 {
	if asked := c.given.AskedCeiling.Row(int(m))[r]; asked != model.NoLimit {
		return min(c.free(m, r), max(0, asked-c.load(m)[r]))
	}
	return c.free(m, r)
}
