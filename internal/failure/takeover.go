package failure

import "github.com/sra/sra/model"

// takeover is what one loss does to one group.
type takeover struct {
	lost, survivors []model.ShardID // an unassigned copy is neither
}

// split sorts the copies of a group, of which shard s is on at[s], by whether their machine is lost.
func (t *takeover) split(copies []model.ShardID, at []model.MachineID, isLost func(model.MachineID) bool) {
	t.lost, t.survivors = t.lost[:0], t.survivors[:0]
	for _, s := range copies {
		switch {
		case at[s] == model.Unassigned:
		case isLost(at[s]):
			t.lost = append(t.lost, s)
		default:
			t.survivors = append(t.survivors, s)
		}
	}
}

// share returns the demand in resource r that each survivor takes over. There must be one.
func (t *takeover) share(p *model.Problem, r int) float64 {
	return p.TakenOver(t.lost, len(t.survivors), r)
}

// exposes reports whether the loss takes all of several copies, which a better placement would part.
func (t *takeover) exposes() bool { return len(t.survivors) == 0 && len(t.lost) > 1 }
