package spd

import (
	"slices"
	"strconv"
	"strings"
)

// enum holds the names of a type's constants, in their order.
type enum struct {
	kind  string
	names []string
}

func (e enum) name(i int) string {
	if e.check(i) != nil {
		return e.kind + " " + strconv.Itoa(i)
	}
	return e.names[i]
}

func (e enum) check(i int) error {
	if i < 0 || i >= len(e.names) {
		return badOption("there is no %s %d", e.kind, i)
	}
	return nil
}

func (e enum) parse(name string) (int, error) {
	i := slices.Index(e.names, strings.ToLower(name))
	if i < 0 {
		return 0, badOption("there is no %s %q; choose from %s", e.kind, name, strings.Join(e.names, ", "))
	}
	return i, nil
}
