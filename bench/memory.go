package bench

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryInterval is short against the pace at which the runtime gives memory back, so sampling
// misses no peak that lasts.
const memoryInterval = 20 * time.Millisecond

// peakMemory returns the most bytes that the process held from the system while work ran: the
// snapshot, the search, garbage and stacks, but not the program's code. The system's own high-water
// mark cannot serve, as it never falls from one run to the next.
func peakMemory(work func()) uint64 {
	debug.FreeOSMemory()
	done, peak := make(chan struct{}), make(chan uint64)
	go func() {
		ticker := time.NewTicker(memoryInterval)
		defer ticker.Stop()
		for most := heldMemory(); ; {
			select {
			case <-ticker.C:
				most = max(most, heldMemory())
			case <-done:
				peak <- max(most, heldMemory())
				return
			}
		}
	}()
	work()
	close(done)
	return <-peak
}

func heldMemory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
