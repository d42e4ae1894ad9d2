package vec

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/asm/internal/emulate"
)

// routine is the signature of every example.
type routine func(out, a, b, c []float64, m, n int, x float64) (ret int, first float64)

// example is a routine in the vocabulary, with a check of what it computes.
type example struct {
	name  string
	write func(f *Func)
	check func(t *testing.T, target Target, run routine)
}

// source returns the assembly of all the examples.
func source(target Target) string {
	const slice = "[]float64"
	params := []Param{{"out", slice}, {"a", slice}, {"b", slice}, {"c", slice}, {"m", "int"}, {"n", "int"}, {"x", "float64"}}
	file := &File{Target: target}
	for i, e := range examples() {
		file.Add(fmt.Sprint("example", i), e.name, params, []Param{{"ret", "int"}, {"first", "float64"}}, e.write)
	}
	return "#include \"textflag.h\"\n" + strings.Join(file.Lines(), "\n") + "\n"
}

// These are set only in the test binary that TestExamples builds.
var (
	linked       []routine
	linkedTarget Target
)

// TestExamples assembles the examples for each target, links them into a second copy of these
// tests, and runs itself there, where it checks them.
func TestExamples(t *testing.T) {
	if linked != nil {
		for i, e := range examples() {
			t.Run(e.name, func(t *testing.T) { e.check(t, linkedTarget, linked[i]) })
		}
		return
	}
	avx512, avx2, neon := Targets[0], Targets[1], Targets[2]
	_, noQEMU := exec.LookPath("qemu-aarch64-static")
	for _, way := range []struct {
		name     string
		target   Target
		possible bool
	}{
		{"AVX512", avx512, emulate.Native()},
		{"emulated", avx512, emulate.HasAVX2()},
		{"AVX2", avx2, emulate.HasAVX2()},
		{"NEON", neon, runtime.GOARCH == "arm64" || runtime.GOOS == "linux" && noQEMU == nil},
	} {
		t.Run(way.name, func(t *testing.T) {
			if !way.possible {
				t.Skip("this machine cannot run it")
			}
			text := source(way.target)
			if way.name == "emulated" {
				path := filepath.Join(t.TempDir(), "examples.s")
				must(t, os.WriteFile(path, []byte(text), 0o666))
				var err error
				text, err = emulate.Translate(path)
				must(t, err)
			}
			runLinked(t, way.target, text)
		})
	}
}

func runLinked(t *testing.T, target Target, assembly string) {
	here, err := os.Getwd()
	must(t, err)
	macros, err := os.ReadFile("../../neon_arm64.h")
	must(t, err)
	declarations, list := "package vec\n", ""
	for i := range examples() {
		declarations += fmt.Sprintf("func example%d(out, a, b, c []float64, m, n int, x float64) (ret int, first float64)\n", i)
		list += fmt.Sprintf("example%d, ", i)
	}
	overlay, err := emulate.Overlay(t.TempDir(), map[string]string{
		filepath.Join(here, "linked.s"):       string(macros) + assembly,
		filepath.Join(here, "linked.go"):      declarations,
		filepath.Join(here, "linked_test.go"): fmt.Sprintf("package vec\nfunc init() { linked, linkedTarget = []routine{%s}, Target{%q, %q, %d, %d} }\n", list, target.Name, target.Arch, target.Lanes, target.Registers),
	})
	must(t, err)
	test := exec.Command("go", "test", overlay, "-vet=off", "-v", "-run=^TestExamples$")
	if target.Arch != runtime.GOARCH {
		test.Args = append(test.Args, "-exec=qemu-aarch64-static")
	}
	test.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+target.Arch)
	output, err := test.CombinedOutput()
	if passed := strings.Count(string(output), "--- PASS: TestExamples/"); err != nil || passed != len(examples()) {
		t.Fatalf("%d examples passed: %v\n%s", passed, err, output)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// So an instruction cannot join the vocabulary untested, or unknown to the emulator.
func TestExamplesUseEveryX86Instruction(t *testing.T) {
	speller, err := os.ReadFile("x86.go")
	must(t, err)
	used := source(Targets[0]) + source(Targets[1])
	names := regexp.MustCompile(`"([A-Z][A-Z0-9.]{3,})[ "%]`).FindAllStringSubmatch(string(speller), -1)
	if len(names) < 40 {
		t.Fatalf("only %d instructions were found in x86.go", len(names))
	}
	for _, name := range names {
		suffixes := []string{""}
		if strings.HasPrefix(name[1], "VF") {
			suffixes = []string{"132PD", "231PD"}
		}
		for _, suffix := range suffixes {
			if !regexp.MustCompile(`(?m)^\t?` + name[1] + suffix).MatchString(used) {
				t.Errorf("no example has %s%s", name[1], suffix)
			}
		}
	}
}

func TestRegistersAreAllUsedAndNeverShared(t *testing.T) {
	for _, target := range Targets {
		refusal := func(live int) (message any) {
			defer func() { message = recover() }()
			(&File{Target: target}).Add("greedy", "", []Param{{"out", "[]float64"}}, nil, func(f *Func) {
				var all []Vec
				for range live {
					all = append(all, f.Zero())
				}
				for _, v := range all {
					f.Base("out").At().Set(v)
				}
			})
			return nil
		}
		if message := refusal(target.Registers); message != nil {
			t.Errorf("%s: %v", target.Name, message)
		}
		if message := fmt.Sprint(refusal(target.Registers + 1)); !strings.Contains(message, "greedy needs more than") {
			t.Errorf("%s: one register too many gave %s", target.Name, message)
		}
	}
}
