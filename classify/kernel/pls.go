package kernel

import (
	"context"
	"fmt"
	"math"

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
	classes, index := partition.Classes(labels)
	kw, n, c := w.Kernels(), len(labels), len(classes)
	g, _, err := centreClasses(kw, gram, labels)
	if err != nil {
		return m, 0, err
	}
	components = opts.Components
	if components == 0 {
		if components, err = chooseComponents(ctx, w, g, index, c, opts.Seed); err != nil {
			return m, 0, err
		}
	}

	path := newPLSPath(kw, g, index, c, partition.Fold{Train: partition.Range(0, n)})
	coef := mats.Zeros(c, n)
	var duals []float64 // rows rⱼ with K̃rⱼ = tⱼ
	for path.count < components {
		step, err := path.extend(ctx, w)
		if err != nil {
			return m, 0, err
		}
		if step == nil {
			break
		}
		r := step.u
		for j, overlap := range step.overlaps {
			kw.AddScaled(r, -overlap, duals[j*n:][:n])
		}
		kw.Scale(r, 1/step.length, r)
		duals = append(duals, r...)
		for class, loading := range step.loadings {
			kw.AddScaled(coef.Row(class), loading, r)
		}
	}
	if path.count == 0 {
		return m, 0, ErrInseparable
	}
	m = g.mapOf(kw, coef)
	floats.Add(m.Offset, path.priors)
	return m, path.count, nil
}

// chooseComponents extends the folds' paths together, and returns the length with
// the least held-out squared error. Unlike accuracy, that error is smooth and
// seldom ties. The search ends when the paths do, or when twenty components and
// one more for each class have brought no gain.
func chooseComponents(ctx context.Context, w *linalg.Workspace, g *centred, index []int, classes int, seed uint64) (int, error) {
	var paths []*plsPath
	for _, fold := range tuningFolds(index, seed) {
		paths = append(paths, newPLSPath(w.Kernels(), g, index, classes, fold))
	}
	best, least := g.n-1, math.Inf(1) // with nothing to hold out, fit the labels in full
	for count := 1; count <= best+20+classes; count++ {
		err := w.Each(ctx, len(paths), func(w *linalg.Workspace, i int) error {
			_, err := paths[i].extend(ctx, w)
			return err
		})
		if err != nil {
			return 0, err
		}
		sum, grew := 0.0, false
		for _, path := range paths {
			sum += path.heldError(w.Kernels())
			grew = grew || path.count == count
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

// plsPath adds PLS components one at a time, on the training items of a fold.
//
// It never deflates K, so all folds share one Gram matrix: the residual Y is
// orthogonal to the earlier scores, and projecting them out of K·u is the same.
// Its vectors list the training items and then the held-out ones, which take no
// part in any inner product but undergo every update, and so end up predicted.
type plsPath struct {
	g        *centred
	order    []int // the training items, then the held-out ones
	train    int   // how many of order are for training
	priors   []float64
	residual kernels.Matrix // Yᵀ, classes × items
	cross    kernels.Matrix // YᵀKY
	floor    float64        // eigenvalues of cross below this are rounding errors
	scores   []float64      // rows tⱼ, orthonormal on the training items
	count    int
	ended    bool
}

// plsStep is a component, whose score is t = (K·u − Σ overlapsⱼ·tⱼ)/length.
type plsStep struct {
	u, overlaps []float64
	length      float64
	loadings    []float64 // Yᵀt
}

func newPLSPath(kw *kernels.Workspace, g *centred, index []int, classes int, fold partition.Fold) *plsPath {
	p := &plsPath{
		g: g, order: append(append([]int(nil), fold.Train...), fold.Held...), train: len(fold.Train),
		priors: make([]float64, classes), residual: mats.Zeros(classes, g.n), cross: mats.Zeros(classes, classes),
	}
	members := make([][]int, classes)
	for _, i := range fold.Train {
		p.priors[index[i]] += 1 / float64(p.train)
		members[index[i]] = append(members[index[i]], i)
	}
	for j, i := range p.order {
		p.residual.Row(index[i])[j] = 1
	}
	// YᵀKY for one-hot Y sums K over blocks; centring Y then takes a rank-2 update.
	rows := g.sums(kw, members)
	for c := range classes {
		row, dst := rows.Row(c), p.cross.Row(c)
		for _, j := range fold.Train {
			dst[index[j]] += row[j]
		}
	}
	sums := make([]float64, classes)
	for c, prior := range p.priors {
		floats.AddConst(-prior, p.residual.Row(c))
		sums[c] = floats.Sum(p.cross.Row(c))
		p.floor = max(p.floor, 1e-13*p.cross.Row(c)[c])
	}
	kw.SymRank2(p.cross, -1, p.priors, sums)
	kw.SymRank1(p.cross, floats.Sum(sums), p.priors)
	return p
}

// kernelTimes returns K·x for an x on the training items that sums to 0, with K
// centred on those items.
func (p *plsPath) kernelTimes(kw *kernels.Workspace, x []float64) []float64 {
	spread, product := make([]float64, p.g.n), make([]float64, p.g.n)
	for j, v := range x {
		spread[p.order[j]] = v
	}
	p.g.times(kw, product, spread)
	out := partition.Pick(product, p.order)
	floats.AddConst(-floats.Sum(out[:p.train])/float64(p.train), out)
	return out
}

// extend adds a component and returns it, or returns nil if none is left.
func (p *plsPath) extend(ctx context.Context, w *linalg.Workspace) (*plsStep, error) {
	if err := ctx.Err(); err != nil || p.ended {
		return nil, err
	}
	p.ended = true
	kw, n, m, classes := w.Kernels(), p.g.n, p.train, len(p.priors)
	top, q, err := topEigen(w, p.cross)
	if err != nil || top <= p.floor {
		return nil, err
	}
	y := p.residual.Slice(0, classes, 0, m)
	step := &plsStep{u: make([]float64, m), overlaps: make([]float64, p.count), loadings: make([]float64, classes)}
	kw.MulVec(step.u, y.T(), q)
	subtractMean(step.u)
	t := p.kernelTimes(kw, step.u)
	if kw.Dot(step.u, t[:m]) <= p.g.noise*kw.Dot(step.u, step.u) {
		return nil, nil
	}
	for range 2 { // the second pass removes what rounding left
		for j := range p.count {
			earlier := p.scores[j*n:][:n]
			overlap := kw.Dot(earlier[:m], t[:m])
			kw.AddScaled(t, -overlap, earlier)
			step.overlaps[j] += overlap
		}
	}
	step.length = math.Sqrt(kw.Dot(t[:m], t[:m]))
	kw.Scale(t, 1/step.length, t)

	// Y ← Y − t·bᵀ, with b the loadings, changes YᵀKY by a term of rank 2.
	image, mixed := p.kernelTimes(kw, t[:m])[:m], make([]float64, classes)
	kw.MulVec(step.loadings, y, t[:m])
	kw.MulVec(mixed, y, image)
	kw.SymRank2(p.cross, -1, step.loadings, mixed)
	kw.SymRank1(p.cross, kw.Dot(t[:m], image), step.loadings)
	for c, loading := range step.loadings {
		kw.AddScaled(p.residual.Row(c), -loading, t)
	}
	p.scores = append(p.scores, t...)
	p.count++
	p.ended = p.count == m-1
	return step, nil
}

// heldError returns the squared error on the held-out items.
func (p *plsPath) heldError(kw *kernels.Workspace) (sum float64) {
	for c := range p.priors {
		held := p.residual.Row(c)[p.train:]
		sum += kw.Dot(held, held)
	}
	return sum
}
