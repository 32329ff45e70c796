package datasets

import (
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

// forgetEvenCounts drops the count ranges that ask for an even share in the pools that have grown, and all
// else that an import set for their sake. They were worked out for fewer machines, so no
// plan could meet them.
func (r *reader) forgetEvenCounts(grown []bool) {
	p, forgot := r.problem, false
	forget := func(count *model.CountRange) {
		isEven := count.Least > 0 && count.Most > 0 && count.Most <= count.Least+1
		if isEven || r.origin.isImport() && *count != (model.CountRange{}) {
			*count, forgot = model.CountRange{}, true
		}
	}
	peerLabels := map[string]bool{}
	for m := range p.Machines {
		if machine := &p.Machines[m]; grown[machine.Pool] {
			forget(&machine.Count)
			for _, label := range machine.Labels {
				peerLabels[label] = strings.HasPrefix(label, PeerLabel)
			}
		}
	}
	for _, shard := range p.Shards {
		if grown[shard.Pool] {
			forget(&p.Indexes[shard.Index].Count)
		}
	}
	if !forgot {
		return
	}
	r.origin.Assumptions = append(r.origin.Assumptions, "Shard counts need not stay even in a pool that --add changes. To keep them so, let the new machines join, and import again.")
	if !r.origin.isImport() {
		return
	}
	for i := range p.Resources {
		p.Resources[i].Penalty = 0
	}
	for i, labels := range p.Requirements {
		p.Requirements[i] = slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return peerLabels[label] })
	}
	Sort(p) // merges the requirements that are now equal
}
