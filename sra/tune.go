package sra

import (
	"fmt"
	"os"
	"strconv"
)

func tune(name string, value float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return v
	}
	return value
}

var trace = os.Getenv("TRACE") != ""

func tracef(format string, a ...any) {
	if trace {
		fmt.Fprintf(os.Stderr, format+"\n", a...)
	}
}
