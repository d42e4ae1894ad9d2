package classify

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// The names below are stored in model files, and must not change.
const (
	kindKNN       = "knn"
	kindMDM       = "mdm"
	kindTangentLR = "tangent-lr"
	kindCDLLDA    = "cdl-lda"
	kindCDLPLS    = "cdl-pls"

	arrayCoef     = "coef"
	arrayOffset   = "offset"
	arrayFeatures = "features"
)

func init() {
	fitted.StateOf = func(c any) fitted.State { return c.(Classifier).saved() }
	fitted.Restore = func(s fitted.State, e *kernels.Engine) (any, error) { return restore(s, e) }
}

// restore checks a state that was loaded, and returns its classifier, running on e.
func restore(s fitted.State, e *kernels.Engine) (Classifier, error) {
	if s.Matrices == nil || s.Matrices.Len() == 0 {
		return nil, errors.New("there are no matrices")
	}
	if len(s.Labels) == 0 {
		return nil, fmt.Errorf("%w: there are none", ErrLabels)
	}
	if low, ok := s.Matrices.(linalg.LowRanks); ok {
		for i, m := range low {
			if m.SymmetricDim() != low.Dim() {
				return nil, fmt.Errorf("%w: matrix %d differs from the first", ErrDim, i)
			}
		}
	}
	// Only CDL stores matrices that are not positive definite, and k-NN its logarithms.
	if s.Kind != kindCDLLDA && s.Kind != kindCDLPLS && !(s.Kind == kindKNN && keepsLogs(s.Metric)) {
		metric, _ := spd.ParseMetric(s.Metric) // A bad name is reported later.
		if err := checkDefinite(context.Background(), metric, s.Matrices, e); err != nil {
			return nil, err
		}
	}
	switch s.Kind {
	case kindKNN:
		return newKNN(s, e)
	case kindMDM:
		return newMDM(s, e)
	case kindTangentLR:
		return newTangentLR(s, e)
	case kindCDLLDA:
		return newCDLLDA(s, e)
	case kindCDLPLS:
		return newCDLPLS(s, e)
	}
	return nil, errors.New("there is no such kind")
}

// array returns the named array of s, if that is finite and rows×cols.
func array(s fitted.State, name string, rows, cols int) (*mat.Dense, error) {
	m := s.Arrays[name]
	if m == nil || m.IsEmpty() {
		return nil, fmt.Errorf("array %q is missing", name)
	}
	if r, c := m.Dims(); r != rows || c != cols {
		return nil, fmt.Errorf("array %q is %d×%d, not %d×%d", name, r, c, rows, cols)
	}
	if checkFinite(m, linalg.ErrNotFinite) != nil {
		return nil, fmt.Errorf("array %q %w", name, linalg.ErrNotFinite)
	}
	return m, nil
}

// checkClasses checks that there are n classes, ascending.
func checkClasses(classes []int, n int) error {
	if len(classes) != n {
		return fmt.Errorf("%w: there are %d for %d classes", ErrLabels, len(classes), n)
	}
	for i := 1; i < n; i++ {
		if classes[i] <= classes[i-1] {
			return fmt.Errorf("%w: the classes do not ascend", ErrLabels)
		}
	}
	return nil
}
