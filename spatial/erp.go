package spatial

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// ERP puts the mean trial of each class before a trial's own channels, so that the covariance
// sees the shape of a response and not only its power.
type ERP struct {
	Engine *kernels.Engine
	// Means has a row for each time point, with the channels of each class's mean in turn.
	Means *mat.Dense
	// Filters, unless it is nil, has a column for each filter. A trial passes through them, and
	// Means has already.
	Filters *mat.Dense
}

// FitERP finds the mean trial of each class. The trials must be of one length.
func FitERP(ctx context.Context, trials spd.Sets, labels []int, e *kernels.Engine) (erp *ERP, err error) {
	err = linalg.With(e, func(w *linalg.Workspace) error {
		means, _, err := survey(ctx, w, trials, labels, false)
		if err != nil {
			return err
		}
		n, d := means[0].Dims()
		erp = &ERP{Engine: e, Means: mat.NewDense(n, d*len(means), nil)}
		for c, mean := range means {
			w.Kernels().Copy(kernels.ViewOf(erp.Means).Slice(0, n, c*d, (c+1)*d), mean)
		}
		return nil
	})
	return erp, err
}

// FitXdawn is FitERP with xDAWN filters (Rivet et al., 2009). Those of a class are the leading
// generalised eigenvectors, of unit length, of the covariance of its mean trial against that of
// all samples. Each class gets count of them, or as many as the channels span.
func FitXdawn(ctx context.Context, trials spd.Sets, labels []int, count int, e *kernels.Engine) (erp *ERP, err error) {
	if err := checkCount("filters", count); err != nil {
		return nil, err
	}
	err = linalg.With(e, func(w *linalg.Workspace) error {
		k := w.Kernels()
		means, total, err := survey(ctx, w, trials, labels, true)
		if err != nil {
			return err
		}
		whitener, err := whiten(w, total)
		if err != nil {
			return err
		}
		n, d := means[0].Dims()
		rank, _ := whitener.Dims()
		count = min(count, rank)
		erp = &ERP{e, mat.NewDense(n, count*len(means), nil), mat.NewDense(d, count*len(means), nil)}
		for c, mean := range means {
			signal := mat.NewDense(rank, rank, nil)
			k.Scatter(kernels.ViewOf(signal), make([]float64, rank), kernels.ViewOf(mats.Product(k, mean, whitener.T())))
			_, vectors, err := mats.Spectrum(w, signal)
			if err != nil {
				return err
			}
			filters := kernels.ViewOf(mats.Product(k, kernels.ViewOf(vectors).Slice(0, count, 0, rank), whitener))
			for j := range count {
				floats.Scale(1/floats.Norm(filters.Row(j), 2), filters.Row(j))
			}
			k.Copy(kernels.ViewOf(erp.Filters).Slice(0, d, c*count, (c+1)*count), filters.T())
			k.Mul(kernels.ViewOf(erp.Means).Slice(0, n, c*count, (c+1)*count), 1, mean, filters.T(), 0)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return erp, nil
}

// survey returns the mean trial of each class and, if asked, the upper triangle of the scatter of
// all the samples.
func survey(ctx context.Context, w *linalg.Workspace, trials spd.Sets, labels []int, scatter bool) (means []kernels.Matrix, total kernels.Matrix, err error) {
	members, err := classesOf(argument.Len(trials), labels)
	if err != nil {
		return nil, total, err
	}
	n, d := trials.Dims(0)
	if err := checkShapes(trials, n, d); err != nil {
		return nil, total, err
	}
	k, centres, one := w.Kernels(), mats.Zeros(trials.Len(), d), mats.Zeros(d, d)
	total = mats.Zeros(d, d)
	var buffer []float64
	for _, items := range members {
		sum := make([]float64, n*d)
		for _, i := range items {
			x := read(trials, &buffer, i)
			values, _ := x.Storage()
			if square := k.Dot(values[:n*d], values[:n*d]); square-square != 0 {
				return nil, total, badTrial(i, linalg.ErrNotFinite, "or one too large to square")
			}
			if k.AddScaled(sum, 1/float64(len(items)), values[:n*d]); scatter {
				k.Scatter(one, centres.Row(i), x)
				for j := range d {
					k.AddScaled(total.Row(j)[j:], 1, one.Row(j)[j:])
				}
			}
			if err := ctx.Err(); err != nil {
				return nil, total, err
			}
		}
		means = append(means, kernels.View(n, d, d, sum))
	}
	if scatter {
		mats.Centre(k, centres)
		k.SymRankK(total, float64(n), centres.T(), 1)
	}
	return means, total, nil
}

func checkShapes(trials spd.Sets, samples, channels int) error {
	for i := range argument.Len(trials) {
		if n, d := trials.Dims(i); n != samples || d != channels || n*d == 0 {
			return badTrial(i, errShape, "it has %d samples of %d channels, and the class means have %d of %d", n, d, samples, channels)
		}
	}
	return nil
}

var errShape = fmt.Errorf("is among %w", ErrDim)

// Transform returns the extended trials. The result reads trials when it is used.
func (e *ERP) Transform(trials spd.Sets) (spd.Sets, error) {
	n, known := e.Means.Dims()
	if argument.Len(trials) == 0 {
		return nil, spd.ErrEmpty
	}
	_, channels := trials.Dims(0)
	own := channels
	if e.Filters != nil {
		channels, own = e.Filters.Dims()
	} else if channels == 0 || known%channels != 0 {
		return nil, badTrial(0, errShape, "it has %d channels", channels)
	}
	if err := cmp.Or(checkShapes(trials, n, channels), linalg.With(e.Engine, func(*linalg.Workspace) error { return nil })); err != nil {
		return nil, err
	}
	return derived{trials, func(int) int { return known + own }, func(dst, src kernels.Matrix) {
		_ = linalg.With(e.Engine, func(w *linalg.Workspace) error { // The engine has been checked.
			k, rest := w.Kernels(), dst.Slice(0, n, known, known+own)
			if k.Copy(dst.Slice(0, n, 0, known), kernels.ViewOf(e.Means)); e.Filters == nil {
				k.Copy(rest, src)
			} else {
				k.Mul(rest, 1, src, kernels.ViewOf(e.Filters), 0)
			}
			return nil
		})
	}}, nil
}
