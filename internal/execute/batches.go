package execute

import (
	"cmp"
	"slices"
)

// Batches splits the whole plan into sets of moves for other tooling. Each is within the caps, and
// may be sent once the moves of the one before it have landed.
func (p *Plan) Batches() (batches [][]Move) {
	stored := p.result.Stored
	disk := max(0, slices.Index(stored.Resources, SizeResource))
	var rows []*task
	for i, row := range stored.Moves {
		rows = append(rows, &task{Move: p.moves[i], row: p.result.Moves[i], bytes: int64(row.Demand[disk])})
	}
	// Large copies go first, so that a wave does not end waiting for one.
	slices.SortStableFunc(rows, func(a, b *task) int { return cmp.Or(a.row.Wave-b.row.Wave, cmp.Compare(b.bytes, a.bytes)) })
	sendLargestLast(rows, func(string) bool { return true })
	for len(rows) > 0 {
		var batch []Move
		inFlight := trafficOf(&Placement{})
		for _, t := range rows {
			if t.row.Wave > rows[0].row.Wave || inFlight.total == p.caps.Total {
				break
			}
			if r := (route{t.Move, t.From}); t.ready() && inFlight.admits(r, p.caps) {
				inFlight.add(r, 1)
				batch, t.state = append(batch, t.Move), ended
			}
		}
		batches, rows = append(batches, batch), slices.DeleteFunc(rows, func(t *task) bool { return t.state == ended })
	}
	return batches
}
