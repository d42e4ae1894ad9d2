package main

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/model"
)

// commandLine is the grammar. Each command has a Run method, and a Help method
// that gives its examples.
type commandLine struct {
	globalFlags `group:"Flags of every command:"`

	Demo  demoCmd  `cmd:"" group:"Try it:" help:"Learn a metric on generated image sets."`
	Info  infoCmd  `cmd:"" group:"Try it:" help:"Show the version, the CPU and the back ends."`
	Bench benchCmd `cmd:"" group:"Try it:" help:"Time the back ends on this machine."`

	learnCommands

	Embed   embedCmd   `cmd:"" group:"Compute:" help:"Turn sets of images or vectors into SPD matrices."`
	Apply   applyCmd   `cmd:"" group:"Compute:" help:"Apply log, exp, sqrt, invsqrt, inv or pow to matrices."`
	Eig     eigCmd     `cmd:"" group:"Compute:" help:"Find the eigenvalues and eigenvectors of symmetric matrices."`
	Dist    distCmd    `cmd:"" group:"Compute:" help:"Find the distances between all items of one file, or of two."`
	Frechet frechetCmd `cmd:"" group:"Compute:" help:"Find the squared Fréchet distance (FID) between two sets of samples."`
	Mean    meanCmd    `cmd:"" group:"Compute:" help:"Find the mean of SPD matrices."`
	Tangent tangentCmd `cmd:"" group:"Compute:" help:"Map SPD matrices to vectors in the tangent space at their mean."`
	Repair  repairCmd  `cmd:"" group:"Compute:" help:"Find the nearest positive definite or correlation matrix."`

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
		"version":    "spdkit " + version(),
		"backends":   strings.Join(kernels.Backends(), ", "),
		"methods":    strings.Join(experiment.Names(), ", "),
		"models":     strings.Join(model.Methods(), ", "),
		"metrics":    "riemann, logeuclid, stein, wasserstein, logchol, thompson, kl, jeffreys, euclid, harmonic",
		"tangents":   strings.Join(tangentMetrics, ", "),
		"estimators": "ridge, sample, shrinkage, ledoit-wolf, oas, empirical",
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
