package bound

const (
	coarsest, finest   = 32, 256 // cells each way
	hurried            = 60e6    // a budget below this starts a large pool on a grid half as fine
	coldPace, warmPace = 30, 2   // from no prices, and from those of a coarser grid
	manyGoods          = 150
	grace              = 50e6 // by which a proof may run late before it is hurried
)

// planeBound finds prices on finer and finer grids until end, and returns the best bound.
func planeBound(p *pool, v plane, meter *meter, end float64) (best float64) {
	if !meter.before(end - passCost(p, coarsest/2)) {
		return 0
	}
	f, size := newFrame(p, v), coarsest
	if len(p.machines) > leastBidders && !meter.before(end-hurried-2*passCost(p, size)) {
		size /= 2
	}
	var coarser *market
	for last := false; !last && best <= p.worst && meter.ctx.Err() == nil; size *= 2 {
		began, pace := meter.now(), float64(coldPace)
		k := newMarket(p, &f, size, meter)
		if coarser != nil {
			k.adopt(coarser)
			pace = warmPace
		}
		a := newAuction(k, stride(p, size, end-meter.now()), pace)
		rounds := schedule{meter: meter, master: &a.master, end: end, reserve: 0.5 + 1.2/a.share, scale: float64(len(a.blockOf)), round: a.round}
		rounds.run(rough, 3*wantedRounds/2)
		// The next grid takes longer: its table is larger, and with many goods it needs more rounds.
		next := (meter.now() - began) * max(2, float64(size)/16) * max(1, float64(len(k.goods))/manyGoods)
		if last = size == finest || !meter.before(end-next); last {
			rounds.run(polished, 4*wantedRounds)
		}
		k.post(a.master.mean)
		best = max(best, k.prove(end+grace))
		if coarser == nil && best < a.master.estimate()/a.share/2 && last {
			// The prices had no time to settle. None at all still prove what each machine forces alone.
			k.post(make([]float64, len(a.master.mean)))
			best = max(best, k.prove(0))
		}
		coarser = k
	}
	return best
}
