package micro

// Operand is a row-major array, to be read transposed if Trans is set.
type Operand struct {
	Data   []float64
	Stride int
	Trans  bool
}

// Library performs whole operations, each on the calling thread. Symmetric
// and triangular matrices are held in their upper triangle, and no size is 0.
type Library interface {
	// Mul sets the m×n matrix C = α·A·B + β·C, where A is m×k.
	Mul(m, n, k int, c Operand, alpha float64, a, b Operand, beta float64)
	// RankK sets the symmetric C = α·A·Aᵀ + β·C, where A is n×k.
	RankK(n, k int, c Operand, alpha float64, a Operand, beta float64)
	// Rank1 sets the symmetric C += α·x·xᵀ.
	Rank1(c Operand, alpha float64, x []float64)
	// Rank2 sets the symmetric C += α·(x·yᵀ + y·xᵀ).
	Rank2(c Operand, alpha float64, x, y []float64)
	// SymMulVec sets y = A·x for a symmetric A.
	SymMulVec(y []float64, a Operand, x []float64)
	// Solve sets the m×n matrix B = T⁻¹·B. The array of t is lower triangular
	// if lower is set.
	Solve(m, n int, b, t Operand, lower bool)
	// Cholesky overwrites A = Uᵀ·U with U, and reports whether it could.
	Cholesky(n int, a Operand) bool
	// Eigen stores the eigenvalues of a in values and, if vectors is set,
	// overwrites the rows of a with the eigenvectors. It reports convergence.
	Eigen(values []float64, a Operand, vectors bool) bool
}
