package constraints

import "github.com/sra/sra/model"

// CostOf returns the cost of a plan that Verify accepts, but for that of the losses to survive, which
// package failure has. The limits must be those of options.PlanningRules, for the problem in which the
// plan's promotions have been made. The search keeps the same sum up to date, move by move.
func (l *Limits) CostOf(options *model.Options, plan *model.Plan) float64 {
	p, cost := l.Problem, model.NewCost(l.Measure, options)
	homes := p.Homes()
	start := p.Loads(homes)
	end, highest := start.Clone(), start.Clone()
	sent, received := make([]int64, len(p.Machines)), make([]int64, len(p.Machines))
	sum := float64(float64(len(plan.Promotions)) * cost.OfPromotion())
	for _, wave := range plan.Waves {
		for _, move := range wave {
			sum += cost.OfMove(move)
			sender, demand := move.From, p.Demand.Row(int(move.Shard))
			if options.TrafficSeconds > 0 {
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
	if options.BalancesAnyPrimaries(p) {
		sum += cost.PrimaryCounts(options, plan.Placement(p)).Cost()
	}
	sum += cost.Piles().OfPlacement(p, plan.Placement(p))
	return sum + l.CostOfPeaks(cost, end, kept)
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

// CostOfPeaks returns the cost of the hottest among the kept machines, when they end with these loads.
func (l *Limits) CostOfPeaks(cost *model.Cost, loads model.Matrix, kept []bool) (sum float64) {
	for i, deviations := range l.Deviations(loads, kept) {
		sum += cost.OfPeak(model.PoolID(i/loads.Width), i%loads.Width, deviations)
	}
	return sum
}

// Peaks returns that cost by pool × resource, in the form that prices a change to one machine.
func (l *Limits) Peaks(cost *model.Cost, loads model.Matrix, kept []bool) (peaks []model.Peak) {
	for i, deviations := range l.Deviations(loads, kept) {
		peak := cost.Peak(i%loads.Width, deviations)
		peak.Slope *= cost.Share(model.PoolID(i/loads.Width), i%loads.Width)
		peaks = append(peaks, peak)
	}
	return peaks
}

// Deviations lists those of the kept machines, by pool × resource.
func (l *Limits) Deviations(loads model.Matrix, kept []bool) [][]float64 {
	p := l.Problem
	deviations := make([][]float64, len(p.Pools)*loads.Width)
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range loads.Row(int(m)) {
			if i := int(p.Machines[m].Pool)*loads.Width + r; kept[m] {
				deviations[i] = append(deviations[i], l.Measure.Deviation(m, r, load))
			}
		}
	}
	return deviations
}
