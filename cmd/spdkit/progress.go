package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// patience is how long work runs before it gets a bar.
const patience = 300 * time.Millisecond

// bar is the one progress bar. A nil bar shows nothing.
type bar struct {
	w     io.Writer
	mu    sync.Mutex
	shown *progressbar.ProgressBar
	label string
	total int
}

// newBar returns nil unless w is a terminal.
func newBar(w io.Writer) *bar {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return &bar{w: w}
	}
	return nil
}

// track returns a progress callback for one piece of work, or nil.
func (b *bar) track(label string) func(done, total int) {
	if b == nil {
		return nil
	}
	start := time.Now()
	return func(done, total int) {
		if time.Since(start) > patience {
			b.show(label, done, total)
		}
	}
}

// spin shows that f is still running, for work that cannot say how far it is.
func (b *bar) spin(label string, f func() error) error {
	if b == nil {
		return f()
	}
	finished := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for turn := 1; ; turn++ {
			select {
			case <-finished:
				b.clear()
				return
			case <-time.After(patience):
				b.show(label, turn, unknown)
			}
		}
	})
	defer drawing.Wait()
	defer close(finished)
	return f()
}

// unknown is the total that makes a bar a spinner.
const unknown = -1

func (b *bar) show(label string, done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	complete := total != unknown && done >= total
	if label != b.label || total != b.total || complete {
		b.erase()
	}
	if complete {
		return
	}
	if b.shown == nil {
		b.label, b.total, b.shown = label, total, progressbar.NewOptions(total,
			progressbar.OptionSetWriter(b.w),
			progressbar.OptionSetDescription(label),
			progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetRenderBlankState(100*done < total), // The first percent can be long.
			progressbar.OptionSetSpinnerChangeInterval(0),           // It turns when it is set.
			progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = b.shown.Set(done) // A bar that cannot be drawn is no reason to stop.
}

// clear makes room for a line of text. The next progress draws the bar again.
func (b *bar) clear() {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.erase()
	}
}

func (b *bar) erase() {
	if b.shown != nil {
		_ = b.shown.Clear()
		b.shown = nil
	}
}
