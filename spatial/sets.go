package spatial

import (
	"fmt"
	"slices"
	"sync"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// derived is sets whose samples are computed from those of others when they are asked for.
type derived struct {
	spd.Sets
	features func(given int) int
	fill     func(dst, src kernels.Matrix)
}

func (s derived) Dims(i int) (samples, features int) {
	samples, features = s.Sets.Dims(i)
	return samples, s.features(features)
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

func (s derived) Set(dst []float64, i int) []float64 {
	n, d := s.Dims(i)
	dst = slices.Grow(dst[:0], n*d)[:n*d]
	buffer := buffers.Get().(*[]float64)
	defer buffers.Put(buffer)
	s.fill(kernels.View(n, d, d, dst), read(s.Sets, buffer, i))
	return dst
}

// read returns set i, perhaps in the buffer.
func read(sets spd.Sets, buffer *[]float64, i int) kernels.Matrix {
	n, d := sets.Dims(i)
	*buffer = slices.Grow((*buffer)[:0], n*d)[:n*d]
	return kernels.View(n, d, d, sets.Set(*buffer, i))
}

// Delay returns the trials with their channels followed by the same shifted circularly by 1, 2, …
// lags samples. The result reads trials when it is used.
func Delay(trials spd.Sets, lags int) (spd.Sets, error) {
	if err := checkCount("lags", lags); err != nil {
		return nil, err
	}
	for i := range argument.Len(trials) {
		if n, _ := trials.Dims(i); n <= lags {
			return nil, badTrial(i, spd.ErrTooFewSamples, "it has %d, and the lags go up to %d", n, lags)
		}
	}
	return derived{trials, func(d int) int { return d * (lags + 1) }, func(dst, src kernels.Matrix) {
		n, d := src.Dims()
		copy(dst.Row(0), src.Row(0))
		for lag := 1; lag <= lags; lag++ {
			copy(dst.Row(0)[lag*d:], src.Row(n-lag))
		}
		for t := 1; t < n; t++ {
			copy(dst.Row(t), src.Row(t))
			copy(dst.Row(t)[d:], dst.Row(t-1))
		}
	}}, nil
}

func badTrial(i int, cause error, format string, args ...any) error {
	return &linalg.MatrixError{Noun: "set", Index: i, Indices: []int{i}, Err: cause, Detail: fmt.Sprintf(format, args...)}
}
