// Package pipeline joins steps into a method. [New] takes them as values:
//
//	pipeline.New(&pipeline.Cov{Estimator: spd.OAS}, &pipeline.Tangent{}, &pipeline.Logistic{C: 0.1})
//
// and [Parse] as a line of text, in which names and options are those of the types in lower case:
//
//	xdawn(filters=2) | cov(estimator=oas) | tangent | logistic(c=[0.1,1,10])
//
// Each step takes the items that the one before it gives. A field that is left zero has its default,
// which [Steps] lists. An option that is given as a list or a [Grid] is chosen by cross-validation on
// the training data. [Register] adds a step of your own, and package model adds class names and files.
package pipeline

import (
	"errors"
	"fmt"

	"github.com/spdkit/spdkit/internal/argument"
)

// The causes that the package's errors wrap, besides those of the learners.
var (
	// ErrMethod is for steps that are unknown or out of order, or cannot do what was asked.
	ErrMethod = errors.New("unsuitable method")
	// ErrUnknownStep is the ErrMethod of a step that is not registered.
	ErrUnknownStep = fmt.Errorf("%w: there is no step", ErrMethod)
	// ErrOption is for an option that is unknown or outside its range.
	ErrOption = argument.ErrOption
	// ErrData is for items, labels, groups or pairs of the wrong kind, size or number.
	ErrData = errors.New("unsuitable data")
	// ErrFormat is for saved arrays that do not suit their steps.
	ErrFormat = errors.New("not a valid model file")
)
