package constraints

import "github.com/sra/sra/model"

// CostOf returns what a solver with these options minimises, for a plan that Verify accepts. The
// limits must be those of options.PlanningRules. Under Options.Pure it is the imbalance. The search
// keeps the same sum up to date, move by move.
func (l *Limits) CostOf(options *model.Options, plan *model.Plan) float64 {
	p, cost := l.Problem, model.NewCost(l.Measure, options)
	homes := p.Homes()
	start := p.Loads(homes)
	end, highest := start.Clone(), start.Clone()
	sent, received := make([]int64, len(p.Machines)), make([]int64, len(p.Machines))
	sum := 0.0
	for _, wave := range plan.Waves {
		for _, move := range wave {
			sum += cost.OfMove(move)
			sender, demand := move.From, p.Demand.Row(int(move.Shard))
			if options.Window > 0 || options.TrafficSeconds > 0 {
				sender = cost.Network.Sender(move, homes)
			}
			if sender != model.Unassigned {
				sent[sender] += cost.Network.Size(move.Shard)
			}
			received[move.To] += cost.Network.Size(move.Shard)
			end.Add(int(move.To), demand)
			if move.From != model.Unassigned {
				end.Subtract(int(move.From), demand)
			}
		}
		for i, load := range end.Values {
			highest.Values[i] = max(highest.Values[i], load)
		}
	}
	kept := p.Kept(plan.Returned)
	for m := range model.MachineID(len(p.Machines)) {
		machineCost := 0.0
		for r, load := range end.Row(int(m)) {
			if kept[m] {
				machineCost += l.CostAtEnd(cost, m, r, l.Measure.Deviation(m, r, load))
			}
			if !p.Resources[r].Transient { // between waves, what is above the safe level, the start and the end
				ends := l.Measure.Deviation(m, r, max(start.Row(int(m))[r], load))
				machineCost += max(0, l.overfill(cost, m, r, l.Measure.Deviation(m, r, highest.Row(int(m))[r]))-l.overfill(cost, m, r, ends))
			}
		}
		sum += machineCost + cost.OfTraffic(m, sent[m], received[m])
	}
	if options.Survive != "" {
		sum += l.Losses(options.Survive, cost, plan.Placement(p)).Cost()
	}
	return sum + l.costOfPeaks(cost, end, kept)
}

// CostAtEnd returns the cost of a kept machine m that ends at that deviation in resource r, without
// its part in the cost of the peak. It is convex in the deviation, and 0 at the target.
func (l *Limits) CostAtEnd(cost *model.Cost, m model.MachineID, r int, deviation float64) float64 {
	return float64(cost.Share(l.Problem.Machines[m].Pool, r)*cost.OfDeviation(m, r, deviation)) + l.overfill(cost, m, r, deviation)
}

// SafeDeviation returns how far above the target the safe level of machine m lies in resource r.
func (l *Limits) SafeDeviation(m model.MachineID, r int) float64 {
	return max(0, l.SafeLevel(m, r)-l.Measure.Target(l.Problem.Machines[m].Pool)[r])
}

func (l *Limits) overfill(cost *model.Cost, m model.MachineID, r int, deviation float64) float64 {
	return float64(cost.Share(l.Problem.Machines[m].Pool, r) * cost.Overfill(r) * max(0, deviation-l.SafeDeviation(m, r)))
}

func (l *Limits) costOfPeaks(cost *model.Cost, loads model.Matrix, kept []bool) (sum float64) {
	p := l.Problem
	for r := range p.Resources {
		deviations := make([][]float64, len(p.Pools))
		for m := range model.MachineID(len(p.Machines)) {
			if pool := p.Machines[m].Pool; kept[m] {
				deviations[pool] = append(deviations[pool], l.Measure.Deviation(m, r, loads.Row(int(m))[r]))
			}
		}
		for pool := range deviations {
			sum += cost.OfPeak(model.PoolID(pool), r, deviations[pool])
		}
	}
	return sum
}
