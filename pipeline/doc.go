// Package pipeline joins steps into a method, from a line of text:
//
//	xdawn(filters=2) | cov(estimator=oas) | tangent | logistic(c=[0.1,1,10])
//
// Each step takes the items that the one before it gives. [Steps] lists them, and each is also a
// plain function of package spatial, spd, leml, fixedrank or classify. An option that is given as a
// list is chosen by cross-validation on the training data. Package model adds class names and files.
package pipeline

import (
	"errors"

	"github.com/spdkit/spdkit/internal/argument"
)

// The causes that the package's errors wrap, besides those of the learners.
var (
	// ErrMethod is for steps that are unknown or out of order, or cannot do what was asked.
	ErrMethod = errors.New("unsuitable method")
	// ErrOption is for an option that is unknown or outside its range.
	ErrOption = argument.ErrOption
	// ErrData is for items, labels, groups or pairs of the wrong kind, size or number.
	ErrData = errors.New("unsuitable data")
	// ErrFormat is for saved arrays that do not suit their steps.
	ErrFormat = errors.New("not a valid model file")
)
