package dataset

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/memory"
)

// setLabels numbers the classes, given one label for each item.
func (l *loader) setLabels(d *Data, labels []string, lines []int32, warn warnFunc) error {
	if len(labels) != d.N {
		return fmt.Errorf("has %d labels for %d items (read as --kind %s); give one for each item with --labels or --label-var", len(labels), d.N, d.Kind)
	}
	// A folder is a class whatever its name.
	if err := d.checkPresent("label", labels, lines); err != nil && cmp.Or(l.Labels, l.labelSource) != "" {
		return err
	}
	d.Labels, d.Classes = index(labels)
	if d.N > 2 && len(d.Classes) == d.N {
		warn("every item has a different label; check that these are classes and not ids")
	}
	folded := map[string]string{}
	for class, name := range d.Classes {
		if strings.ContainsRune(name, utf8.RuneError) {
			return fmt.Errorf("the label of item %s, %q, is not UTF-8; save it in that encoding", d.Name(slices.Index(d.Labels, class)), name)
		}
		plain := strings.TrimRight(strings.ToLower(norm.NFKC.String(name)), ".")
		if other, ok := folded[plain]; ok {
			warn("%q and %q differ only in letter case, width or a full stop, and are kept as two classes", other, name)
		}
		folded[plain] = name
	}
	return nil
}

// checkPresent refuses a missing label or group. lines are those of the items, if a table gave them.
func (d *Data) checkPresent(what string, values []string, lines []int32) error {
	signs := slices.Contains(values, "+")
	i := slices.IndexFunc(values, func(s string) bool { return isMissing(strings.TrimSpace(s)) || s == "-" && !signs })
	if i < 0 {
		return nil
	}
	err := fmt.Errorf("the %s of item %s is missing (%q); fill it in, remove the item, or rename it if that is its name", what, d.Name(i), values[i])
	if lines != nil {
		return fmt.Errorf("line %d: %w", lines[i], err)
	}
	return err
}

// listOf spells out an array that has one number or string for each item.
func listOf(a *array.Array) ([]string, error) {
	if longAxes(a.Shape) > 1 {
		return nil, fmt.Errorf("is %s, not a list with one entry for each item", array.FormatShape(a.Shape))
	}
	if a.Text != nil {
		return a.Text, nil
	}
	list := memory.Make[string]("the labels", a.Len())
	for i, v := range a.Floats() {
		if !(math.Abs(v) < 1<<53) {
			return nil, fmt.Errorf("holds %v for item %d; use names or numbers of up to 15 digits", v, i)
		}
		list[i] = strconv.FormatFloat(v, 'f', -1, 64)
	}
	return list, nil
}

// readLabels reads the file that --labels names, in the order of d's items. A table gives their lines too.
func (l *loader) readLabels(d *Data) (labels []string, lines []int32, err error) {
	in, err := openInput(l.ctx, l.Labels)
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()
	switch {
	case extension(l.Labels) == ".npy":
		var a *array.Array
		if a, err = npy.Read(in.stream(), in.size); err == nil {
			labels, err = listOf(a)
		}
	case HoldsSeveral(l.Labels):
		labels, err = l.readLabelVariable(in)
	default:
		return l.readLabelTable(in, d)
	}
	return labels, nil, err
}

func (l *loader) readLabelVariable(in *input) ([]string, error) {
	vars, err := openVariables(in, extension(l.Labels) == ".mat")
	if err != nil {
		return nil, err
	}
	if l.LabelVar != "" {
		return vars.list(l.LabelVar)
	}
	found := slices.DeleteFunc(slices.Clone(vars.infos), func(v array.Info) bool { return len(vars.infos) > 1 && !l.isLabel(v.Name) })
	if len(found) != 1 {
		return nil, fmt.Errorf("does not hold just one list of labels; choose with --label-var from [%s]", describe(vars.infos))
	}
	return vars.list(found[0].Name)
}

// groupsName returns the name of the array or column that holds the groups, or "" if they are not
// in the data's own file. required says that its absence is an error.
func (l *loader) groupsName() (name string, required bool) {
	if info, err := os.Stat(l.Groups); l.Groups == "none" || err == nil && !info.IsDir() {
		return "", false
	}
	return cmp.Or(l.Groups, "groups"), l.Groups != ""
}

// group gives d its groups, from the data's own file or from another, which is read as one of labels is.
func (l *loader) group(d *Data) error {
	source, groups, lines := l.path, l.groups, l.lines
	switch name, required := l.groupsName(); {
	case l.Groups == "none" || groups == nil && !required && name != "":
		return nil
	case name == "":
		other := *l
		other.Labels, other.LabelVar, other.isLabel = l.Groups, "", func(s string) bool { return isGroupName(s) || named("subject")(s) }
		var err error
		source = l.Groups
		if groups, lines, err = other.readLabels(d); err != nil {
			return inFile(source, err)
		}
	case groups == nil:
		return fmt.Errorf("%s: has no array or column %q for --groups, and there is no such file", source, name)
	}
	if len(groups) != d.N {
		return fmt.Errorf("%s: has %d groups for %d items; give one for each item with --groups, or --groups none", source, len(groups), d.N)
	}
	if err := d.checkPresent("group", groups, lines); err != nil {
		return inFile(source, err)
	}
	var distinct []string
	d.Groups, distinct = index(groups)
	l.say("%d groups from %s", len(distinct), cmp.Or(l.Groups, "groups"))
	return nil
}
