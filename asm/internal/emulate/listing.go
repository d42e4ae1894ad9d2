// Package emulate lets a CPU without AVX-512 run assembly that is written for it, in tests.
//
// It rewrites the assembler's own listing of a file, in which macros are expanded. The 32 vector
// and 8 mask registers move to the routine's frame, and each instruction on them becomes a few of
// AVX2 that work on one half at a time. All other instructions stay as they are. So rounding, the
// control register and faults are the CPU's own, and the code runs only a few times slower. An
// instruction on those registers that the package does not know is an error.
package emulate

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"
)

// Native reports whether this CPU runs the AVX-512 code as it is.
func Native() bool {
	x86 := &cpu.X86
	return HasAVX2() && x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL
}

// HasAVX2 reports whether this CPU runs what Translate returns.
func HasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2 }

// Overlay writes files into folder, and returns the flag that makes the go command see each at the
// absolute path that is its key.
func Overlay(folder string, files map[string]string) (flag string, err error) {
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(folder, filepath.Base(path))
		if err := os.WriteFile(replace[path], []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	index, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "overlay.json")
	return "-overlay=" + path, os.WriteFile(path, index, 0o666)
}

var (
	needsAVX512 = regexp.MustCompile(`[\t (](Z\d+|K\d|[XY](1[6-9]|[23]\d))\b`)

	routineLine     = regexp.MustCompile(`^own\.(\w+) STEXT .*args=(0x\w+) locals=(0x\w+)`)
	instructionLine = regexp.MustCompile(`^\t0x\w+ 0*(\d+) \((.*)\)\t([\w.]+)(?:\t(.*))?$`)
	dataLine        = regexp.MustCompile(`^(\w+) SRODATA static size=(\d+)`)
	bytesLine       = regexp.MustCompile(`^\t(0x\w+)((?: [0-9a-f]{2})+)  `)
	argument        = regexp.MustCompile(`^(\w+)\+(\d+)\(FP\)$`)

	// frameKeeping is what the assembler adds to a routine, and will add again.
	frameKeeping = regexp.MustCompile(`^(TEXT|FUNCDATA|PCDATA|PCALIGN|NOP) |^(PUSHQ|POPQ) BP$|^MOVQ SP, BP$|^(ADDQ|SUBQ) \$-?\d+, SP$`)
)

// Translate returns assembly for AVX2 that does what the file at path does, or "" if that file
// uses no register of AVX-512.
func Translate(path string) (string, error) {
	listing, err := list(path)
	if err != nil || !needsAVX512.MatchString(listing) {
		return "", err
	}
	t := new(translator)
	t.line(`#include "textflag.h"`)
	t.WriteString(tables)
	var data string // the symbol whose bytes are being listed
	var locals int  // the size of the routine's frame, with any saved frame pointer
	lastPlace := ""
	for line := range strings.Lines(listing) {
		line = strings.TrimRight(line, "\r\n")
		if m := routineLine.FindStringSubmatch(line); m != nil {
			data, locals, lastPlace = "", number(m[3]), ""
			t.begin(m[1], locals, number(m[2]))
		} else if m := dataLine.FindStringSubmatch(line); m != nil {
			data = m[1]
			t.line("GLOBL %s<>(SB), RODATA|NOPTR, $%s", data, m[2])
		} else if m := instructionLine.FindStringSubmatch(line); m != nil {
			if m[1] != lastPlace {
				lastPlace = m[1]
				t.line("at%s:", lastPlace)
			}
			if frameKeeping.MatchString(m[3] + " " + m[4]) {
				continue
			}
			if err := t.instruction(m[3], operands(m[4], locals)); err != nil {
				return "", fmt.Errorf("%s: %s %s: %w", m[2], m[3], m[4], err)
			}
		} else if m := bytesLine.FindStringSubmatch(line); m != nil && data != "" {
			for i, b := range strings.Fields(m[2]) {
				t.line("DATA %s<>+%d(SB)/1, $0x%s", data, number(m[1])+i, b)
			}
		} else if !strings.HasPrefix(line, "\t") {
			data = "" // debugging information; any other symbol that is left out fails to link
		} else if data != "" {
			return "", fmt.Errorf("%s: cannot copy this part of %s: %s", path, data, line)
		}
	}
	return t.String(), nil
}

// list returns the assembler's listing of a file, whose package it calls own.
func list(path string) (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	folder, err := os.MkdirTemp("", "emulate")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	include := filepath.Join(strings.TrimSpace(string(root)), "pkg", "include")
	assembler := exec.Command("go", "tool", "asm", "-S", "-p", "own", "-I", include, "-o", filepath.Join(folder, "object"), path)
	assembler.Env = append(os.Environ(), "GOARCH=amd64")
	listing, err := assembler.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("assembling %s: %w\n%s", path, err, listing)
	}
	return string(listing), nil
}

// operands splits those of a listed instruction. The listing counts an argument's place from the
// stack pointer, past the frame and the return address, and source counts from the first argument.
func operands(text string, locals int) []string {
	if text == "" {
		return nil
	}
	all := strings.Split(text, ", ")
	for i, operand := range all {
		if m := argument.FindStringSubmatch(operand); m != nil {
			all[i] = fmt.Sprintf("%s+%d(FP)", m[1], number(m[2])-locals-8)
		}
	}
	return all
}

// number reads digits that a pattern has matched.
func number(text string) int {
	n, err := strconv.ParseInt(text, 0, 0)
	if err != nil {
		panic(err)
	}
	return int(n)
}
