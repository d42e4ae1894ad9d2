package spd

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// bound is how a metric's distances are bounded from below by those between images of the matrices.
type bound struct {
	// images returns the map for a collection. If it is nil, the prepared matrices are the images.
	images func(ctx context.Context, w *linalg.Workspace, all *linalg.Batch) (imageFunc, error)
	// least is the least distance between matrices of order d whose images are gap apart.
	least func(gap, d float64) float64
	// cheapTable says that a table of many distances is one product, which no bound can beat.
	cheapTable bool
}

// imageFunc stores the images of x, and returns how far rounding may have moved any.
type imageFunc func(ctx context.Context, w *linalg.Workspace, dst, x *linalg.Batch) (blur float64, err error)

// reach returns a gap between images beyond which matrices are more than distance apart.
func (b *bound) reach(distance, d float64) float64 {
	distance *= 1 + 1e-7
	gap := max(distance, math.SmallestNonzeroFloat64)
	for gap <= math.MaxFloat64 && !(b.least(gap, d) > distance) {
		gap *= 2
	}
	for range 100 {
		if b.least(gap/2, d) <= distance {
			break
		}
		gap /= 2
	}
	for step := gap / 4; step > gap/1000 && gap <= math.MaxFloat64; step /= 2 {
		if b.least(gap-step, d) > distance {
			gap -= step
		}
	}
	return gap
}

// sketch holds the images of a collection as vectors along their principal axes. A part of
// their distance is a bound too, so they are cut into levels that are read only while needed.
// The items are in the order of a k-d tree on the first level, and each block of them has a box.
type sketch struct {
	image  imageFunc
	centre []float64
	axes   *mat.Dense // as columns; nil where finding them would cost too much
	scale  float64    // makes the coordinates at most about 1
	blur   float64
	levels []*mat.Dense
	lo, hi *mat.Dense // the corners of each block's box
}

const (
	blockItems = 128
	firstLevel = 16 // coordinates; each later level has twice as many
)

// spreadOver returns at most count of the indices under n, evenly spaced.
func spreadOver(n, count int) []int {
	indices := make([]int, min(n, count))
	for i := range indices {
		indices[i] = int(float64(i) * float64(n) / float64(len(indices)))
	}
	return indices
}

// newSketch returns the sketch of x, and the order in which it holds the items.
func newSketch(ctx context.Context, w *linalg.Workspace, b *bound, x *linalg.Batch, progress func(done, total int)) (s *sketch, order []int, err error) {
	s = &sketch{scale: 1}
	if b.images != nil {
		if s.image, err = b.images(ctx, w, x); err != nil {
			return nil, nil, err
		}
	}
	if err := s.findAxes(ctx, w, linalg.Select(x, spreadOver(x.Len(), 4096))); err != nil {
		return nil, nil, err
	}
	n, width := x.Len(), len(s.centre)
	all, step := mat.NewDense(n, width, nil), max(8, 1<<18/width)
	for lo := 0; lo < n; lo += step {
		hi := min(lo+step, n)
		blur, err := s.coordinates(ctx, w, all.Slice(lo, hi, 0, width).(*mat.Dense), x.Slice(lo, hi))
		if s.blur = max(s.blur, blur); err != nil {
			return nil, nil, err
		}
		if progress != nil {
			progress(hi, n)
		}
	}
	order = spreadOver(n, n)
	s.lo, s.hi = mat.NewDense(ceilDiv(n, blockItems), min(width, firstLevel), nil), mat.NewDense(ceilDiv(n, blockItems), min(width, firstLevel), nil)
	s.split(all, order, 0)
	for from, count := 0, firstLevel; from < width; from, count = from+count, 2*count {
		level := mat.NewDense(n, min(count, width-from), nil)
		for i, at := range order {
			copy(level.RawRowView(i), all.RawRowView(at)[from:])
		}
		s.levels = append(s.levels, level)
	}
	return s, order, nil
}

func (s *sketch) findAxes(ctx context.Context, w *linalg.Workspace, some *linalg.Batch) error {
	k, width := w.Kernels(), some.Dim()*(some.Dim()+1)/2
	vectors := mat.NewDense(some.Len(), width, nil)
	s.centre = make([]float64, width)
	if _, err := s.coordinates(ctx, w, vectors, some); err != nil {
		return err
	}
	data := vectors.RawMatrix().Data
	s.scale = 1 / max(vectorKernels(w).MaxAbs(data), 0x1p-1000)
	if k.Scale(data, s.scale, data); width > min(600, some.Len()) {
		return nil
	}
	scatter := mat.NewSymDense(width, nil)
	k.Scatter(symView(scatter), s.centre, kernels.ViewOf(vectors))
	scaleAndShift(k, symView(scatter), 1, scatter.Trace()) // the small eigenvalues do not matter
	s.axes = &mat.Dense{}
	err := w.Eigen(make([]float64, width), s.axes, scatter)
	for i := range width {
		slices.Reverse(s.axes.RawRowView(i))
	}
	return err
}

