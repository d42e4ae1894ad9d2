package kernel

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// PLSOptions configure FitPLS.
type PLSOptions struct {
	// Components is the most components to use; there are fewer if the items
	// or the labels are exhausted first. 0 takes the number with the least
	// held-out squared error over up to five folds.
	Components int
	// Seed is that of the folds.
	Seed uint64
}

// FitPLS regresses the one-hot labels by kernel partial least squares, at the fixed point of the NIPALS
// iteration. It returns a score for each class, in ascending order of label, and the components in use.
func FitPLS(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int, opts PLSOptions) (m Map, components int, err error) {
	if opts.Components < 0 {
		return m, 0, fmt.Errorf("%w: the number of components is %d, but must not be negative", argument.ErrOption, opts.Components)
	}
	g, members, err := decomposeClasses(ctx, w, gram, labels)
	components = opts.Components
	if components == 0 && err == nil {
		components, err = chooseComponents(ctx, w, g, members, tuningFolds(labels, opts.Seed))
	}
	if err != nil {
		return m, 0, err
	}
	path := newPLSPath(w.Kernels(), g, members, nil)
	for len(path.scores) < components && !path.ended {
		if err := path.extend(ctx, w); err != nil {
			return m, 0, err
		}
	}
	if len(path.scores) == 0 {
		return m, 0, ErrInseparable
	}
	m = g.mapOf(w.Kernels(), path.weights)
	floats.Add(m.Offset, path.priors)
	return m, len(path.scores), nil
}

// chooseComponents extends the folds' paths together, and returns the length with
// the least held-out squared error. Unlike accuracy, that error is smooth and
// seldom ties. The search ends when the paths do, or when twenty components and
// one more for each class have brought no gain.
func chooseComponents(ctx context.Context, w *linalg.Workspace, g *principal, members [][]int, folds []partition.Fold) (int, error) {
	var paths []*plsPath
	for _, fold := range folds {
		paths = append(paths, newPLSPath(w.Kernels(), g, members, fold.Held))
	}
	best, least := len(g.means)-1, math.Inf(1) // with nothing to hold out, fit the labels in full
	for count := 1; count <= best+20+len(members); count++ {
		err := w.Each(ctx, len(paths), func(w *linalg.Workspace, i int) error { return paths[i].extend(ctx, w) })
		if err != nil {
			return 0, err
		}
		sum, grew := 0.0, false
		for _, path := range paths {
			sum += path.heldError()
			grew = grew || len(path.scores) == count
		}
		if !grew {
			break
		}
		if sum < least*(1-1e-6) {
			best, least = count, sum
		}
	}
	return best, nil
}

// plsPath adds PLS components one at a time, on the items that are not held out.
//
// It never deflates P, so all folds share it: the residual Y is orthogonal to the earlier
// scores, and projecting them out of a new one is the same. The held-out items take no
// part in any inner product but undergo every update, and so end up predicted.
type plsPath struct {
	g        *principal
	held     []int
	mask     []float64 // 0 for those items, and 1 for the others
	priors   []float64
	residual kernels.Matrix // Yᵀ, classes × items
	sums     kernels.Matrix // S = YᵀP
	cross    kernels.Matrix // S·Sᵀ
	floor    float64        // eigenvalues of cross below this are rounding errors
	weights  kernels.Matrix // of the regression so far, classes × coordinates
	ended    bool

	// Score j is P times direction j, less its mean. The scores are orthonormal.
	scores, directions [][]float64
}

func newPLSPath(kw *kernels.Workspace, g *principal, members [][]int, held []int) *plsPath {
	p := &plsPath{g: g, held: held, mask: slices.Repeat([]float64{1}, len(g.means)), weights: mats.Zeros(len(members), len(g.values))}
	for _, i := range held {
		p.mask[i] = 0
	}
	p.residual, p.priors = indicators(members, p.mask)
	p.sums = mats.Zeros(len(members), len(g.values))
	for c := range members {
		kw.MulVec(p.sums.Row(c), g.points.T(), p.masked(p.residual.Row(c)))
		p.floor = max(p.floor, 1e-13*kw.Dot(p.sums.Row(c), p.sums.Row(c)))
	}
	p.cross = kernels.ViewOf(mats.Product(kw, p.sums, p.sums.T()))
	return p
}

// masked returns a copy of x that is 0 at the held-out items.
func (p *plsPath) masked(x []float64) []float64 {
	return floats.MulTo(make([]float64, len(x)), x, p.mask)
}

// extend adds a component, or ends the path if none is left.
func (p *plsPath) extend(ctx context.Context, w *linalg.Workspace) error {
	if err := ctx.Err(); err != nil || p.ended {
		return err
	}
	top, q, err := topEigen(w, p.cross)
	if err != nil {
		return err
	}
	kw, training := w.Kernels(), len(p.mask)-len(p.held)
	direction, u := times(kw, p.sums.T(), q), p.masked(times(kw, p.residual.T(), q))
	if p.ended = top <= p.floor || kw.Dot(direction, direction) <= p.g.noise*kw.Dot(u, u); p.ended {
		return nil
	}
	t := times(kw, p.g.points, direction)
	floats.AddConst(-kw.Dot(t, p.mask)/float64(training), t)
	for range 2 { // the second pass removes what rounding left
		before := p.masked(t)
		for j, earlier := range p.scores {
			overlap := kw.Dot(earlier, before)
			kw.AddScaled(t, -overlap, earlier)
			kw.AddScaled(direction, -overlap, p.directions[j])
		}
	}
	length := floats.Norm(p.masked(t), 2)
	kw.Scale(t, 1/length, t)
	kw.Scale(direction, 1/length, direction)

	// Y ← Y − t·bᵀ, with the loadings b = Yᵀt, changes S by a term of rank 1 and S·Sᵀ by one of rank 2.
	loadings, along := times(kw, p.residual, p.masked(t)), times(kw, p.g.points.T(), p.masked(t))
	kw.SymRank2(p.cross, -1, loadings, times(kw, p.sums, along))
	kw.SymRank1(p.cross, kw.Dot(along, along), loadings)
	for c, loading := range loadings {
		kw.AddScaled(p.residual.Row(c), -loading, t)
		kw.AddScaled(p.sums.Row(c), -loading, along)
		kw.AddScaled(p.weights.Row(c), loading, direction)
	}
	p.scores, p.directions = append(p.scores, t), append(p.directions, direction)
	p.ended = len(p.scores) == training-1
	return nil
}

// heldError returns the squared error on the held-out items.
func (p *plsPath) heldError() (sum float64) {
	for c := range p.priors {
		held := partition.Pick(p.residual.Row(c), p.held)
		sum += floats.Dot(held, held)
	}
	return sum
}

// times returns A·x in a new vector.
func times(kw *kernels.Workspace, a kernels.Matrix, x []float64) []float64 {
	rows, _ := a.Dims()
	y := make([]float64, rows)
	kw.MulVec(y, a, x)
	return y
}
