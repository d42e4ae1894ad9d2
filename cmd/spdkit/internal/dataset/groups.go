package dataset

import (
	"cmp"
	"fmt"
	"os"
	"slices"
)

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
	source, groups := l.path, l.groups
	switch name, required := l.groupsName(); {
	case l.Groups == "none" || groups == nil && !required && name != "":
		return nil
	case name == "":
		other := *l
		other.Labels, other.LabelVar, other.isLabel = l.Groups, "", named("group", "groups", "subject", "session", "run")
		var err error
		source = l.Groups
		if groups, err = other.readLabels(d); err != nil {
			return inFile(source, err)
		}
	case groups == nil:
		return fmt.Errorf("%s: has no array or column %q for --groups, and there is no such file", source, name)
	}
	if len(groups) != d.N {
		return fmt.Errorf("%s: has %d groups for %d items; give one for each item with --groups, or --groups none", source, len(groups), d.N)
	}
	if i := slices.IndexFunc(groups, isMissing); i >= 0 {
		return fmt.Errorf("%s: the group of item %s is missing; fill it in or remove the item", source, d.Name(i))
	}
	var distinct []string
	d.Groups, distinct = index(groups)
	l.say("%d groups from %s", len(distinct), cmp.Or(l.Groups, "groups"))
	return nil
}
