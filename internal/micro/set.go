// Package micro defines the kernel set: the small routines and block sizes
// that make up a back end. The comments on the fields of [Set] are the
// contract that the Go kernels and every assembly routine keep.
package micro

// SetOf returns the Set behind a *kernels.Workspace, which does not show it to other modules.
// Package kernels assigns it.
var SetOf func(workspace any) *Set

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
	// After a Jacobi sweep, the cosines between rows are about the largest cosine that it met times its
	// largest angle. The rows are orthogonal once the square of that is at most SettledSquare.
	SettledSquare = 0x1p-100
	// SweepsPerValue·n bounds the QL sweeps on an n×n matrix.
	SweepsPerValue = 32
)

// Negligible is the size, beside a norm near 1, under which a number is made zero where
// entries decay: products of a few such numbers are still far from subnormal ones.
const Negligible = 0x1p-100

// The triangles of a square matrix.
const (
	Lower = -1
	Whole = 0
	Upper = 1
)

// PoleStep divides the number of poles in a sum of shifted inverses. Package poles has the formulas.
const PoleStep = 4

// What LaneProduct may skip: the zeros of triangular operands, and the lower triangle of the result.
const (
	LeftUpper = 1 << iota
	LeftLower
	RightUpper
	RightLower
	ResultUpper
)

