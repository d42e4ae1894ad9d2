// Package micro defines the kernel set: the small routines and block sizes
// that make up a back end. The comments on the fields of [Set] are the
// contract that the Go kernels and every assembly routine keep.
package micro

// Access is the argument by which packages of this module, and no others,
// obtain the Set behind a workspace.
type Access struct{ _ int }

// MaxLanes bounds Set.Lanes, Set.Block and Set.MR.
const MaxLanes = 8

// Thresholds shared by the eigenvalue kernels. They assume a matrix scaled so
// that its largest entry is near 1.
const (
	// TinySquare is the squared length under which a vector counts as zero:
	// far below rounding error, far above underflow.
	TinySquare = 0x1p-600
	// An off-diagonal e between d₀ and d₁ is dropped when
	// e² ≤ SplitRelative·|d₀·d₁| + SplitFloor.
	SplitRelative = 0x1p-106
	SplitFloor    = 0x1p-208
	// SweepsPerValue·n bounds the QL sweeps on an n×n matrix.
	SweepsPerValue = 32
)

// Set is a back end. Matrices are row-major and strides count elements.
// Kernels check nothing: the caller guarantees the lengths. The length of a
// vector operation is that of its first slice.
type Set struct {
	Name string

	MR, NR int // register tile; MR divides NR
	MC     int // rows that share a pass over a packed panel; a multiple of MR
	KC     int // greatest depth of a packed panel
	Packed int // elements of packed panels that stay in the L2 cache
	Block  int // side of the diagonal blocks of Sweep; divides MaxLanes
	Lanes  int // matrices in a group of the Lane kernels

	// LaneMax is the largest order at which a full group of the Lane kernels
	// is faster than solving its matrices one by one.
	LaneMax int

	// Tile sets c[i·ldc+j] = α·Σₚ a[i·rsa+p·csa]·b[p·NR+j] + β·c[i·ldc+j] over
	// p < k, for i < m and j < n ≤ NR, where m, n ≥ 1. That is with diag = −MR;
	// with −MR < diag < MR, m is at most MR and j starts at max(0, i+diag). It
	// touches no other element of c, and with β = 0 reads none. It may read b
	// up to column n rounded up to MR.
	Tile Tile
	// Solve substitutes through m ≤ MR rows xᵢ of NR elements, which start at
	// b[first+i·step] with step = ±NR: in order of i,
	// xᵢ = t[i·m+i]·(xᵢ − Σ_{p<i} t[i·m+p]·xₚ).
	Solve func(m int, t, b []float64, first, step int)
	// Copy sets dst[i·ldd+j] = src[i·lds+j] for i < rows and j < cols.
	Copy func(dst []float64, ldd int, src []float64, lds, rows, cols int)
	// Transpose sets dst[j·ldd+i] = src[i·lds+j]. The two must not overlap.
	Transpose func(dst []float64, ldd int, src []float64, lds, rows, cols int)

	// Dot returns Σ xᵢ·yᵢ.
	Dot func(x, y []float64) float64
	// SqDist returns Σ (xᵢ − yᵢ)².
	SqDist func(x, y []float64) float64
	// MaxAbs returns max |xᵢ|, 0 for no elements, and NaN if any is not finite.
	MaxAbs func(x []float64) float64
	// Scale sets y = α·x. The two may be the same slice.
	Scale func(y []float64, alpha float64, x []float64)
	// Axpy sets y += α·x.
	Axpy func(y []float64, alpha float64, x []float64)
	// Axpy2 sets y += α·x + β·z.
	Axpy2 func(y []float64, alpha float64, x []float64, beta float64, z []float64)
	// AxpyDot sets y += α·x and returns Σ yᵢ·zᵢ with the new y.
	AxpyDot func(y []float64, alpha float64, x, z []float64) float64
	// DotAxpy sets y += α·x and returns Σ xᵢ·zᵢ.
	DotAxpy func(y []float64, alpha float64, x, z []float64) float64
	// Log replaces each positive finite element by its logarithm, to 2 ulp.
	Log func(x []float64)
	// Exp replaces each finite element by its exponential, to 2 ulp.
	Exp func(x []float64)

	// Sweep is one pass of the tridiagonalisation over the n×n matrix a, where
	// Block divides n. The matrix is held as its full diagonal blocks and
	// everything to their right. For each held aᵢⱼ in rows i ≥ from,
	//
	//	aᵢⱼ −= vᵢ·wⱼ + wᵢ·vⱼ;  colⱼ += aᵢⱼ·uᵢ;
	//
	// and rowᵢ is set to Σ aᵢⱼ·uⱼ over the j right of i's diagonal block, so
	// that col + row = A·u. Earlier rows of from's block may be swept too:
	// u, v and w must be zero there.
	Sweep func(n, from int, a []float64, lda int, v, w, u, col, row []float64)

	// The secular kernels take δⱼ = (dⱼ − origin) − τ, in that order, which
	// keeps a root's distance from the pole at origin exact.

	// SecularSums returns Σ zzⱼ/δⱼ and Σ zzⱼ/δⱼ².
	SecularSums func(d, zz []float64, origin, tau float64) (sum, slope float64)
	// SecularWeights sets prodⱼ *= δⱼ/(dⱼ − pole).
	SecularWeights func(d, prod []float64, origin, tau, pole float64)
	// SecularVector sets xⱼ = zⱼ/δⱼ and returns Σ xⱼ².
	SecularVector func(d, z, x []float64, origin, tau float64) float64

	// The Lane kernels work on Lanes problems at once. Each element is a run
	// of Lanes numbers, one for each problem, and sizes and strides count
	// such elements. No lane's result depends on another lane.

	// LaneScale divides the upper triangle of the n×n matrix a by a power of
	// two near its largest entry, and stores that in scale. A triangle that is
	// not finite becomes zero and its scale NaN.
	LaneScale func(n int, a, scale []float64)
	// LaneReflector overwrites the m ≥ 2 elements of x with the u, u₀ = 1, for
	// which (I − τ·u·uᵀ)·x = β·e₀. If x is that already, τ is 0.
	LaneReflector func(m int, x, beta, tau []float64)
	// LaneSimilar sets A = H·A·H with H = I − τ·u·uᵀ, on the upper triangle of
	// the m×m matrix a. It overwrites m elements of work.
	LaneSimilar func(m int, a []float64, ld int, u, tau, work []float64)
	// LaneReflect sets Z = Z·H for the m×m matrix z.
	LaneReflect func(m int, z []float64, ld int, u, tau []float64)
	// LaneQL diagonalises the tridiagonal matrix with diagonal d and
	// off-diagonal e (n elements each, the last of e zero), leaving unordered
	// eigenvalues in d. Unless z is empty, the rotations are applied to the
	// rows of the n×n matrix z. It returns with e zero in the lanes that
	// converged. Where e starts as zero, nothing crosses that place.
	LaneQL func(n int, d, e, z []float64)
	// LaneRotate takes one or more consecutive groups of 3×3 matrices, held as
	// upper triangles. It makes a_pq zero, p < q, by the lesser Jacobi rotation,
	// which it also applies to rows p and q of z. rp and rq are the places of the
	// other elements off the diagonal that involve p and q. It reports whether
	// any a_pq was too large to be simply dropped.
	LaneRotate func(a, z []float64, p, q, rp, rq int) bool
	// LaneRow sets cⱼ = Σₚ fₚ·a[p·as]·b[p·bs+j] over p < k, for j < n. k ≥ 1.
	LaneRow func(n, k int, c, f, a []float64, as int, b []float64, bs int)

	// Library is set by a back end that performs whole operations.
	Library Library
}
