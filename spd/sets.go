package spd

import "gonum.org/v1/gonum/mat"

// Sets is a list of sets of samples: the images of each video, or the time points
// of each EEG trial. Sets may differ in size. The methods are called from several
// goroutines at once.
type Sets interface {
	// Len returns the number of sets.
	Len() int
	// Dims returns the shape of set i.
	Dims(i int) (samples, features int)
	// Set returns set i in row-major order, a sample to a row. It may fill and
	// return dst, which has that length, or return storage of its own, which the
	// caller only reads.
	Set(dst []float64, i int) []float64
}

// SetsOf returns the sets whose samples are the rows of each matrix, without
// copying. For a matrix of channels × time, pass its transpose.
func SetsOf[M mat.Matrix](matrices ...M) Sets { return matrixSets[M](matrices) }

type matrixSets[M mat.Matrix] []M

func (s matrixSets[M]) Len() int { return len(s) }

func (s matrixSets[M]) Dims(i int) (samples, features int) { return s[i].Dims() }

func (s matrixSets[M]) Set(dst []float64, i int) []float64 {
	samples, features := s[i].Dims()
	if dense, ok := any(s[i]).(*mat.Dense); ok && dense.RawMatrix().Stride == features {
		return dense.RawMatrix().Data[:samples*features]
	}
	if len(dst) != samples*features {
		dst = make([]float64, samples*features)
	}
	if len(dst) > 0 {
		mat.NewDense(samples, features, dst).Copy(s[i])
	}
	return dst
}
