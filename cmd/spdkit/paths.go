package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
)

// writingFlags name a file to write, in whichever command they appear. Every other
// argument that is free text, and every other flag that takes a FILE or DIR, is read.
var writingFlags = []string{"output", "plot", "cpuprofile", "memprofile"}

// namedPath is a path, and the flag or argument that gave it.
type namedPath struct{ by, path string }

// protectFiles refuses a command line on which an output would replace an input or
// another output. It goes by the grammar, so no command has to ask for it.
func protectFiles(ctx context.Context, parsed *kong.Context) error {
	inputs, outputs := pathsOf(parsed)
	for i, out := range outputs {
		for _, other := range outputs[:i] {
			if samePlace(out.path, other.path) {
				return fmt.Errorf("cannot write %s: %s and %s would replace each other; give them different names", out.path, other.by, out.by)
			}
		}
		target, err := os.Stat(out.path)
		if err != nil {
			continue // There is nothing to replace.
		}
		for _, in := range inputs {
			files, err := dataset.Reads(ctx, in.path)
			if err != nil {
				return err
			}
			for _, file := range files {
				if source, err := os.Stat(file); err == nil && os.SameFile(source, target) {
					return fmt.Errorf("cannot write %s: that would replace the input %s; give %s another name", out.path, file, out.by)
				}
			}
		}
	}
	return nil
}

// pathsOf returns what the command line names to be read and to be written.
func pathsOf(parsed *kong.Context) (inputs, outputs []namedPath) {
	for _, v := range valuesOf(parsed.Selected()) {
		for _, path := range textsOf(v.Target) {
			if isWritten(v) {
				outputs = append(outputs, namedPath{"--" + v.Name, path})
			} else if isRead(v) {
				inputs = append(inputs, namedPath{v.Name, path})
			}
		}
	}
	return inputs, outputs
}

// valuesOf returns the arguments and flags of a command, inherited flags included.
func valuesOf(command *kong.Node) []*kong.Value {
	values := slices.Clone(command.Positional)
	for _, flag := range slices.Concat(command.AllFlags(false)...) {
		values = append(values, flag.Value)
	}
	return values
}

func isWritten(v *kong.Value) bool { return v.Flag != nil && slices.Contains(writingFlags, v.Name) }

func isRead(v *kong.Value) bool {
	if v.Flag == nil {
		return v.Enum == ""
	}
	return !isWritten(v) && (strings.Contains(v.Flag.PlaceHolder, "FILE") || strings.Contains(v.Flag.PlaceHolder, "DIR"))
}

// textsOf returns the strings in a field of the grammar that are not empty.
func textsOf(field reflect.Value) (texts []string) {
	switch field = reflect.Indirect(field); field.Kind() {
	case reflect.String:
		if field.Len() > 0 {
			texts = []string{field.String()}
		}
	case reflect.Slice:
		for _, element := range field.Seq2() {
			texts = append(texts, textsOf(element)...)
		}
	}
	return texts
}

// samePlace reports whether writing to a and to b, which need not exist yet, would
// write one file.
func samePlace(a, b string) bool {
	folderA, nameA := filepath.Split(atomicfile.Target(a))
	folderB, nameB := filepath.Split(atomicfile.Target(b))
	foldsCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	sameName := nameA == nameB || foldsCase && strings.EqualFold(nameA, nameB)
	return sameFile(a, b) || sameName && sameFile(folderA+".", folderB+".")
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
