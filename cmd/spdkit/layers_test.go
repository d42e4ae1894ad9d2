package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// layers go from the bottom up. A package is in the first whose folder holds it.
var layers = [][]string{
	{"asm", "cgo"}, {"kernels"}, {"linalg"}, {"accel", "spd"}, {"leml", "fixedrank", "classify", "spatial"},
	{"pipeline"}, {"model"}, {"bench"}, {"cmd"},
}

// Beside its own folder and the leaves in internal, a package imports only lower layers.
func TestImportsPointDown(t *testing.T) {
	const module = "github.com/spdkit/spdkit/"
	top := func(path string) string { folder, _, _ := strings.Cut(path, "/"); return folder }
	layerOf := func(path string) int {
		return slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, top(path)) })
	}
	seen := 0
	must(t, fs.WalkDir(os.DirFS("../.."), ".", func(path string, entry fs.DirEntry, err error) error {
		if entry.IsDir() && path != "." && (path == "build" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own := layerOf(path)
		if top(path) == "internal" {
			own = layerOf("linalg")
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && top(to) != top(path) && top(to) != "internal" {
				if seen++; layerOf(to) >= own {
					t.Errorf("%s imports %s", path, to)
				}
			}
		}
		return nil
	}))
	if seen < 100 {
		t.Errorf("only %d imports were seen", seen)
	}
}
