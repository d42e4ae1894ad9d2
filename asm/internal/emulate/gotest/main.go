// Gotest is go test on the avx512 back end, whether or not this x86 CPU has it. Run it from the
// root of the module, with the arguments of go test. A first argument of -emulate emulates even
// where there is no need. A CPU without AVX2 also needs qemu-x86_64-static.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spdkit/spdkit/asm/internal/emulate"
)

// pretend joins package asm, so that package kernels finds AVX-512 in its usual way.
const pretend = `package asm

import "golang.org/x/sys/cpu"

func init() {
	x86 := &cpu.X86
	x86.HasAVX512F, x86.HasAVX512DQ, x86.HasAVX512BW, x86.HasAVX512VL = true, true, true, true
}
`

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if runtime.GOARCH != "amd64" {
		return errors.New("the AVX-512 code can be tested only on amd64")
	}
	forced := len(args) > 0 && args[0] == "-emulate"
	if forced {
		args = args[1:]
	}
	command := []string{"test"}
	if emulate.Native() && !forced {
		fmt.Println("AVX-512: native")
	} else {
		fmt.Println("AVX-512: emulated")
		folder, err := os.MkdirTemp("", "avx512")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		overlay, err := translated(folder)
		if err != nil {
			return err
		}
		command = append(command, overlay)
		if !emulate.HasAVX2() {
			command = append(command, "-exec=qemu-x86_64-static -cpu Haswell")
		}
	}
	test := exec.Command("go", append(command, args...)...)
	// With these the suites run on avx512 alone, and fail if it is missing.
	test.Env = append(os.Environ(), "SPDKIT_BACKEND=avx512", "SPDKIT_TEST_BACKENDS=avx512,avx2,go")
	test.Stdout, test.Stderr = os.Stdout, os.Stderr
	return test.Run()
}

// translated returns the flag that replaces each file of package asm that needs AVX-512.
func translated(folder string) (flag string, err error) {
	asm, err := filepath.Abs("asm")
	if err != nil {
		return "", err
	}
	paths, err := filepath.Glob(filepath.Join(asm, "*_amd64.s"))
	if err != nil {
		return "", err
	}
	files := map[string]string{}
	for _, path := range paths {
		text, err := emulate.Translate(path)
		if err != nil {
			return "", err
		}
		if text != "" {
			files[path] = text
		}
	}
	if len(files) == 0 {
		return "", fmt.Errorf("%s has no assembly for AVX-512", asm)
	}
	files[filepath.Join(asm, "pretend.go")] = pretend
	return emulate.Overlay(folder, files)
}
