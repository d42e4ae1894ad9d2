// Package argument holds the checks of arguments that the public packages have in
// common, so that one mistake gives one error in all of them.
package argument

import (
	"errors"
	"fmt"
	"reflect"
)

// The public packages export these under the same names.
var (
	ErrOption = errors.New("invalid option")
	ErrLabels = errors.New("bad labels")
	ErrDim    = errors.New("items of the wrong size")
)

// Labels checks that there is a label for each of n items.
func Labels(n int, labels []int) error {
	if len(labels) != n {
		return fmt.Errorf("%w: there are %d for %d items", ErrLabels, len(labels), n)
	}
	return nil
}

// Nil reports whether v is nil or holds a nil pointer.
func Nil(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

// Len returns the length of c, which is 0 if c is [Nil].
func Len(c interface{ Len() int }) int {
	if Nil(c) {
		return 0
	}
	return c.Len()
}
