// Package vec is the vocabulary in which a kernel is written once for AVX-512, AVX2 and
// NEON. Each call appends about one instruction, in the order of the calls: nothing is
// reordered, removed or spilled. The package only picks the registers and spells the result.
package vec

import (
	"fmt"
	"slices"
)

// Target is an instruction set.
type Target struct {
	Name      string // ends the name of each routine
	Arch      string
	Lanes     int // numbers in a vector
	Registers int // vector registers that a routine may use
}

// Targets lists the instruction sets.
var Targets = []Target{{"AVX512", "amd64", 8, 32}, {"AVX2", "amd64", 4, 16}, {"NEON", "arm64", 2, 31}}

// Param is an argument or a result: an int, a float64 or a []float64.
type Param struct{ Name, Type string }

// File is the routines of one target, with the constants that they share.
type File struct {
	Target
	constants []uint64
	text      []string
}

// Func is a routine being written.
type Func struct {
	*File
	B       int // bytes in a vector
	offsets map[string]int
	code    []instruction
	labels  int
	flushes bool
}

type class int

const (
	general class = iota
	vector
	predicate
)

type register struct {
	class  class
	number int
}

// operand is a register, an immediate value in offset, or an address.
type operand struct {
	reg         *register
	base, index *register
	scale       int // of the index
	offset      int
	symbol      string // an argument's name, or constants
}

const constants = "constants<>"

func (o operand) inMemory() bool { return o.base != nil || o.symbol != "" }

type instruction struct {
	op    string
	dst   *register
	args  []operand
	label string // that a branch goes to, or that this is
}

// Add writes a routine with the given frame.
func (file *File) Add(name, comment string, params, results []Param, body func(f *Func)) {
	f := &Func{File: file, B: 8 * file.Lanes, offsets: map[string]int{}}
	size := 0
	for _, p := range slices.Concat(params, results) {
		f.offsets[p.Name] = size
		size += map[string]int{"int": 8, "float64": 8, "[]float64": 24}[p.Type]
	}
	body(f)
	f.coalesce()
	f.allocate(name)
	file.text = append(file.text, "", "// "+comment)
	if file.Arch == "amd64" {
		f.spellX86(name, size)
	} else {
		f.spellNEON(name, size)
	}
}

// Lines returns the assembly of the routines and their constants.
func (file *File) Lines() []string {
	lines := append(slices.Clone(file.text), "")
	for i, bits := range file.constants {
		lines = append(lines, fmt.Sprintf("SPLAT(%d, $0x%016x)", 8*file.Lanes*i, bits))
	}
	head := "#define SPLAT(at, v) DATA " + constants + "+(at)(SB)/8, v"
	for i := 1; i < file.Lanes; i++ {
		head += fmt.Sprintf("; DATA %s+(at+%d)(SB)/8, v", constants, 8*i)
	}
	return slices.Concat([]string{head}, lines, []string{fmt.Sprintf("GLOBL %s(SB), RODATA|NOPTR, $%d", constants, 8*file.Lanes*len(file.constants))})
}

func (f *Func) line(format string, args ...any) {
	f.text = append(f.text, "\t"+fmt.Sprintf(format, args...))
}

func (f *Func) emit(op string, args ...operand) {
	f.code = append(f.code, instruction{op: op, args: args})
}

// define appends an instruction whose result goes to a new register.
func (f *Func) define(c class, op string, args ...operand) operand {
	dst := &register{class: c, number: -1}
	f.code = append(f.code, instruction{op: op, dst: dst, args: args})
	return operand{reg: dst}
}

func (f *Func) assign(dst, src operand) {
	f.code = append(f.code, instruction{op: "move", dst: dst.reg, args: []operand{src}})
}

func (f *Func) argument(name, part string, offset int) operand {
	at, ok := f.offsets[name]
	if !ok {
		panic("there is no argument " + name)
	}
	return operand{symbol: name + part, offset: at + offset}
}

// FlushSubnormals makes the routine treat subnormal operands and results as zero on x86,
// where each would cost over a hundred cycles.
func (f *Func) FlushSubnormals() { f.flushes = true }
