package bench

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestARunCutShortIsNoOutcome(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := execute(ctx, testcluster.Parse(uneven), SRA, model.DefaultOptions()); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestTimeToReach(t *testing.T) {
	trace := Trace{{0, 50}, {1, 80}, {2, 60}, {3, 40}} // the rise is a repair
	for level, want := range map[float64]float64{100: 0, 70: 2, 55: 3, 40: 3, 39: -1} {
		if got, ok := trace.Reached(level); ok != (want >= 0) || (ok && got != want) {
			t.Errorf("level %v: got %v, %v; want %v", level, got, ok, want)
		}
	}
}

func TestPeakMemoryIsPerRun(t *testing.T) {
	const size = 64 << 20
	var held []byte
	large := peakMemory(func() { held = make([]byte, size) })
	held[0], held = 1, nil
	if small := peakMemory(func() {}); large < size || small > large-size/2 {
		t.Errorf("measured %d bytes with the allocation, and %d after it", large, small)
	}
}

func TestAnotherBuildOrADamagedEntryIsRunAgain(t *testing.T) {
	p, options := testcluster.Parse(uneven), model.DefaultOptions()
	options.Effort = 0.01
	runner := &Runner{Cache: &Cache{dir: t.TempDir(), build: "first"}}
	obtain := func(made int) (path string) {
		t.Helper()
		request, err := runner.Identify(p, "fingerprint", SRA, options)
		if err == nil {
			_, err = runner.Obtain(t.Context(), request, Step{})
		}
		if err != nil || runner.Made != made {
			t.Fatalf("%d runs were made, want %d: %v", runner.Made, made, err)
		}
		return runner.Cache.path(request.Key)
	}
	obtain(1)
	if err := os.Truncate(obtain(1), 10); err != nil {
		t.Fatal(err)
	}
	obtain(2)
	runner.Cache.build = "next"
	obtain(3)
}
