// Package fitted carries a classifier between the package that fits it and the
// one that saves it, in a form that neither has to make public.
package fitted

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Package classify sets these when it is initialised. Each any is a classify.Classifier.
var (
	// StateOf returns the whole of a classifier.
	StateOf func(classifier any) State
	// Restore checks a state, and returns its classifier, running on e.
	Restore func(s State, e *kernels.Engine) (classifier any, err error)
)

// Params is the small part of a State. Its JSON form is stored in model files.
type Params struct {
	Kind       string  `json:"kind"` // knn, mdm, tangent-lr, cdl-lda or cdl-pls
	Metric     string  `json:"metric,omitempty"`
	Logs       bool    `json:"logs,omitempty"` // the inputs are logarithms already
	Neighbors  int     `json:"neighbors,omitempty"`
	Components int     `json:"components,omitempty"`
	Ridge      float64 `json:"ridge,omitempty"`
}

// State is the whole of a classifier. It shares the classifier's storage, and
// must not be modified.
type State struct {
	Params
	Labels   []int                 // never empty
	Matrices linalg.Collection     // never empty
	Arrays   map[string]*mat.Dense // may be empty; the keys are lower-case words
}
