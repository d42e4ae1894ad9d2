package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// app is what every command runs with.
type app struct {
	globalFlags
	ctx            context.Context
	engine         *kernels.Engine
	parsed         *kong.Context
	stdout, stderr io.Writer
	bar            *bar
	failed         []int    // The items that --keep-going passed over.
	inputs         []string // How each file of data was read.
}

func newApp(ctx context.Context, flags globalFlags, parsed *kong.Context, stdout, stderr io.Writer) (*app, error) {
	engine, err := kernels.NewEngine(kernels.Options{Backend: flags.Backend, Workers: flags.Threads})
	if err != nil {
		return nil, err
	}
	if flags.Quiet {
		stderr = io.Discard
	}
	return &app{flags, ctx, engine, parsed, stdout, stderr, newBar(stderr), nil, nil}, nil
}

// given reports whether the command line has the named flag.
func (a *app) given(flag string) bool {
	return slices.ContainsFunc(a.parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

// note tells the user something that is not part of the result.
func (a *app) note(format string, args ...any) {
	a.bar.clear()
	fmt.Fprintf(a.stderr, format+"\n", args...)
}

func (a *app) warn(message string) { a.note("warning: %s", message) }

// ignore warns about each of the flags that was given.
func (a *app) ignore(reason string, flags ...string) {
	for _, flag := range flags {
		if a.given(flag) {
			a.warn(fmt.Sprintf("ignoring --%s, since %s", flag, reason))
		}
	}
}

// print writes a command's result: value under --json, and otherwise what text
// writes, with its tab-separated columns aligned.
func (a *app) print(value any, text func(w io.Writer)) error {
	a.bar.clear()
	if a.JSON {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if a.inputs != nil { // The two objects become one.
			_ = encoder.Encode(map[string]string{"input": strings.Join(a.inputs, ". ")}) // Text always encodes.
		}
		if err := encoder.Encode(value); err != nil {
			return err
		}
		_, err := a.stdout.Write(bytes.Replace(text.Bytes(), []byte("}\n{"), []byte(","), 1))
		return err
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 3, ' ', 0)
	text(w)
	return w.Flush()
}

// compute lends f a workspace that reports its progress under the given label, unless d comes in parts.
func (a *app) compute(label string, d *dataset.Data, f func(w *linalg.Workspace) error) error {
	w, err := linalg.NewWorkspace(a.engine)
	if err != nil {
		return err
	}
	if !d.OnDisk() {
		w.Progress = a.bar.track(label)
	}
	return f(w)
}

// count spells a number of things, as in "1 set" and "2 sets".
func count(n int, singular string) string {
	switch {
	case n == 1:
		return "1 " + singular
	case singular == "matrix":
		return fmt.Sprint(n, " matrices")
	case strings.HasSuffix(singular, "s"):
		return fmt.Sprint(n, " ", singular, "es")
	}
	return fmt.Sprint(n, " ", singular, "s")
}

// duration spells a time to three digits.
func duration(seconds float64) string {
	if seconds >= 100 {
		return fmt.Sprintf("%.0f s", seconds)
	}
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", seconds)
}
