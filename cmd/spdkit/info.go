package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spdkit/spdkit/kernels"
)

type infoCmd struct{}

func (infoCmd) Help() string { return examples("info", "info --json") }

func (infoCmd) Run(a *app) error {
	info := struct {
		Version  string   `json:"version"`
		Go       string   `json:"go"`
		Platform string   `json:"platform"`
		CPU      string   `json:"cpu"`
		Threads  int      `json:"threads"`
		Backends []string `json:"backends"`
		Backend  string   `json:"backend"`
	}{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, kernels.CPU(), a.engine.Workers(), kernels.Backends(), a.engine.Backend()}
	return a.print(info, func(w io.Writer) {
		fmt.Fprintf(w, "version\t%s (%s, %s)\n", info.Version, info.Go, info.Platform)
		fmt.Fprintf(w, "CPU\t%s\n", info.CPU)
		fmt.Fprintf(w, "threads\t%d\n", info.Threads)
		fmt.Fprintf(w, "back ends\t%s\n", strings.Join(info.Backends, ", "))
		fmt.Fprintf(w, "chosen\t%s\n", info.Backend)
	})
}

// version is the module version that the go command recorded in the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
