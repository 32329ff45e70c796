// Package meter shows on standard error that long work goes on: a live bar on a terminal, and
// occasional lines or log records elsewhere.
package meter

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/sra/sra/model"
)

const (
	redrawEvery = 100 * time.Millisecond // on a terminal
	firstLine   = 5 * time.Second        // elsewhere; the gap between lines then doubles
	longestGap  = time.Minute
	barCells    = 20
	eraseLine   = "\r\x1b[K"
)

// Unknown is the progress of a step whose length is not known.
const Unknown = -1

// Bar is the display of one piece of work. Its methods are safe for concurrent use.
type Bar struct {
	log     *slog.Logger // nil for plain text
	live    bool
	started time.Time

	mutex        sync.Mutex
	step, detail string
	done         float64
	gap          time.Duration
	timer        *time.Timer // nil when stopped or quiet
}

// Start begins to show progress, as records unless log is nil. A quiet bar shows only notes. Call Stop
// before printing to standard output.
func Start(log *slog.Logger, quiet bool) *Bar {
	b := &Bar{log: log, started: time.Now(), gap: firstLine}
	if quiet {
		return b
	}
	if log == nil && term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		b.live, b.gap = true, redrawEvery
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.timer = time.AfterFunc(b.gap, b.show)
	return b
}

// Update records the current step, the share of it that is done, from 0 to 1 or Unknown, and
// a few words of detail. It is cheap: the display has its own pace.
func (b *Bar) Update(step string, done float64, detail string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.step, b.done, b.detail = step, done, detail
}

// Notef prints a line that stays.
func (b *Bar) Notef(format string, args ...any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.log != nil {
		b.log.Info(fmt.Sprintf(format, args...))
		return
	}
	b.erase()
	fmt.Fprintln(os.Stderr, model.Escape(fmt.Sprintf(format, args...), "\t\n"))
}

// Stop ends the display and clears the bar. It may be called more than once.
func (b *Bar) Stop() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.timer != nil {
		b.timer.Stop()
		b.erase()
		b.timer, b.live = nil, false
	}
}

func (b *Bar) erase() {
	if b.live {
		fmt.Fprint(os.Stderr, eraseLine)
	}
}

func (b *Bar) show() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.timer == nil {
		return
	}
	switch {
	case b.step == "":
	case b.live:
		line := []rune(b.line())
		if width, _, _ := term.GetSize(int(os.Stderr.Fd())); width > 0 {
			line = line[:min(len(line), width-1)] // one that wraps could not be redrawn
		}
		fmt.Fprint(os.Stderr, "\r", string(line), "\x1b[K")
	case b.log != nil:
		b.log.Info("progress", "step", b.step, "done", max(0, b.done), "detail", b.detail)
	default:
		fmt.Fprintln(os.Stderr, b.line())
	}
	if !b.live {
		b.gap = min(2*b.gap, longestGap)
	}
	b.timer.Reset(b.gap)
}

func (b *Bar) line() string {
	line := fmt.Sprintf("%4s  %s", time.Since(b.started).Truncate(time.Second), b.step)
	if done := min(1, b.done); done >= 0 {
		if cells := int(done * barCells); b.live {
			line += " [" + strings.Repeat("=", cells) + strings.Repeat(" ", barCells-cells) + "]"
		}
		line += fmt.Sprintf(" %3.0f%%", 100*done)
	}
	return model.Escape(strings.TrimRight(line+"  "+b.detail, " "), "")
}
