package execute

import (
	"context"
	"fmt"

	"github.com/sra/sra/model"
)

// resolvePrimaries takes the promotions out of the result, and keeps where they leave the primaries.
// A run makes them all after its last move: the engine elects whom it likes when a primary moves, so
// an earlier one could be for nothing, and each costs some writes. ids has each machine's node.
func (p *Plan) resolvePrimaries(ids map[string]string) {
	touched := map[string]bool{}
	for _, promotion := range p.result.Promotions {
		touched[promotion.Group] = true
	}
	p.promotes, p.result.Promotions = len(touched) > 0, nil
	if p.origin.NoPromotions || p.result.Rules.NoPromotions {
		return
	}
	for _, move := range p.moves {
		touched[move.Group] = true
	}
	after := p.result.After
	for _, shard := range after.Shards {
		if group := after.Groups[shard.Group].Name; shard.Primary && shard.Home != model.Unassigned && touched[group] {
			p.primaries = append(p.primaries, Move{Group: group, To: ids[after.MachineName(shard.Home)]})
		}
	}
}

// promotionsLeft lists the planned primaries that are not in office. A deleted group needs none.
func (p *Plan) promotionsLeft(driver Driver, placement *Placement) []Move {
	if _, promotes := driver.(Promoter); !promotes {
		return nil
	}
	return only(p.primaries, func(planned Move) bool {
		_, holds := placement.find(planned.Group, func(c Copy) bool { return c.Primary && c.Node == planned.To })
		return !holds && len(placement.Groups[planned.Group]) > 0
	})
}

// promote makes one promotion at a time, each in a cluster that has recovered from the last.
func (r *runner) promote(ctx context.Context) error {
	promoter, promotes := r.driver.(Promoter)
	if !promotes || len(r.primaries) == 0 {
		return nil
	}
	made := map[Move]bool{} // so that a run never fights another election
	return r.pollUntil(ctx, func(p *Placement, well bool) (bool, error) {
		left := only(r.promotionsLeft(r.driver, p), func(planned Move) bool { return !made[planned] })
		switch {
		case len(left) == 0 || !well:
			return len(left) == 0, nil
		case r.windowOver():
			return false, errWindow
		}
		next := left[0]
		// The election that follows the last move may yet pick the planned copy.
		if _, led := p.find(next.Group, func(c Copy) bool { return c.Primary }); !led && !r.outOfPatience(r.watch.busy) {
			return false, nil
		}
		if err := promoter.Promote(ctx, next.Group, next.To); err != nil {
			return false, fmt.Errorf("the copy of %s on %s could not be promoted: %w", model.Printable(next.Group), r.name(next.To), err)
		}
		r.Audit.Info("primary promoted", "shard", next.Group, "to", r.name(next.To))
		made[next], r.outcome.Promotions = true, r.outcome.Promotions+1
		return false, nil
	})
}
