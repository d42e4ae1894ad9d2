// Package spatial holds what is done to trials, images and their covariances before a classifier.
//
//	FitERP    sets to sets: the class means beside each trial, for event-related potentials
//	FitXdawn  the same through spatial filters
//	Delay     sets to sets: delayed copies of the channels
//	Orientations  sets to sets: histograms of the gradients of images
//	FitCSP    matrices to log-variances along common spatial patterns
//	FitFGDA   matrices to matrices: geodesic filtering
//	Recenter  matrices to matrices: each session whitened by its own mean
//
// A trial is a set whose samples are time points and whose features are channels. Labels and
// groups are any ints. The numbers agree with pyRiemann 0.12, but for the signs of filters. Fitted
// values are safe for concurrent use, and run on their Engine, which may be nil.
package spatial

import (
	"fmt"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// The causes that errors wrap, besides those of packages linalg and spd.
var (
	// ErrOption is for an argument outside its range.
	ErrOption = argument.ErrOption
	// ErrLabels is for labels or groups that are not one for each item, or are too few.
	ErrLabels = argument.ErrLabels
	// ErrDim is for items of another size than those of the training.
	ErrDim = argument.ErrDim
)

// classesOf returns the items of each class, of which there must be two or more.
func classesOf(n int, labels []int) ([][]int, error) {
	if err := argument.Labels(n, labels); err != nil {
		return nil, err
	}
	members := partition.Members(labels)
	if len(members) < 2 {
		return nil, fmt.Errorf("%w: at least two classes are needed", ErrLabels)
	}
	return members, nil
}

func checkCount(name string, n int) error {
	if n < 1 {
		return fmt.Errorf("%w: there must be at least 1 of the %s, not %d", ErrOption, name, n)
	}
	return nil
}

func checkOrder(x linalg.Collection, d int) error {
	if argument.Len(x) == 0 {
		return spd.ErrEmpty
	}
	if x.Dim() != d {
		return fmt.Errorf("%w: got %[2]d×%[2]d, but the training matrices were %[3]d×%[3]d", ErrDim, x.Dim(), d)
	}
	return nil
}
