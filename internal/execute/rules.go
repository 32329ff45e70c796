package execute

import (
	"maps"
	"slices"

	"github.com/sra/sra/model"
)

// rulesFor returns the user's limits on the resources that a problem has. Budgets were settled when
// the plan was made.
func (p *Plan) rulesFor(problem *model.Problem) model.Rules {
	within := func(limits map[string]float64) map[string]float64 {
		limits = maps.Clone(limits)
		maps.DeleteFunc(limits, func(name string, _ float64) bool { return problem.ResourceNamed(name) < 0 })
		return limits
	}
	rules := model.DefaultOptions().Rules
	rules.Waves, rules.MaxUtilization, rules.FillLimit = model.MaxWaves, within(p.result.Rules.MaxUtilization), within(p.result.Rules.FillLimit)
	rules.OfUsable, rules.CeilingBinds = p.result.Rules.OfUsable, p.ceilingBinds
	return rules
}

// bindingCeilings tells where the plan was held to a ceiling: not in a pool that cannot get under it.
// A live problem cannot tell, as it has no pools and does not know which machines are to go.
func bindingCeilings(after *model.Problem, rules *model.Rules) func(machine, resource string) bool {
	measure, outOfReach, pools := model.NewMeasure(after), map[string][]bool{}, map[string]model.PoolID{}
	for r, resource := range after.Resources {
		outOfReach[resource.Name] = measure.CeilingOutOfReach(rules, r)
	}
	for _, machine := range after.Machines {
		pools[machine.ID] = machine.Pool
	}
	return func(machine, resource string) bool {
		if pool, kept := pools[machine]; kept && outOfReach[resource] != nil {
			return !outOfReach[resource][pool]
		}
		return !slices.Contains(outOfReach[resource], true)
	}
}
