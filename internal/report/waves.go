package report

import (
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

func (v *view) waves() *page.Section {
	if len(v.Plan.Waves) == 0 {
		return nil
	}
	table := page.NewTable("wave", "moves", "machines sending", "machines receiving", "most moves from one", "most moves to one")
	for _, r := range v.data {
		table.AddColumns(v.resource(r) + " copied")
	}
	promoted := v.p
	for i, wave := range v.Plan.Waves {
		promoted = promoted.Promoted(v.Plan.PromotionsAfter(i))
		sent, received := traffic{moves: make([]int, len(v.p.Machines))}, traffic{moves: make([]int, len(v.p.Machines))}
		for _, move := range wave {
			sent.add(move.From)
			received.add(move.To)
		}
		row := []string{
			page.Count(i + 1), page.Count(len(wave)), page.Count(sent.machines), page.Count(received.machines),
			page.Count(sent.busiest), page.Count(received.busiest),
		}
		moved := (&model.Plan{Waves: [][]model.Move{wave}}).Moved(promoted)
		for _, r := range v.data {
			row = append(row, v.p.Resources[r].Format(moved[r]))
		}
		table.AddRow(row...)
	}
	return &page.Section{Title: "Waves", Tables: []page.Table{table}, Paragraphs: []string{
		"The moves of a wave may run in any order and overlap. Start a wave only when the one before it has ended.",
	}}
}

// traffic counts the moves at one end of a wave.
type traffic struct {
	moves             []int // per machine
	machines, busiest int
}

func (t *traffic) add(m model.MachineID) {
	if m == model.Unassigned {
		return
	}
	t.moves[m]++
	if t.moves[m] == 1 {
		t.machines++
	}
	t.busiest = max(t.busiest, t.moves[m])
}
