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

// blame puts the file before an error about its data. Items that the error gives by
// index are called what the user calls them.
func blame(path string, d *dataset.Data, err error) error {
	if _, named := errors.AsType[readError](err); err == nil || named {
		return err
	}
	e := itemFault(err)
	if e == nil || e.Index >= d.N {
		return fmt.Errorf("%s: %w", path, err)
	}
	named := *e
	if named.Noun = nouns[d.Kind]; d.Single {
		named.Noun, named.Index = "the "+named.Noun, -1
	}
	text := named.Describe(func(i int) string { return itemID(d, i) })
	return fmt.Errorf("%s: %s", path, strings.Replace(err.Error(), e.Error(), text, 1))
}

// readError is one that names its file already.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// itemFault returns the part of err that gives an item by index, or nil.
func itemFault(err error) *linalg.MatrixError {
	if e, ok := errors.AsType[*linalg.MatrixError](err); ok && e.Index >= 0 {
		return e
	}
	return nil
}

func itemID(d *dataset.Data, i int) string {
	if name := d.Name(i); name != strconv.Itoa(i) {
		return strconv.Quote(name)
	}
	return strconv.Itoa(i)
}
