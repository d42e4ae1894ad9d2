// Spdkit computes with symmetric positive definite matrices, and learns metrics
// on them. Run "spdkit --help" for its commands; docs/command.md is the manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/spdkit/spdkit/internal/memory"
)

// Exit statuses other than 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// grace is how long an interrupted command may take to remove its temporary
// file. Only a step that cannot be cancelled, such as decomposing one huge
// matrix, outlasts it, and the writing of a file never waits for such a step.
const grace = time.Second

// gcPercent replaces Go's 100. The heap is mostly large arrays without pointers,
// which cost little to collect and much to hold twice over.
const gcPercent = 40

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	room, limit := memory.Room()
	if room <= 0 {
		os.Exit(fail(os.Stderr, fmt.Errorf("%s leaves the Go runtime no memory to work in; raise it", limit)))
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(0.9 * room)) // Garbage must not take the room that was counted on.
	}
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Listening for it would undo nohup.
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		os.Exit(fail(os.Stderr, ctx.Err()))
	})
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run carries out one command line and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	defer func() {
		p := recover()
		if err, ok := p.(*memory.Error); ok {
			status = fail(stderr, err)
		} else if p != nil {
			status = fail(stderr, fmt.Errorf("internal error: %v; please report it with the command line", p))
		}
	}()
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	var line commandLine
	answered := false // By --help or --version.
	parsed, err := newParser(&line, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true })).Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "spdkit: %v\nRun \"%s --help\" for usage.\n", err, commandOf(err))
		return exitUsage
	}
	a, err := newApp(ctx, line.globalFlags, parsed, stdout, stderr)
	if err == nil {
		err = protectFiles(ctx, parsed)
	}
	if err == nil {
		err = withProfiles(a.CPUProfile, a.MemProfile, func() error {
			defer a.bar.clear()
			return parsed.Run(a)
		})
	}
	if err != nil {
		return fail(stderr, err)
	}
	return 0
}

// commandOf returns the command whose line could not be parsed.
func commandOf(err error) string {
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
		return e.Context.Selected().FullPath()
	}
	return "spdkit"
}

// fail prints err and returns the exit status that goes with it.
func fail(stderr io.Writer, err error) int {
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "spdkit: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "spdkit:", harmless(strings.ReplaceAll(err.Error(), "\n", "; ")))
	return exitFailure
}
