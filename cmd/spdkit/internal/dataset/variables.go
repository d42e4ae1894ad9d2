package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/matfile"
	"github.com/spdkit/spdkit/internal/format/npy"
)

// variables is an open .npz or .mat file.
type variables struct {
	infos []array.Info
	read  func(name string) ([]*array.Array, error) // Several arrays only for cells.
}

func openVariables(in *input, matlab bool) (*variables, error) {
	if matlab {
		f, err := matfile.Open(in, in.size)
		if err != nil {
			return nil, err
		}
		return &variables{f.Variables(), f.Read}, nil
	}
	z, err := npy.OpenArchive(in, in.size)
	if err != nil {
		return nil, err
	}
	return &variables{z.Variables(), func(name string) ([]*array.Array, error) {
		a, err := z.Read(name)
		return []*array.Array{a}, err
	}}, nil
}

func (l *loader) readVariables(in *input) (*Data, error) {
	l.matlab = extension(l.path) == ".mat"
	vars, err := openVariables(in, l.matlab)
	if err != nil {
		return nil, err
	}
	v, err := vars.chooseData(l.Var, l.LabelVar)
	if err != nil {
		return nil, err
	}
	l.say("array %s", v.Name)
	if err := l.findLabels(vars, v.Name); err != nil {
		return nil, err
	}
	if name, _ := l.groupsName(); l.WantGroups && name != "" {
		for _, name := range []string{sibling(v.Name, name), name} {
			if _, ok := vars.find(name); ok && l.groups == nil {
				if l.groups, err = vars.list(name); err != nil {
					return nil, fmt.Errorf("%w; --groups none ignores it", err)
				}
			}
		}
	}
	d, err := l.interpretVariable(vars, v)
	if err != nil {
		return nil, fmt.Errorf("%s %w", v.Name, err)
	}
	// The usual labels belong to the usual data, and perhaps not to --var.
	if l.Var != "" && l.LabelVar == "" && l.labels != nil && len(l.labels) != d.N {
		l.warn("ignoring its %d labels, since %s has %d items", len(l.labels), v.Name, d.N)
		l.labels = nil
	}
	return d, nil
}

func (l *loader) interpretVariable(vars *variables, v array.Info) (*Data, error) {
	arrays, err := vars.read(v.Name)
	if err != nil {
		return nil, err
	}
	if v.Cell {
		return l.interpretCells(arrays)
	}
	if set, ok := vars.find(sibling(v.Name, "set")); ok && len(v.Shape) > 1 && (l.Kind == "" || l.Kind == Sets) {
		ids, err := vars.list(set.Name)
		if err != nil {
			return nil, fmt.Errorf("cannot be grouped: %w", err)
		}
		return l.groupSets(arrays[0], ids)
	}
	return l.interpret(arrays[0])
}

// sibling returns the name of field in the struct, if any, that holds name.
func sibling(name, field string) string { return name[:strings.LastIndex(name, ".")+1] + field }

func (vs *variables) find(name string) (array.Info, bool) {
	if i := slices.IndexFunc(vs.infos, func(v array.Info) bool { return v.Name == name }); i >= 0 {
		return vs.infos[i], true
	}
	return array.Info{}, false
}

func (vs *variables) missing(flag, name string) error {
	return fmt.Errorf("has no array %q; give %s one of %s", name, flag, describe(vs.infos))
}

func describe(infos []array.Info) string {
	return some(mapped(infos, func(v array.Info) string { return fmt.Sprintf("%s (%s)", v.Name, array.FormatShape(v.Shape)) }))
}

// chooseData returns the variable named by --var, or X, or the only one that
// could be the data. Lists and scalars count only when there is nothing else.
func (vs *variables) chooseData(name, labelVar string) (array.Info, error) {
	if len(vs.infos) == 0 {
		return array.Info{}, errors.New("holds no arrays")
	}
	if name != "" {
		if v, ok := vs.find(name); ok {
			return v, nil
		}
		return array.Info{}, vs.missing("--var", name)
	}
	if v, ok := vs.find("X"); ok {
		return v, nil
	}
	var grids, lists []array.Info
	var reasons []string
	for _, v := range vs.infos {
		switch {
		case v.Err != nil:
			reasons = append(reasons, fmt.Sprintf("%s %v", v.Name, v.Err))
		case v.Text:
			reasons = append(reasons, v.Name+" holds text")
		case v.Name == labelVar:
			reasons = append(reasons, v.Name+" is the labels")
		case v.Cell && longAxes(v.First) > 1, !v.Cell && longAxes(v.Shape) > 1:
			grids = append(grids, v)
		default:
			lists = append(lists, v)
		}
	}
	if len(grids) == 0 {
		grids = lists
	}
	switch len(grids) {
	case 0:
		return array.Info{}, fmt.Errorf("has no numeric array that can be read: %s", some(reasons))
	case 1:
		return grids[0], nil
	}
	return array.Info{}, fmt.Errorf("holds several arrays; choose with --var from %s", describe(grids))
}

// longAxes counts the axes with more than one entry.
func longAxes(shape []int) int {
	return len(slices.DeleteFunc(slices.Clone(shape), func(side int) bool { return side <= 1 }))
}

// findLabels reads --label-var, or the one variable beside data that is named
// as labels usually are.
func (l *loader) findLabels(vars *variables, data string) (err error) {
	if l.Labels != "" {
		return nil
	}
	name := l.LabelVar
	if name == "" {
		var found []string
		for _, v := range vars.infos {
			field, beside := strings.CutPrefix(v.Name, sibling(data, ""))
			if beside && v.Name != data && isLabelName(field) {
				found = append(found, v.Name)
			}
			if v.Name != data && v.Err == nil && longAxes(v.Shape) == 1 && field != "set" {
				l.lists = append(l.lists, v)
			}
		}
		switch y := sibling(data, "y"); {
		case slices.Contains(found, y):
			name = y
		case len(found) == 1:
			name = found[0]
		case len(found) == 0 || l.SkipLabels:
			return nil
		default:
			return fmt.Errorf("holds several sets of labels; choose with --label-var from %s", some(found))
		}
	}
	l.labelled, l.labelSource = true, name
	// Even unwanted labels help to tell which axis counts the items.
	if l.labels, err = vars.list(name); l.SkipLabels {
		return nil
	}
	return err
}

// list reads a variable that holds one number or string for each item.
func (vs *variables) list(name string) ([]string, error) {
	v, ok := vs.find(name)
	if !ok {
		return nil, vs.missing("--label-var", name)
	}
	arrays, err := vs.read(name)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	list := []string{}
	for i, a := range arrays {
		if v.Cell && a.Len() != 1 {
			return nil, fmt.Errorf("%s{%d} holds %d values; it needs one number or name", name, i+1, a.Len())
		}
		part, err := listOf(a)
		if err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
		list = append(list, part...)
	}
	return list, nil
}
