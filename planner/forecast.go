package planner

import (
	"slices"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// courseSteps is how many steps the course of the hottest machine has. By default they are six hours long.
const courseSteps = 56

// forecast returns the hottest machines over the horizon, by pool and then resource. The plan counts as
// done at once. The limits are those by which it is judged.
func forecast(replay *constraints.Replay, limits *constraints.Limits, horizon time.Duration) (list []result.Forecast) {
	p := limits.Problem
	with, without := make([][]model.Course, len(p.Resources)), make([][]model.Course, len(p.Resources))
	for r := range p.Resources {
		without[r], with[r] = p.Courses(p.Homes(), r, horizon), replay.Ending.Problem.Courses(replay.Placement, r, horizon)
	}
	for pool, machines := range p.PoolMembers() {
		for r, resource := range p.Resources {
			lacks := func(m model.MachineID) bool { return limits.Measure.PerUnit(m)[r] == 0 }
			g := gauge{limits: limits, machines: slices.DeleteFunc(slices.Clone(machines), lacks), resource: r, horizon: horizon}
			f := result.Forecast{Pool: p.Pools[pool], Resource: resource.Name, With: g.outlook(with[r]), Without: g.outlook(without[r])}
			if !resource.Auxiliary() && f.With.Machine != "" && f.Without.Machine != "" {
				f.Mean = g.mean(with[r], replay.Kept)
				list = append(list, f)
			}
		}
	}
	return list
}

// gauge reads the courses of one pool's machines in one resource.
type gauge struct {
	limits   *constraints.Limits
	machines []model.MachineID
	resource int
	horizon  time.Duration
}

func (g *gauge) moment(m model.MachineID, at model.Moment) result.Moment {
	return result.Moment{Machine: g.limits.Problem.Machines[m].ID, Percent: g.limits.Measure.Percent(m, g.resource, int64(at.Load)), Seconds: at.After.Seconds()}
}

func (g *gauge) percent(m model.MachineID, course model.Course, step int) float64 {
	return g.limits.Measure.Percent(m, g.resource, int64(course.At(g.horizon/courseSteps*time.Duration(step))))
}

// outlook names no machine if none holds anything.
func (g *gauge) outlook(courses []model.Course) result.Outlook {
	outlook := result.Outlook{Course: make([]float64, courseSteps+1)}
	for _, m := range g.machines {
		peak := courses[m].Peak()
		if peak.Load == 0 {
			continue
		}
		if level := g.moment(m, peak); level.Percent > outlook.Percent {
			outlook.Moment = level
		}
		for step := range outlook.Course {
			outlook.Course[step] = max(outlook.Course[step], g.percent(m, courses[m], step))
		}
		notePassing := func(first **result.Moment, limits model.Matrix) {
			passing, passes := courses[m].Passes(float64(limits.Row(int(m))[g.resource]))
			if passes && (*first == nil || passing.After.Seconds() < (*first).Seconds) {
				*first = new(g.moment(m, passing))
			}
		}
		notePassing(&outlook.PassesFillLimit, g.limits.FillLimit)
		notePassing(&outlook.PassesCapacity, g.limits.Capacity)
	}
	return outlook
}

// mean returns the course of the kept machines together.
func (g *gauge) mean(courses []model.Course, kept []bool) []float64 {
	mean := make([]float64, courseSteps+1)
	for step := range mean {
		var sum, capacities float64
		for _, m := range g.machines {
			if kept[m] {
				capacity := float64(g.limits.Problem.Capacity.Row(int(m))[g.resource])
				sum, capacities = sum+capacity*g.percent(m, courses[m], step), capacities+capacity
			}
		}
		mean[step] = sum / max(1, capacities)
	}
	return mean
}
