package sra_test

import (
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

type outcome struct {
	imbalance float64
	moves     int
}

func withAndWithoutExchange(t *testing.T, recipe datasets.Recipe, waves int) (with, without outcome) {
	t.Helper()
	recipe.Machines, recipe.ExchangeablePercent, recipe.Seed = 200, 5, 1
	p, err := datasets.Generate(recipe)
	if err != nil {
		t.Fatal(err)
	}
	run := func(noExchange bool) outcome {
		options := model.DefaultOptions()
		options.Pure, options.Waves, options.NoExchange = true, waves, noExchange
		solution, replay := solve(t, 1, p, options)
		return outcome{replay.Limits.Measure.ImbalanceAfter(&solution.Plan), solution.Plan.Moves()}
	}
	return run(false), run(true)
}

// Fifty small shards a machine balance by trades alone, so emptying a machine would only add moves.
func TestNoMachineIsExchangedForNoise(t *testing.T) {
	with, without := withAndWithoutExchange(t, datasets.Recipe{Name: "c3", Shards: 10_000}, 1)
	if float64(with.moves) > 1.05*float64(without.moves) {
		t.Fatalf("%d moves with exchange, and %d without", with.moves, without.moves)
	}
}

// Large shards fill these machines, and only way stations on the borrowed ones free them.
func TestBorrowedMachinesAddToWhatWavesGain(t *testing.T) {
	with, without := withAndWithoutExchange(t, datasets.Recipe{Name: "c6"}, 3)
	if with.imbalance > without.imbalance/2 {
		t.Fatalf("imbalance %v with exchange, and %v without", with.imbalance, without.imbalance)
	}
}
