// Gen writes the kernels that have one source for every instruction set, with their Go
// declarations. It takes their signatures from micro.Set. Run it with go generate ./asm.
package main

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"strings"

	. "github.com/spdkit/spdkit/asm/internal/vec"
)

// kernels has the source of each field of micro.Set that is written once.
var kernels = map[string]func(f *Func){
	"Solve": solve, "Copy": copyRows, "Centre": centre,

	"Dot": dot, "SqDist": sqDist, "MaxAbs": maxAbs, "Scale": scale, "Flush": flush, "Combine": combine,
	"Axpy": axpy, "Axpy2": axpy2, "AxpyDot": axpyDot, "DotAxpy": dotAxpy, "Times": times, "Mix": mix, "Log": logs, "Exp": exps,
	"DotRows": dotRows, "AddRows": addRows, "AddOuter": addOuter,

	"Sweep": sweep, "SweepProduct": sweepProduct, "Chase": chase,
	"SecularSums": secularSums, "SecularWeights": secularWeights, "SecularVector": secularVector,
	"Pivots": pivots, "Chain": chain, "Climb": climb,

	"LaneScale": laneScale, "LaneMirror": laneMirror, "LaneReduce": laneReduce, "LaneRestore": laneRestore,
	"LaneReflect": laneReflect, "LaneQL": laneQL, "LaneEigen2": laneEigen2, "LaneEigen3": laneEigen3, "LaneCompose3": laneCompose3,
	"LaneDot": laneDot, "LaneRow": laneRow, "LaneCongruence": laneCongruence, "LaneCholesky": laneCholesky,
	"LaneFinish": laneFinish, "LaneProduct": laneProduct, "LaneSolve": laneSolve, "LaneJacobi": laneJacobi,
	"LaneBounds": laneBounds, "LaneResolve": laneResolve, "LaneLogSquares": laneLogSquares,
	"LaneTurn": laneTurn, "LaneLogSlopes": laneLogSlopes, "LaneDerive": laneDerive, "LaneExtent": laneExtent, "LaneClenshaw": laneClenshaw,
}

func main() {
	files, err := generate(".")
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(name, text, 0o666)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

const header = "// Code generated from asm/internal/gen. DO NOT EDIT.\n\n//go:build !purego\n\n"

// generate returns the files for the folder of package asm, by name.
func generate(folder string) (map[string][]byte, error) {
	contracts, err := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, "../internal/micro/set.go"), nil, 0)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, target := range Targets {
		file, assignments, declarations := &File{Target: target}, "", ""
		for node := range ast.Preorder(contracts) {
			field, ok := node.(*ast.Field)
			if !ok || len(field.Names) == 0 || kernels[field.Names[0].Name] == nil {
				continue
			}
			name, signature := field.Names[0].Name, field.Type.(*ast.FuncType)
			routine := strings.ToLower(name[:1]) + name[1:] + target.Name
			file.Add(routine, "Set."+name, params(signature.Params), params(signature.Results), kernels[name])
			assignments += fmt.Sprintf("s.%s = %s\n", name, routine)
			declarations += fmt.Sprintf("\n//go:noescape\nfunc %s%s\n", routine, strings.TrimPrefix(types.ExprString(signature), "func"))
		}
		includes, stem := "#include \"textflag.h\"\n", "generated_"+strings.ToLower(target.Name)+"_"+target.Arch
		if target.Arch == "arm64" {
			includes += "#include \"neon_arm64.h\"\n"
		}
		files[stem+".s"] = []byte(header + includes + "\n" + strings.Join(file.Lines(), "\n") + "\n")
		files[stem+".go"], err = format.Source(fmt.Appendf(nil, "%spackage asm\n\nimport %q\n\nfunc generated%s(s *micro.Set) {\ns.Lanes, s.Block, s.Band = %d, %d, %d\n%s}\n%s",
			header, "github.com/spdkit/spdkit/internal/micro", target.Name, target.Lanes, block(target), band(target), assignments, declarations))
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func params(fields *ast.FieldList) (list []Param) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		if len(field.Names) == 0 {
			list = append(list, Param{Name: "ret", Type: types.ExprString(field.Type)})
		}
		for _, name := range field.Names {
			list = append(list, Param{Name: name.Name, Type: types.ExprString(field.Type)})
		}
	}
	return list
}

// The sizes of micro.Set that kernels are unrolled for.

func panel(t Target) int { return max(12, 3*t.Lanes) }

func block(t Target) int { return max(4, t.Lanes) }

func band(t Target) int { return max(12, 2*t.Lanes) }

// each returns f(0) to f(n−1).
func each[T any](n int, f func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = f(i)
	}
	return all
}

func zeros(f *Func, n int) []Vec { return each(n, func(int) Vec { return f.Zero() }) }

// rowsFrom returns the addresses of n rows, of which the first is row itself.
func rowsFrom(row, stride Int, n int) []Int {
	rows := []Int{row}
	for len(rows) < n {
		rows = append(rows, rows[len(rows)-1].Plus(stride))
	}
	return rows
}

// remainder returns n mod m for a small n ≥ 0.
func remainder(n Int, m int) Int {
	if m&(m-1) == 0 {
		return n.Masked(m - 1)
	}
	return n.Minus(n.Times(1<<20/m + 1).Shifted(20).Times(m))
}
