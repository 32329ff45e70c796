// Command sra plans shard rebalances. This package holds its flags and its exit status, with a file
// per subcommand. Package report writes what it prints.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"
)

// repeatGrace is how long further signals count as the first: timeout(1), for one, sends two.
const repeatGrace = time.Second

// gcPercent keeps the peak memory near what is in use. The heap is mostly arrays of numbers, which the
// collector need not scan, so collecting often costs little.
const gcPercent = 30

// importGCPercent is for a heap of strings and maps, which is dear to scan and holds little garbage.
const importGCPercent = 400

// setGCPercent yields to the user's own choice.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func main() {
	setGCPercent(gcPercent)
	// The first signal asks the command to finish safely. A later one ends the process.
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(repeatGrace, restore) })
	os.Exit(int(runCommand(ctx, newRootCommand())))
}
