package model

import (
	"fmt"
	"maps"
	"strings"
)

// InUnitsOf returns the rules with every budget in the unit of p. They must be valid for p.
func (rules *Rules) InUnitsOf(p *Problem) Rules {
	converted := *rules
	converted.MaxMoved, converted.MaxMovedUnit = maps.Clone(rules.MaxMoved), nil
	for _, resource := range p.Resources {
		typed := strings.ToUpper(rules.MaxMovedUnit[resource.Name])
		if typed == "" {
			continue
		}
		bytes := rules.MaxMoved[resource.Name]
		if size := int64(resource.BytesPerUnit()); size%1000 == 0 { // so that 500GB is 500 where the snapshot counts in GB
			bytes = bytes / (&Resource{Unit: typed[:1]}).BytesPerUnit() * (&Resource{Unit: typed}).BytesPerUnit()
		}
		converted.MaxMoved[resource.Name] = bytes / resource.BytesPerUnit()
	}
	return converted
}

func (rules *Rules) checkBudgetUnits(p *Problem) (faults []error) {
	for r, resource := range p.Resources {
		switch name := p.ResourceName(r); {
		case rules.MaxMovedUnit[resource.Name] == "" || resource.BytesPerUnit() > 0:
		case resource.Unit == "":
			faults = append(faults, fmt.Errorf("max-moved gives a size for %s, whose unit is unknown; "+
				"give a bare number in the snapshot's own unit, or name that unit, such as bytes or GiB, in the unit column of the resources table", name))
		default:
			faults = append(faults, fmt.Errorf("max-moved gives a size for %s, whose unit is %s; give a bare number in that unit", name, Printable(resource.Unit)))
		}
	}
	return faults
}

// Left returns the rules for what may follow a plan for p: the budgets and the waves that it has not used,
// but at least one wave. The budgets must be in the units of p.
func (rules *Rules) Left(p *Problem, plan *Plan) Rules {
	left := *rules
	left.Waves = max(1, rules.MostWaves()-len(plan.Waves))
	if rules.MaxMoves != Unlimited {
		left.MaxMoves = max(0, rules.MaxMoves-plan.Moves())
	}
	left.MaxMoved = maps.Clone(rules.MaxMoved)
	for r, amount := range plan.Moved(p) {
		resource := &p.Resources[r]
		if budget, set := rules.MaxMoved[resource.Name]; set {
			left.MaxMoved[resource.Name] = max(0, budget-resource.Value(amount))
		}
	}
	return left
}
