package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
)

// nouns say what one item of each kind is.
var nouns = map[dataset.Kind]string{dataset.SPD: "matrix", dataset.Sets: "set", dataset.Vectors: "vector"}

// blame puts the file before an error about its data. An item that the error gives
// by index is called what the user calls it.
func blame(path string, d *dataset.Data, err error) error {
	if err == nil {
		return nil
	}
	if e := itemFault(err); e != nil && e.Index < d.N {
		// The text is "context: noun 7 cause".
		indexed := strings.TrimPrefix(e.Error(), "matrix ")
		if before, ok := strings.CutSuffix(err.Error(), " "+indexed); ok {
			_, cause, _ := strings.Cut(indexed, " ")
			return fmt.Errorf("%s: %s%s %s", path, before[:strings.LastIndex(before, " ")+1], itemName(d, e.Index), cause)
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// itemFault returns the part of err that gives an item by index, or nil.
func itemFault(err error) *linalg.MatrixError {
	if e, ok := errors.AsType[*linalg.MatrixError](err); ok && e.Index >= 0 {
		return e
	}
	return nil
}

// itemName spells item i, as in `matrix 3` and `set "cow/2"`.
func itemName(d *dataset.Data, i int) string {
	switch name := d.Name(i); {
	case d.Single:
		return "the " + nouns[d.Kind]
	case name == strconv.Itoa(i):
		return nouns[d.Kind] + " " + name
	default:
		return fmt.Sprintf("%s %q", nouns[d.Kind], name)
	}
}
