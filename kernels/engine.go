package kernels

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"

	"github.com/spdkit/spdkit/asm"
	"github.com/spdkit/spdkit/cgo"
	"github.com/spdkit/spdkit/internal/micro"
)

// ErrBackend is wrapped by the error for a back end that is unknown, or that
// this CPU or build cannot run.
var ErrBackend = errors.New("no such back end")

// maxWorkers keeps a mistyped count from exhausting memory.
const maxWorkers = 4096

// Options configure an Engine. The zero value is the default.
type Options struct {
	// Backend is one of [Backends]. If it is empty, the environment variable
	// SPDKIT_BACKEND chooses, and failing that the best back end is used.
	Backend string
	// Workers is the most threads that one call uses, up to 4096. Zero means
	// GOMAXPROCS.
	Workers int
}

// Engine is a back end and a worker count. It is safe for concurrent use.
type Engine struct {
	set     *micro.Set
	workers int
}

// NewEngine returns the engine that opts describe. It never substitutes another
// back end for the one asked for.
func NewEngine(opts Options) (*Engine, error) {
	if opts.Workers < 0 || opts.Workers > maxWorkers {
		return nil, fmt.Errorf("the number of threads must be from 1 to %d, or 0 for all cores, not %d", maxWorkers, opts.Workers)
	}
	if opts.Workers == 0 {
		opts.Workers = runtime.GOMAXPROCS(0)
	}
	name, source := opts.Backend, ""
	if name == "" {
		name, source = os.Getenv("SPDKIT_BACKEND"), " (from SPDKIT_BACKEND)"
	}
	for _, set := range available() {
		if name == "" || name == set.Name {
			return &Engine{set, opts.Workers}, nil
		}
	}
	return nil, fmt.Errorf("%w on this CPU and build: %q%s; available: %s",
		ErrBackend, name, source, strings.Join(Backends(), ", "))
}

// Backend returns the name of the engine's back end.
func (e *Engine) Backend() string { return e.set.Name }

// Workers returns the most threads that one call uses.
func (e *Engine) Workers() int { return e.workers }

// Backends lists the back ends that this CPU and build can run, best first,
// out of avx512, avx2, neon, openblas and go.
func Backends() []string {
	var names []string
	for _, set := range available() {
		names = append(names, set.Name)
	}
	return names
}

// CPU returns the processor's name, or the architecture's if it has none.
func CPU() string {
	if name := strings.TrimSpace(cpuid.CPU.BrandName); name != "" {
		return name
	}
	return runtime.GOARCH
}

var available = sync.OnceValue(func() []*micro.Set {
	// x/sys knows which systems keep the registers: macOS before 12.2 loses AVX-512's masks.
	x86 := &cpu.X86
	avx2 := x86.HasAVX && x86.HasAVX2 && x86.HasFMA
	var sets []*micro.Set
	for _, b := range []struct {
		name      string
		supported bool
	}{
		{"avx512", avx2 && x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL && x86.HasBMI2},
		{"avx2", avx2},
		{"neon", true}, // part of every arm64
	} {
		if set := portable(b.name); b.supported && asm.Install(set, b.name) {
			sets = append(sets, set)
		}
	}
	if set := portable("openblas"); cgo.Install(set) {
		sets = append(sets, set)
	}
	return append(sets, portable("go"))
})

// packedElements is how much of B a product packs at a time: most of the L2
// cache, the rest being left to A and C as they stream past.
func packedElements() int {
	l2 := cpuid.CPU.Cache.L2
	if l2 <= 0 {
		l2 = 512 << 10
	}
	return min(max(l2, 256<<10), 2<<20) / 8 * 3 / 4
}