// Limits are the sizes at which a back end changes from one route to another. Tests lower
// them, so that small inputs reach every route.
type Limits struct {
	LaneMax    int // largest order at which a full group of lanes beats one matrix at a time
	ReduceMax  int // the same, if it is larger, for work that is mostly a reduction
	SingleMax  int // LaneMax for one matrix among idle lanes, if LaneMax allows
	RotateMax  int // largest order at which rotations in lanes beat peeling, for a matrix in unlike units
	PolesFrom  int // least order for a function without eigenvectors
	BandFrom   int // least order that is reduced to a band, where no eigenvectors are wanted
	PanelsFrom int // rows left at which a reduction stops putting off whole panels
	StripFrom  int // least rows of a sweep that is cut in two
	Leaf       int // largest leaf of divide and conquer
	Reflectors int // reflectors in a block; a multiple of 8
	Roots      int // secular roots in one piece of work
}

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
	Band   int // off-diagonals of the matrices of Chase and Climb; a multiple of 4, at most NR or 8
	Lanes  int // matrices in a group of the Lane kernels

	Limits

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
	// Skew stores the sum of |aᵢⱼ − aⱼᵢ| over j ≥ i, for each of the n×n matrices that follow each other in a.
	// It may count a term up to eight times. An entry that is not finite leaves its sum not finite.
	Skew func(gaps, a []float64, n int)

	// Centre sets dst[i·NR+j] = src[i·lds+j] − originⱼ for i < rows and j < cols ≤ NR, and
	// adds those to sumsⱼ and their squares to squaresⱼ. It may take j up to a multiple of Lanes,
	// as if src and origin held zeros there.
	Centre func(dst, src []float64, lds, rows, cols int, origin, sums, squares []float64)

	// Dot returns Σ xᵢ·yᵢ.
	Dot func(x, y []float64) float64
	// SqDist returns Σ (xᵢ − yᵢ)².
	SqDist func(x, y []float64) float64
	// MaxAbs returns max |xᵢ|, 0 for no elements, and NaN if any is not finite.
	MaxAbs func(x []float64) float64
	// Scale sets y = α·x. The two may be the same slice.
	Scale func(y []float64, alpha float64, x []float64)
	// Times sets yᵢ *= xᵢ.
	Times func(y, x []float64)
	// Flush is Scale for finite numbers, with 0 for each result that is Negligible.
	Flush func(y []float64, alpha float64, x []float64)
	// Combine sets y = α·x + β·z, and returns 0, or NaN if a result is not finite. y may be x or z.
	Combine func(y []float64, alpha float64, x []float64, beta float64, z []float64) float64
	// Axpy sets y += α·x.
	Axpy func(y []float64, alpha float64, x []float64)
	// Axpy2 sets y += α·x + β·z.
	Axpy2 func(y []float64, alpha float64, x []float64, beta float64, z []float64)
	// AxpyDot sets y += α·x and returns Σ yᵢ·zᵢ with the new y.
	AxpyDot func(y []float64, alpha float64, x, z []float64) float64
	// DotAxpy sets y += α·x and returns Σ xᵢ·zᵢ.
	DotAxpy func(y []float64, alpha float64, x, z []float64) float64
	// Mix sets (x, y) = (a·x + b·y, c·x + d·y).
	Mix func(y, x []float64, a, b, c, d float64)
	// The next three take the rows aᵢ = a[i·lda:] of a matrix with as many as y has elements.

	// DotRows sets yᵢ = aᵢ·x.
	DotRows func(y, a []float64, lda int, x []float64)
	// AddRows sets x += Σ yᵢ·aᵢ.
	AddRows func(y, a []float64, lda int, x []float64)
	// AddOuter sets aᵢ += yᵢ·x.
	AddOuter func(y, a []float64, lda int, x []float64)

	// Log replaces each positive finite element by its logarithm, to 2 ulp.
	Log func(x []float64)
	// Exp replaces each finite element by its exponential, to 2 ulp.
	Exp func(x []float64)

	// Sweep is one pass of the tridiagonalisation over the n×n matrix a, where
	// Block divides n. The matrix is held as its full diagonal blocks and
	// everything to their right. For each held aᵢⱼ in rows from ≤ i < to,
	//
	//	aᵢⱼ −= vᵢ·wⱼ + wᵢ·vⱼ;  colⱼ += aᵢⱼ·uᵢ;
	//
	// and rowᵢ is set to Σ aᵢⱼ·uⱼ over the j right of i's diagonal block, so
	// that col + row = A·u. Earlier rows of from's block may be swept too:
	// u, v and w must be zero there. Block divides to, and from < to.
	Sweep func(n, from, to int, a []float64, lda int, v, w, u, col, row []float64)
	// SweepProduct is Sweep without the update, so it only reads a.
	SweepProduct func(n, from, to int, a []float64, lda int, u, col, row []float64)
	// Chase is a step in the reduction of a band. For H = I − τ·u·uᵀ of order Band, it
	// multiplies the first Band columns of rows ≥ Band rows by H from the right, and then
	// the first 2·Band columns of the last Band of those rows from the left.
	Chase func(rows int, a []float64, ld int, u []float64, tau float64)

	// The next three sum shifted inverses Gₚ = (T + sₚ·I)⁻¹ of one large positive definite T.
	// Arrays have a row for each row of T. Lanes divides the number of poles.

	// Pivots takes a T with diagonal d and off-diagonal e, whose last element is zero. It
	// sets lᵢₚ = Gₚ(i, j)/Gₚ(i+1, j) for any j > i, gᵢₚ = wₚ·Gₚ(i, i), onᵢ = Σₚ gᵢₚ and
	// besideᵢ = Σₚ wₚ·Gₚ(i, i+1). It makes an extra row of g zero.
	Pivots func(n int, d, e, s, w, l, g, on, beside []float64)
	// Chain takes i from rows − 1 down to 0. It sets row i of out to row i of l times the row
	// that it set before, or times x, with 0 for what is Negligible; and sums[i·step] to
	// the inner product of that with by.
	Chain func(rows int, x, l, out, by, sums []float64, step int)
	// Climb takes i from rows − 1 down to 0, where 4 divides rows and every row has Band
	// elements. It sets gᵢ = Σₖ lᵢₖ·gᵢ₊₁₊ₖ, and adds that to row i of sum.
	Climb func(rows int, l, g, sum []float64)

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

	// LaneScale sets the lower triangle of the n×n matrix a to the upper one, divided by a
	// power of two near its largest entry, and stores that in scale. A triangle that is
	// not finite gives zeros, and a scale of NaN. It keeps a copy of the diagonal as it was,
	// so that nothing of A is lost.
	LaneScale func(n int, a, scale, diagonal []float64)
	// LaneMirror sets both triangles of a to factor·A + shift·I, from the Upper or Lower one.
	LaneMirror func(n, side int, a, factor, shift []float64)
	// LaneReduce takes the lower triangle of A, with entries up to about 1, to the
	// tridiagonal T = Qᵀ·A·Q with diagonal d and off-diagonal e, whose last element is zero.
	// Q = Hₙ₋₁···H₂, where Hᵢ = I − τᵢ·u·uᵀ and u is left in row i of a, which ends with a
	// zero on the diagonal. It overwrites 2·n elements of work.
	//
	// Meanwhile it asks for about n² elements from the start of ahead in the cache, a few at a time, since
	// all at once would be waited for. That changes nothing, so ahead may be shorter. The next two do the same.
	LaneReduce func(n int, a, d, e, tau, work, ahead []float64)
	// LaneRestore sets the lower triangle of z to that of Q·Z·Qᵀ, for the Q that LaneReduce
	// left in a and tau. It overwrites 2·n elements of work.
	LaneRestore func(n int, z, a, tau, work, ahead []float64)
	// LaneTurn is LaneRestore for Qᵀ·Z·Q.
	LaneTurn func(n int, z, a, tau, work, ahead []float64)
	// LaneReflect sets Z = Z·(I − τ·u·uᵀ) for the m×m matrix z.
	LaneReflect func(m int, z []float64, ld int, u, tau []float64)
	// LaneQL diagonalises the tridiagonal matrix with diagonal d and
	// off-diagonal e (n elements each, the last of e zero), leaving unordered
	// eigenvalues in d. Unless z is empty, the rotations are applied to the
	// rows of the n×n matrix z. It returns with e zero in the lanes that
	// converged. Where e starts as zero, nothing crosses that place.
	LaneQL func(n int, d, e, z []float64)
	// LaneEigen3 stores in d, in no order, the eigenvalues of the 3×3 matrix in the lower
	// triangle of a, with entries up to about 1, and its eigenvectors in the rows of z.
	LaneEigen3 func(a, d, z []float64)
	// LaneEigen2 is the same for order 2.
	LaneEigen2 func(a, d, z []float64)
	// LaneCompose3 undoes LaneEigen3: it sets both triangles of a to Zᵀ·diag(d)·Z.
	LaneCompose3 func(a, d, z []float64)
	// LaneDot stores Σ xᵢ·yᵢ over the elements of x.
	LaneDot func(sum, x, y []float64)
	// LaneRow sets cⱼ = Σₚ fₚ·a[p·as]·b[p·bs+j] over p < k, for j < n. k ≥ 1.
	LaneRow func(n, k int, c, f, a []float64, as int, b []float64, bs int)
	// LaneProduct sets the n×n matrix c = A·B, where A(i, p) is a[i·ars+p·acs], and B likewise.
	// skip has the flags LeftUpper to ResultUpper. The zeros of a triangular operand must be
	// stored, and with ResultUpper some of the lower triangle may be written too.
	LaneProduct func(n, skip int, c, a []float64, ars, acs int, b []float64, brs, bcs int)
	// LaneSolve multiplies the rows×n matrix x from the right by U⁻¹, or by U⁻ᵀ if side is Lower,
	// for u and inverse from LaneCholesky. If side is Upper, x is upper triangular with its zeros stored.
	LaneSolve func(n, rows, side int, x, u, inverse []float64)
	// LaneJacobi turns each pair of rows of the n×n matrix g, whose entries are at most about 1,
	// so that the two are orthogonal. It leaves alone a row whose squared length is at most floor,
	// and a lane in which live is 0. It sets live to 1 where the rows need another such sweep to be
	// orthogonal to rounding, and elsewhere to 0. It overwrites n elements of work.
	LaneJacobi func(n int, g, live, work []float64, floor float64)
	// LaneCongruence sets the upper triangle of the k×k matrix c, and maybe more of it, to
	// that of M·A·Mᵀ. Both triangles of a are set, and c may be a. M is k×n plain numbers, the
	// same for every lane. If side is Lower, it is square and zero above its diagonal. It
	// overwrites k·n elements of work.
	LaneCongruence func(k, n, side int, c, m, a, work []float64)
	// LaneCholesky sets the upper triangle of u, which may be a, to the Cholesky factor of
	// a's with its diagonal multiplied by stretch, and inverse to the reciprocals of u's
	// diagonal. The last of those is positive and finite only if the factor exists.
	LaneCholesky func(n int, u, a, inverse []float64, stretch float64)
	// LaneFinish clears the lower triangle of such a factor, and stores in ratio the product of
	// a's diagonal over its determinant. u is not a.
	LaneFinish func(n int, u, a, inverse, ratio []float64)

	// LaneBounds divides the tridiagonal T by a power of two g ≥ 1 that leaves no eigenvalue
	// above √2, and multiplies scale by g. It stores the reciprocals of the new T's pivots in
	// r, and in lo a lower bound of its eigenvalues that is at most 1, or 0 or NaN if it is not
	// positive definite. It overwrites n elements of work.
	LaneBounds func(n int, d, e, r, scale, lo, work []float64)
	// LaneResolve sets the lower triangle of z, and maybe more of it, to (T − I)·Σ wₚ·(T + sₚ·I)⁻¹,
	// for T and r from LaneBounds. If a determinant is out of range, which takes an enormous
	// condition number, it gives NaN. It overwrites 11·(n + 2) elements of work.
	LaneResolve func(n, count int, z, d, e, r, s, w, work []float64)
	// LaneDerive sets the lower triangle of z to Σ wₚ·(1 + sₚ)·Gₚ·H·Gₚ, where Gₚ = (T + sₚ·I)⁻¹, from the lower
	// triangle of h. That is the derivative of LaneResolve's sum in the direction H. It overwrites
	// 2·(n + 3)² elements of work.
	LaneDerive func(n, count int, z, h, d, e, s, w, work []float64)
	// LaneLogSlopes multiplies each element (i, j) of the upper triangle of a by (log dᵢ − log dⱼ)/(dᵢ − dⱼ),
	// or by 1/dᵢ if the two are equal. Where their quotient is out of range, the result is not finite.
	LaneLogSlopes func(n int, a, d []float64)
	// LaneLogSquares stores Σ log² λ and Σ log λ over the eigenvalues of a T from LaneBounds,
	// given the poles of the logarithm. The sum errs by about 3·n·ε, and is NaN if the
	// determinant is under 2⁻⁹⁰⁰. n is at most 100. It overwrites n + 9 elements of work.
	LaneLogSquares func(n, count int, d, e, s, w, sum, logDet, work []float64)
	// LaneExtent stores bounds of the spectrum of a tridiagonal T: hi is at most gap above the
	// largest eigenvalue, and lo at most 4·gap below the least. gap must be far above rounding.
	LaneExtent func(n int, d, e, gap, lo, hi []float64)
	// LaneClenshaw sets Y = c·I + T·X − Y on the diagonal and the width diagonals below it, for a
	// symmetric X that commutes with the tridiagonal T and has fewer diagonals than that. Element (i, j)
	// is at [i·ld+j]. The next two diagonals of x and y must hold zeros.
	LaneClenshaw func(n, width, ld int, y, x, d, e, c []float64)

	// Library is set by a back end that performs whole operations.
	Library Library
}
