package main

import (
	"fmt"
	"strconv"

	"github.com/sra/sra/model"
)

// wavesFlag takes the most waves that a plan may have, or "auto" for as many as pay.
type wavesFlag struct{ waves *int }

func (w wavesFlag) Type() string { return "N" }

func (w wavesFlag) String() string {
	if *w.waves == model.AutoWaves {
		return "auto"
	}
	return strconv.Itoa(*w.waves)
}

// Set spells "auto" as a number, so that it lifts the one wave of --pure too.
func (w wavesFlag) Set(text string) (err error) {
	*w.waves = model.MaxWaves
	if text == "auto" {
		return nil
	}
	*w.waves, err = strconv.Atoi(text)
	if err != nil || *w.waves < 1 || *w.waves > model.MaxWaves {
		return fmt.Errorf("give auto, or 1 to %d", model.MaxWaves)
	}
	return nil
}
