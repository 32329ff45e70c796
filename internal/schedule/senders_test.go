package schedule

import (
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// A holds the primaries and B the replicas, and every copy moves.
func TestReplicasGoFirstUnlessTheOldMachineIsBusier(t *testing.T) {
	for _, test := range []struct {
		moves   string
		seconds float64
	}{
		// A would send all four copies. With one replica read from each new primary, it sends only its own two.
		{"A1>C A2>D B1>E B2>F", 20},
		// C receives two copies, and is half duplex. It can take one over from A, but a second would make it the busier.
		{"A1>C A2>C B1>D B2>D", 30},
	} {
		p := testcluster.Parse("A{10,10} B{10,10} C{} D{} E{} F{}")
		p.Groups = append(p.Groups, model.Group{Name: "g"}, model.Group{Name: "h"})
		for s := range p.Shards {
			p.Shards[s].Group, p.Shards[s].Primary = model.GroupID(1+s%2), s < 2
		}
		for m := range p.Machines {
			p.Machines[m].HalfDuplex = true
		}
		plan, network := testcluster.Plan(p, test.moves), model.NewNetwork(p, &model.Timing{})
		ChooseSenders(p, plan, network)
		if got := newRoutes(p, plan.Waves[0], network).bottleneck(); got.Seconds != test.seconds {
			t.Errorf("%s: the bottleneck is %+v", test.moves, got)
		}
	}
}
