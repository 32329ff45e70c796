package state

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// layer is the cluster after a wave; layer 0 is the snapshot.
type layer struct {
	at []model.MachineID
	// domain has, for each of State.domains, the domain of each shard. A thread may read it for a
	// shard of another block, where reading at would be a race.
	domain   [][]int32
	load     model.Matrix
	arriving model.Matrix // in the wave that leads to this layer
}

// State is a plan, with the loads and scores that it leads to.
type State struct {
	Problem *model.Problem
	Measure *model.Measure
	Limits  *constraints.Limits
	Cost    *model.Cost

	layers    []layer
	occupants [][]Occupant   // per machine
	initial   []int32        // per machine: how many of its first occupants started there
	counts    []int32        // per machine: the shards that end there
	scores    []machineScore // per machine
	totals    Totals

	peaks          []model.Peak // pool × resource
	safeDeviations []float64    // machine × resource
	deviations     []float64    // scratch
	directories    []*directory // per machine, or nil

	traffic        []traffic // per machine
	trafficSeconds float64   // see model.Timing
	sendsElsewhere bool

	closed []bool       // per machine: it is to be returned
	class  []int32      // per machine: its index in Limits.Quotas, or -1 if it cannot pay
	repaid model.Matrix // per quota class: the usable capacity of its closed machines

	piles *model.Piles
	piled []machinePiles // per machine

	losses     losses
	domains    domainRules
	violations violationCounter
	candidates candidateLists
}

// New returns the empty plan that returns the given machines, whether vacant or not.
func New(limits *constraints.Limits, options *model.Options, returned []model.MachineID) *State {
	p := limits.Problem
	st := &State{
		Problem: p, Measure: limits.Measure, Limits: limits, Cost: model.NewCost(limits.Measure, options),
		occupants:      make([][]Occupant, len(p.Machines)),
		initial:        make([]int32, len(p.Machines)),
		counts:         make([]int32, len(p.Machines)),
		scores:         make([]machineScore, len(p.Machines)),
		traffic:        make([]traffic, len(p.Machines)),
		trafficSeconds: options.TrafficSeconds,
		sendsElsewhere: options.TrafficSeconds > 0 && p.Primaries() != nil,
		peaks:          make([]model.Peak, len(p.Pools)*len(p.Resources)),
		closed:         make([]bool, len(p.Machines)),
		class:          slices.Repeat([]int32{-1}, len(p.Machines)),
		repaid:         model.NewMatrix(len(limits.Quotas), len(p.Resources)),
		domains:        newDomainRules(limits),
		candidates:     newCandidateLists(p),
	}
	st.piles, st.piled = st.Cost.Piles(), make([]machinePiles, len(p.Machines))
	for c := range limits.Quotas {
		for _, m := range limits.Quotas[c].Payers {
			st.class[m] = int32(c)
		}
	}
	for m := 0; st.Cost.Convex && m < len(p.Machines); m++ {
		for r := range p.Resources {
			st.safeDeviations = append(st.safeDeviations, limits.SafeDeviation(model.MachineID(m), r))
		}
	}
	homes := p.Homes()
	st.layers = []layer{{at: homes, domain: st.domains.of(homes), load: p.Loads(homes)}}
	st.listInitial()
	st.violations = st.newViolationCounter()
	st.Load(&model.Plan{Returned: returned})
	st.narrowViolationCounting()
	return st
}

// Machines returns the number of machines.
func (st *State) Machines() int { return len(st.scores) }

// Waves returns the number of waves open to moves, some of which may be empty. It is at least 1.
func (st *State) Waves() int { return len(st.layers) - 1 }

// At returns where shard s is in layer w.
func (st *State) At(w int, s model.ShardID) model.MachineID { return st.layers[w].at[s] }

// End returns where shard s is when the plan has run.
func (st *State) End(s model.ShardID) model.MachineID { return st.At(st.Waves(), s) }

// LoadAt returns what machine m holds in layer w.
func (st *State) LoadAt(w int, m model.MachineID) []int64 { return st.layers[w].load.Row(int(m)) }

// Arriving returns what arrives on machine m in wave w.
func (st *State) Arriving(w int, m model.MachineID) []int64 { return st.layers[w].arriving.Row(int(m)) }

// EndLoad returns what machine m holds when the plan has run.
func (st *State) EndLoad(m model.MachineID) []int64 { return st.LoadAt(st.Waves(), m) }

// EndCount returns the number of shards on m when the plan has run.
func (st *State) EndCount(m model.MachineID) int { return int(st.counts[m]) }

// OpenWave adds empty waves until there is a wave w.
func (st *State) OpenWave(w int) {
	for last := st.Waves(); last < w; last++ {
		st.appendLayer()
		for _, list := range st.occupants {
			for i := range list {
				list[i].Layers |= list[i].Layers >> last & 1 << (last + 1)
			}
		}
	}
}

// appendLayer copies the last layer, into the memory of a former one where there is any.
func (st *State) appendLayer() *layer {
	st.layers = slices.Grow(st.layers, 1)[:len(st.layers)+1]
	last, next := &st.layers[len(st.layers)-2], &st.layers[len(st.layers)-1]
	if next.arriving.Values == nil {
		next.arriving, next.domain = last.load.Clone(), make([][]int32, len(last.domain))
	}
	next.at = append(next.at[:0], last.at...)
	for d := range next.domain {
		next.domain[d] = append(next.domain[d][:0], last.domain[d]...)
	}
	next.load = model.Matrix{Width: last.load.Width, Values: append(next.load.Values[:0], last.load.Values...)}
	clear(next.arriving.Values)
	return next
}
