package fixedrank

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
)

const (
	// blockLen columns of two observations and of one row fit in the L1 cache.
	blockLen = 1024
	// pieceLen is the most columns in one thread's piece of work.
	pieceLen = 8 * blockLen
	// threadedSize is the number of elements from which threads repay waking.
	threadedSize = 1 << 17
	// lineLen is the number of elements in a cache line.
	lineLen = 8
)

// stream is an r×d matrix Y that is multiplied by one vector after another,
// and after each product may get a rank-one update along that vector. Both are
// bound by memory, so the update waits and shares the pass of the next product.
type stream struct {
	w          *kernels.Workspace
	rank, dim  int
	rows       kernels.Matrix // Y, but for the pending update
	last       []float64      // the vector v last read
	product    []float64      // Y·v
	coef       []float64      // the pending update is coef·vᵀ
	pending    bool
	spare      kernels.Matrix // r×d scratch, made when first needed
	plus, less []float64      // during a read, v = plus − less
	pieces     []piece
}

// piece is a range of columns. The ranges depend on d alone, so sums do not
// depend on the worker count.
type piece struct {
	lo, hi int
	block  []float64
	sums   []float64 // its share of Y·v, then of ‖v‖²
}

func newStream(w *kernels.Workspace, start kernels.Matrix) *stream {
	r, d := start.Dims()
	s := &stream{
		w: w, rank: r, dim: d, rows: alignedRows(r, d),
		last: scratch.Aligned[float64](d), product: make([]float64, r), coef: make([]float64, r),
	}
	w.Copy(s.rows, start)
	count := (d + pieceLen - 1) / pieceLen
	width := wholeLines((d + count - 1) / count)
	for lo := 0; lo < d; lo += width {
		s.pieces = append(s.pieces, piece{
			lo: lo, hi: min(lo+width, d),
			block: scratch.Aligned[float64](min(blockLen, d)),
			sums:  scratch.Aligned[float64](wholeLines(r + 1))[:r+1],
		})
	}
	return s
}

func wholeLines(n int) int { return (n + lineLen - 1) / lineLen * lineLen }

func alignedRows(r, d int) kernels.Matrix {
	return kernels.View(r, d, wholeLines(d), scratch.Aligned[float64](r*wholeLines(d)))
}

// read multiplies Y by v = plus − less, where less may be nil, and returns
// ‖v‖². That is finite only if v is, so no other check is needed.
func (s *stream) read(plus, less []float64) (sqNorm float64) {
	if len(plus) != s.dim || less != nil && len(less) != s.dim {
		panic(mat.ErrShape)
	}
	s.plus, s.less = plus, less
	if s.rank*s.dim >= threadedSize {
		s.w.Parallel(len(s.pieces), s)
	} else {
		for i := range s.pieces {
			s.Run(s.w, i)
		}
	}
	s.plus, s.less, s.pending = nil, nil, false
	clear(s.product)
	for _, p := range s.pieces {
		s.w.AddScaled(s.product, 1, p.sums[:s.rank])
		sqNorm += p.sums[s.rank]
	}
	return sqNorm
}

// Run does piece i of a read.
func (s *stream) Run(w *kernels.Workspace, i int) {
	p := &s.pieces[i]
	clear(p.sums)
	for lo := p.lo; lo < p.hi; lo += blockLen {
		hi := min(lo+blockLen, p.hi)
		v, last := s.plus[lo:hi], s.last[lo:hi]
		if s.less != nil {
			v = p.block[:copy(p.block, v)]
			w.AddScaled(v, -1, s.less[lo:hi])
		}
		for k, c := range s.coef {
			if row := s.rows.Row(k)[lo:hi]; s.pending {
				p.sums[k] += w.AddScaledDot(row, c, last, v)
			} else {
				p.sums[k] += w.Dot(row, v)
			}
		}
		p.sums[s.rank] += w.Dot(v, v)
		copy(last, v)
	}
}

// update sets Y += α·c·vᵀ for the vector v just read.
func (s *stream) update(alpha float64, c []float64) {
	s.w.Scale(s.coef, alpha, c)
	s.pending = true
}

// current applies the pending update and returns Y.
func (s *stream) current() kernels.Matrix {
	if s.pending {
		addOuter(s.w, s.rows, 1, s.coef, s.last)
		s.pending = false
	}
	return s.rows
}

// scratch returns an r×d matrix of arbitrary content.
func (s *stream) scratch() kernels.Matrix {
	if r, _ := s.spare.Dims(); r == 0 {
		s.spare = alignedRows(s.rank, s.dim)
	}
	return s.spare
}

// swap exchanges Y, which has no pending update, with the scratch matrix.
func (s *stream) swap() { s.rows, s.spare = s.spare, s.rows }
