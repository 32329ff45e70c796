package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// wordShortfalls writes the message of each shortfall.
func (w words) wordShortfalls(shortfalls []diagnose.Shortfall) {
	for i := range shortfalls {
		shortfalls[i].Message = w.shortfall(&shortfalls[i])
	}
}

func (w words) shortfall(s *diagnose.Shortfall) string {
	if s.Stuck != nil && s.Stuck.Accepting > 0 {
		return "once the plan has ended, " + w.answers(s.Stuck)
	}
	if s.Stuck != nil {
		return w.answers(s.Stuck)
	}
	var who []string
	what := "the shards"
	if s.Place != "" {
		who, what = append(who, s.Place), "the copies that the "+s.ForcedBy.Words()+" rule puts there"
	}
	if len(w.p.Pools) > 1 {
		who = append(who, "pool "+name(s.Pool))
	}
	if who == nil {
		who = []string{"the cluster"}
	}
	resource, room := w.named(s.Resource), s.Room
	format := resource.FormatApart(room.Needs, room.Free)
	return fmt.Sprintf("%s is %s short of %s%s: %s need %s, and there is room for %s",
		strings.Join(who, " of "), resource.Format(room.Needs-room.Free), name(s.Resource), under(room), what, format(room.Needs), format(room.Free))
}

// advice returns whole sentences, each of which names what to change.
func (w words) advice(d *diagnose.Diagnosis, m *result.Metrics) (list []string) {
	switch {
	case d.Repair != nil:
		list = append(list, w.repairAdvice(d.Repair, m.Options.Window > 0))
	case d.WantsWaves > 0:
		list = append(list, fmt.Sprintf("Space freed in one wave can be used in the next: try --waves %d.", d.WantsWaves))
	case d.WantsRoomIn != "":
		list = append(list, "No machine has the headroom in "+name(d.WantsRoomIn)+" to pass a shard through. Borrow empty machines (--exchangeable).")
	}
	drains := slices.ContainsFunc(w.p.Machines, func(machine model.Machine) bool { return machine.State == model.Drain })
	if drains && !m.Options.NoExchange && len(m.BorrowedMachines) > 0 && slices.Equal(m.BorrowedMachines, m.ReturnedMachines) {
		list = append(list, "Every borrowed machine goes back, as a drained machine pays no quota. "+
			"List new hardware that is meant to stay in the machines table, not as exchangeable.")
	}
	if len(d.Skewed) > 0 {
		list = append(list, skewAdvice(d.Skewed))
	}
	return list
}

// repairAdvice names every option that keeps the plan from making a repair.
func (w words) repairAdvice(r *diagnose.Repair, window bool) string {
	how := w.machine(r.Move.To) + " can take shard " + w.shard(r.Move.Shard)
	if len(r.MakingRoom) > 0 {
		how += " once shard " + w.shard(r.MakingRoom[0].Shard) + " has moved to " + w.machine(r.MakingRoom[0].To)
	}
	if len(r.MakingRoom) > 1 {
		how += fmt.Sprintf(" and %d more have left", len(r.MakingRoom)-1)
	}
	var means, remedies []string
	if r.NeedsMargin {
		means, remedies = append(means, "a higher fill limit"), append(remedies, "add machines, or raise --fill-limit")
	}
	if r.NeedsBudget {
		means, remedies = append(means, "a larger budget"), append(remedies, "raise --max-moves or --max-moved")
	}
	if r.NeedsWaves > 0 {
		means, remedies = append(means, "more waves"), append(remedies, fmt.Sprintf("try --waves %d", r.NeedsWaves))
	}
	switch {
	case means != nil:
		return fmt.Sprintf("%s would take the repair further: %s. %s.", capital(strings.Join(means, " and ")), how, capital(strings.Join(remedies, " and ")))
	case window:
		return "A longer --window may take the repair further: " + how + "."
	}
	return "A longer search may take the repair further: " + how + ". Raise --effort or --time-limit."
}

// capital begins a sentence. The text must start with a word of ours, not with a name.
func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
