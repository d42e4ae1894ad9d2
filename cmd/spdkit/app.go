package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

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
	fmt.Fprintln(a.stderr, harmless(fmt.Sprintf(format, args...)))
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
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if a.inputs != nil { // The two objects become one.
			_ = encoder.Encode(map[string]string{"input": strings.Join(a.inputs, ". ")}) // Text always encodes.
		}
		if err := encoder.Encode(value); err != nil {
			return err
		}
		_, err := io.WriteString(a.stdout, harmless(strings.Replace(text.String(), "}\n{", ",", 1)))
		return err
	}
	var raw strings.Builder
	text(&raw)
	w := tabwriter.NewWriter(a.stdout, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(w, harmless(raw.String()))
	return cmp.Or(err, w.Flush())
}

// harmless returns text that cannot command a terminal, whatever names from a file it holds. Control
// characters but tabs and line feeds, and marks that reorder text, become escapes that JSON reads back.
func harmless(text string) string {
	isCommand := func(r rune) bool {
		return unicode.IsControl(r) && r != '\t' && r != '\n' || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
	}
	if text = strings.ToValidUTF8(text, "\ufffd"); !strings.ContainsFunc(text, isCommand) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isCommand(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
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
