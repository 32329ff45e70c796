// Package finish turns the best plan of a search into the solver's answer: it leaves out what the plan
// can do without.
package finish
