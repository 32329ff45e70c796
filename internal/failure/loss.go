package failure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Loss is a set of machines that fail together.
type Loss struct {
	Name     string // as it stands in a sentence, such as "zone a"
	Machines []model.MachineID
}

// Select returns the losses that a user means: those of Each for one word that is a kind, and else the
// one loss of all the machines that the words select.
func Select(limits *constraints.Limits, words []string) ([]Loss, error) {
	p := limits.Problem
	if len(words) == 0 {
		return nil, errors.New("nothing is named; give machine, host or zone, or name machines")
	}
	var together []model.MachineID
	for _, word := range words {
		each, machines := Each(limits, strings.ToLower(word)), p.SelectMachines(word)
		switch {
		case each != nil && len(words) == 1 && strings.EqualFold(word, model.LoseZone) && len(p.Zones) == 1 && p.Zones[0] == "":
			return nil, errors.New("the snapshot has no zones; add a zone column to the machines, or lose a machine")
		case each != nil && len(words) == 1:
			return each, nil
		case each != nil && machines == nil:
			return nil, fmt.Errorf("%q tries each one in turn, and goes with no other name; run once for each", word)
		case machines == nil && strings.Contains(word, "="):
			return nil, fmt.Errorf("%q names no machine; %s", word, p.SelectorHint(word))
		case machines == nil:
			return nil, fmt.Errorf("%q names no machine; give machine, host or zone, or an id, a glob or a selector such as zone=a", word)
		}
		together = append(together, machines...)
	}
	slices.Sort(together)
	return []Loss{{model.Printable(strings.Join(words, ", ")), slices.Compact(together)}}, nil
}

// Each returns a loss for every machine, or for every failure domain of a kind such as "zone" or
// "host". It returns nil for any other kind.
func Each(limits *constraints.Limits, kind string) (losses []Loss) {
	rule, found := lostTogether(limits, kind)
	if !found {
		return nil
	}
	machines := make([][]model.MachineID, rule.Places())
	for m := range model.MachineID(len(limits.Problem.Machines)) {
		machines[rule.Place(m)] = append(machines[rule.Place(m)], m)
	}
	for place, lost := range machines {
		if len(lost) > 0 {
			losses = append(losses, Loss{rule.PlaceName(int32(place)), lost})
		}
	}
	return losses
}

// lostTogether returns the rule whose places are the losses of a kind, such as model.LoseZone.
func lostTogether(limits *constraints.Limits, kind string) (rule constraints.Crowding, found bool) {
	for _, rule := range limits.Crowdings() {
		if rule.Domain == nil && kind == model.LoseMachine || rule.Domain != nil && kind == rule.Domain.Kind {
			return rule, true
		}
	}
	return constraints.Crowding{}, false
}
