package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"

	"github.com/spdkit/spdkit/internal/format/atomicfile"
)

// withProfiles runs work, and then writes the profiles that have a path, even
// if the work failed or was interrupted.
func withProfiles(cpuPath, memPath string, work func() error) error {
	for _, path := range []string{cpuPath, memPath} {
		if path == "" {
			continue
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	var cpu bytes.Buffer
	if cpuPath != "" {
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	err := work()
	if cpuPath != "" {
		pprof.StopCPUProfile()
		err = errors.Join(err, atomicfile.Write(context.Background(), cpuPath, func(w io.Writer) error {
			_, err := cpu.WriteTo(w)
			return err
		}))
	}
	if memPath != "" {
		runtime.GC() // The profile is as of the last collection.
		err = errors.Join(err, atomicfile.Write(context.Background(), memPath, func(w io.Writer) error {
			return pprof.Lookup("allocs").WriteTo(w, 0)
		}))
	}
	return err
}
