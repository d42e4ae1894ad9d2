// Peers times spdkit against NumPy, pyRiemann and gonum in one interleaved run, checks
// that their results agree, and writes the tables of BENCHMARKS.md. `make bench-peers`
// sets it up.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/kernels"
)

//go:embed peer.py
var script string

// onAVX2 holds both libraries to their AVX2 kernels. Those of OpenBLAS 0.3.34 crash on Zen 4
// and 5 unless they are given the L2 size of an earlier Zen.
var onAVX2 = []string{"OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512", "MKL_ENABLE_INSTRUCTIONS=AVX2"}

var (
	python   = flag.String("python", "python3", "a Python with NumPy, SciPy, pyRiemann and threadpoolctl on OpenBLAS")
	mkl      = flag.String("mkl", "", "another such Python, on MKL")
	sweeping = flag.Bool("sweep", false, "run every function and metric at every order, in place of the rows")
	openblas = flag.String("openblas", "", "this program built with -tags openblas, to include that back end")
	backends = flag.String("backends", strings.Join(kernels.Backends(), ",")+",gonum", "the contestants on our side")
	eth80    = flag.String("eth80", "", "path of eth80.npz; without it, generated sets of its shape are used")
	only     = flag.String("rows", "", "a regular expression for the IDs and names of the rows to run")
	rounds   = flag.Int("rounds", 15, "turns for each contestant, outside the sweep")
	write    = flag.String("write", "", "the Markdown file whose marked tables are replaced")
	picture  = flag.String("plot", "", "the file for a plot of time against order")
	serving  = flag.String("serve", "", "act as the contestant of this name")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := compare
	if *serving != "" {
		run = func() error { return serve(*serving, slices.Concat(work.Rows(*eth80), sweepRows())) }
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func compare() error {
	for _, name := range onAVX2 {
		if name, _, _ = strings.Cut(name, "="); os.Getenv(name) != "" {
			return fmt.Errorf("%s is set, which can slow the peer and inflate our ratios: run this under `env -u %[1]s`", name)
		}
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	names := strings.Split(*backends, ",")
	if *sweeping {
		names = []string{names[0], "gonum"}
	}
	peers, held, ours, err := startAll(names)
	for _, c := range slices.Concat(peers, held, ours) {
		defer c.stop()
	}
	if err != nil {
		return err
	}
	rows := work.Rows(*eth80)
	unit, p := rows[0], pace{max(*rounds, 1), 0.02, math.Inf(1)}
	if *sweeping {
		rows, p = sweepRows(), pace{3, 0.003, 0.25}
	}
	var results []*result
	for _, row := range rows {
		if title := row.ID + " " + row.Name(); wanted.MatchString(title) {
			r, err := race(row, unit, slices.Concat(peers, held), ours, p)
			if err != nil {
				return fmt.Errorf("%s: %w", title, err)
			}
			log.Printf("%s: %s; the peer %s", title, r.time(names[0]), r.time(r.fastest(peers)))
			results = append(results, r)
		}
	}

	sections := map[string]string{}
	if *sweeping {
		rivals := append(peers, ours[1])
		sections["sweep"], sections["families"] = losses(results, names[0], rivals), families(results, names[0], rivals)
	} else {
		sections["others"] = others(results)
		sections["machine"] = fmt.Sprintf("%s, %d cores, %s/%s, %s.\n", kernels.CPU(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
		for _, c := range ours {
			if c.name == "avx2" && held != nil {
				sections["assembly"] += versus(results, c.name, held)
			} else if !c.bystander() {
				sections["assembly"] += versus(results, c.name, peers)
			}
		}
	}
	for _, name := range []string{"machine", "assembly", "others", "sweep", "families"} {
		fmt.Print(sections[name])
	}
	if *write != "" {
		err = rewrite(*write, sections)
	}
	if *picture != "" && *sweeping && err == nil {
		err = plotOrders(*picture, results, append(ours[:1], peers...))
	}
	return err
}

// startAll starts the peers and our side. Where avx2 competes on a CPU that has AVX-512, it
// starts the peers again, held to AVX2.
func startAll(names []string) (peers, held, ours []*contestant, err error) {
	add := func(list *[]*contestant, name string, env []string, program string, args ...string) {
		var c *contestant
		if err == nil && program != "" {
			if c, err = start(name, env, program, args...); err == nil {
				*list = append(*list, c)
			}
		}
	}
	add(&peers, "OpenBLAS", nil, *python, "-c", script)
	add(&peers, "MKL", nil, *mkl, "-c", script)
	if slices.Contains(names, "avx2") && slices.Contains(kernels.Backends(), "avx512") {
		add(&held, "OpenBLAS on AVX2", onAVX2, *python, "-c", script)
		add(&held, "MKL on AVX2", onAVX2, *mkl, "-c", script)
	}
	for _, name := range names {
		add(&ours, name, nil, os.Args[0], "-serve", name, "-eth80", *eth80)
	}
	if !*sweeping {
		add(&ours, "openblas", nil, *openblas, "-serve", "openblas", "-eth80", *eth80)
	}
	return peers, held, ours, err
}
