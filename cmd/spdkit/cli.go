package main

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/spdkit/spdkit/kernels"
)

// commandLine is the grammar. Each command has a Run method, and a Help method
// that gives its examples.
type commandLine struct {
	globalFlags `group:"Flags of every command:"`

	Info infoCmd `cmd:"" group:"Try it:" help:"Show the version, the CPU and the back ends."`

	Apply applyCmd `cmd:"" group:"Compute:" help:"Apply log, exp, sqrt, invsqrt, inv or pow to matrices."`
	Eig   eigCmd   `cmd:"" group:"Compute:" help:"Find the eigenvalues and eigenvectors of symmetric matrices."`

	Completion completionCmd `cmd:"" group:"Set up:" help:"Print a completion script for bash, zsh or fish."`
	Complete   completeCmd   `cmd:"" name:"__complete" hidden:"" passthrough:""`
}

type globalFlags struct {
	Backend    string           `placeholder:"NAME" choices:"${backends}" help:"One of ${backends}. The default is SPDKIT_BACKEND, or else the first."`
	Threads    int              `placeholder:"N" help:"The most threads to use. The default is one for each core."`
	Seed       uint64           `placeholder:"N" help:"Seeds everything random. The default is 0."`
	JSON       bool             `name:"json" help:"Print the result as JSON."`
	Quiet      bool             `short:"q" help:"Print no progress, notes or warnings."`
	CPUProfile string           `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile for go tool pprof."`
	MemProfile string           `name:"memprofile" placeholder:"FILE" help:"Write an allocation profile for go tool pprof."`
	Version    kong.VersionFlag `help:"Print the version."`
}

// vars are the values of ${name} in the grammar's tags.
func vars() kong.Vars {
	return kong.Vars{
		"version":  "spdkit " + version(),
		"backends": strings.Join(kernels.Backends(), ", "),
	}
}

func newParser(line *commandLine, options ...kong.Option) *kong.Kong {
	return kong.Must(line, append(options,
		kong.Name("spdkit"),
		kong.Description("Fast computing and metric learning with symmetric positive definite (SPD) matrices. Start with: spdkit demo"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 110}),
		kong.WithHyphenPrefixedParameters(true), // As in --power -0.5.
		vars(),
	)...)
}

// examples lays out command lines for a Help method.
func examples(lines ...string) string {
	return "Examples:\n\n\tspdkit " + strings.Join(lines, "\n\tspdkit ")
}
