// Peers times spdkit against NumPy, pyRiemann and gonum in one interleaved run, checks
// that their results agree, and writes the tables of BENCHMARKS.md. `make bench-peers`
// sets it up.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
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

const peerName, haswellName = "peer", "peer on AVX2"

// haswell holds OpenBLAS to its AVX2 kernels. Those of 0.3.34 crash on Zen 4 and 5
// unless they are given the L2 size of an earlier Zen.
var haswell = []string{"OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512"}

var (
	python   = flag.String("python", "python3", "a Python with NumPy, SciPy, pyRiemann and threadpoolctl")
	openblas = flag.String("openblas", "", "this program built with -tags openblas, to include that back end")
	backends = flag.String("backends", strings.Join(kernels.Backends(), ",")+",gonum", "the contestants on our side")
	eth80    = flag.String("eth80", "", "path of eth80.npz; without it, generated sets of its shape are used")
	only     = flag.String("rows", "", "a regular expression for the IDs and names of the rows to run")
	rounds   = flag.Int("rounds", 31, "turns for each contestant")
	write    = flag.String("write", "", "the Markdown file whose marked tables are replaced")
	picture  = flag.String("plot", "", "the file for a plot of speed against size")
	serving  = flag.String("serve", "", "act as the contestant of this name")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := compare
	if *serving != "" {
		run = func() error { return serve(*serving, slices.Concat(work.Rows(*eth80), sizeRows())) }
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func compare() error {
	for _, name := range []string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} {
		if os.Getenv(name) != "" {
			return fmt.Errorf("%s is set, which can slow the peer and inflate our ratios: "+
				"run this under `env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE`", name)
		}
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	names := strings.Split(*backends, ",")
	peers, ours, err := startAll(names)
	for _, c := range slices.Concat(peers, ours) {
		defer c.stop()
	}
	if err != nil {
		return err
	}
	rows := work.Rows(*eth80)
	raceAll := func(list []work.Row, peers []*contestant) (results []*result, err error) {
		for _, row := range list {
			log.Println(row.ID, row.Name)
			r, err := race(row, rows[0], peers, ours, max(*rounds, 1))
			if err != nil {
				return nil, err
			}
			results = append(results, r)
		}
		return results, nil
	}
	results, err := raceAll(slices.DeleteFunc(slices.Clone(rows), func(r work.Row) bool { return !wanted.MatchString(r.ID + " " + r.Name) }), peers)
	if err != nil {
		return err
	}
	sections := map[string]string{"others": others(results), "machine": fmt.Sprintf("%s, %d cores, %s/%s, %s.\n",
		kernels.CPU(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())}
	for _, name := range names {
		peer := peers[0]
		if name == "avx2" {
			peer = peers[1]
		}
		if c := (contestant{name: name}); !c.bystander() {
			sections[name] = versus(results, name, peer.name) + "The peer is " + peer.version + ".\n"
		}
	}
	for _, name := range slices.Concat([]string{"machine"}, names, []string{"others"}) {
		if text, ok := sections[name]; ok {
			fmt.Println(text)
		}
	}
	if *write != "" {
		if err := rewrite(*write, sections); err != nil {
			return err
		}
	}
	if *picture == "" {
		return nil
	}
	*rounds = min(*rounds, 5)
	if results, err = raceAll(sizeRows(), peers[:1]); err != nil {
		return err
	}
	return plotSizes(*picture, results, names)
}

// startAll starts the peer, again on its AVX2 kernels if ours compete, and our side.
func startAll(names []string) (peers, ours []*contestant, err error) {
	add := func(list *[]*contestant, name string, env []string, program string, args ...string) {
		var c *contestant
		if err == nil {
			if c, err = start(name, env, program, args...); err == nil {
				*list = append(*list, c)
			}
		}
	}
	add(&peers, peerName, nil, *python, "-c", script)
	if slices.Contains(names, "avx2") {
		add(&peers, haswellName, haswell, *python, "-c", script)
	}
	for _, name := range names {
		add(&ours, name, nil, os.Args[0], "-serve", name, "-eth80", *eth80)
	}
	if *openblas != "" {
		add(&ours, "openblas", nil, *openblas, "-serve", "openblas", "-eth80", *eth80)
	}
	return peers, ours, err
}