// coordinates sets a row of dst for each matrix, and returns how far rounding may have moved any.
func (s *sketch) coordinates(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, x *linalg.Batch) (blur float64, err error) {
	if s.image != nil {
		images := borrow(x.Len(), x.Dim())
		defer giveBack(images, nil)
		if blur, err = s.image(ctx, w, images, x); err != nil {
			return 0, err
		}
		x = images
	}
	k, packed := w.Kernels(), dst
	if s.axes != nil {
		packed = &mat.Dense{}
	}
	if err := w.Pack(ctx, packed, x); err != nil {
		return 0, err
	}
	size := 0.0
	for i := range x.Len() {
		row := packed.RawRowView(i)
		k.Scale(row, s.scale, row)
		size = max(size, k.Dot(row, row))
		k.AddScaled(row, -1, s.centre)
	}
	if s.axes != nil {
		k.Mul(kernels.ViewOf(dst), 1, kernels.ViewOf(packed), kernels.ViewOf(s.axes), 0)
	}
	return blur*s.scale + 1e-12*(1+math.Sqrt(size)), overflowIn(w, []float64{size})
}

// split orders the items of some blocks, from block first on, and stores their boxes.
func (s *sketch) split(all *mat.Dense, items []int, first int) {
	lo, hi := s.lo.RawRowView(first), s.hi.RawRowView(first)
	fill(lo, math.Inf(1))
	fill(hi, math.Inf(-1))
	for _, i := range items {
		for j, x := range all.RawRowView(i)[:len(lo)] {
			lo[j], hi[j] = min(lo[j], x), max(hi[j], x)
		}
	}
	if len(items) <= blockItems {
		return
	}
	data, stride, half := all.RawMatrix().Data, all.RawMatrix().Stride, ceilDiv(len(items), blockItems)/2
	widest := data[floats.MaxIdx(floats.SubTo(make([]float64, len(lo)), hi, lo)):]
	slices.SortFunc(items, func(i, j int) int { return cmp.Compare(widest[i*stride], widest[j*stride]) })
	s.split(all, items[:half*blockItems], first)
	s.split(all, items[half*blockItems:], first+half)
}

// toBox returns the squared distance from the coordinates q to the box of a block.
func (s *sketch) toBox(q []float64, block int) (square float64) {
	hi := s.hi.RawRowView(block)
	for j, lo := range s.lo.RawRowView(block) {
		if gap := lo - q[j]; gap > 0 {
			square += gap * gap
		} else if gap = q[j] - hi[j]; gap > 0 {
			square += gap * gap
		}
	}
	return square
}

// within appends the items from lo to hi−1 whose squared distances from q are at most limit.
func (s *sketch) within(k *kernels.Workspace, found []neighbor, q []float64, lo, hi int, limit float64) []neighbor {
	for i := lo; i < hi; i++ {
		found = append(found, neighbor{id: i})
	}
	for _, level := range s.levels {
		raw, kept := level.RawMatrix(), found[:0]
		for _, n := range found {
			if n.distance += k.SqDistance(q[:raw.Cols], raw.Data[n.id*raw.Stride:][:raw.Cols]); !(n.distance > limit) {
				kept = append(kept, n)
			}
		}
		found, q = kept, q[raw.Cols:]
	}
	return found
}

// whitenedLogs gives log(W·A·Wᵀ), where W whitens the mean of the matrices. The distance between
// two of those is at most ‖ℓ‖, and near it for matrices near that mean.
func whitenedLogs(ctx context.Context, w *linalg.Workspace, all *linalg.Batch) (imageFunc, error) {
	some := linalg.Select(all, spreadOver(all.Len(), 1024))
	centre, err := midpointOfMeans(ctx, w, some, slices.Repeat([]float64{1 / float64(some.Len())}, some.Len()))
	if err != nil {
		return nil, err
	}
	_, whitener, err := whitening(w, centre)
	return func(ctx context.Context, w *linalg.Workspace, dst, x *linalg.Batch) (blur float64, err error) {
		if err := w.CongruenceBatch(ctx, dst, whitener, x); err != nil {
			return 0, err
		}
		// A logarithm errs by ε times the condition number, which is at most tr C·tr C⁻¹.
		inverses, err := w.ApplyAll(ctx, linalg.Inv, dst)
		if err != nil {
			return 0, err
		}
		inverted := traces(inverses)
		for i, trace := range traces(dst) {
			blur = max(blur, 4*epsilon*trace*inverted[i])
		}
		return blur, w.ApplyBatch(ctx, dst, linalg.Log, dst)
	}, err
}
