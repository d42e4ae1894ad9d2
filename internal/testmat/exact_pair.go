package testmat

import (
	"math/big"

	"gonum.org/v1/gonum/mat"
)

// table is a square matrix of 256-bit numbers.
type table [][]*big.Float

func tableOf(n int, entry func(i, j int) *big.Float) table {
	m := make(table, n)
	for i := range m {
		for j := range n {
			m[i] = append(m[i], entry(i, j))
		}
	}
	return m
}

func precise(a mat.Symmetric) table {
	return tableOf(a.SymmetricDim(), func(i, j int) *big.Float { return number(a.At(i, j)) })
}

func (m table) transposed() table {
	return tableOf(len(m), func(i, j int) *big.Float { return m[j][i] })
}

// timesT returns M·Xᵀ.
func (m table) timesT(x table) table {
	return tableOf(len(m), func(i, j int) *big.Float {
		sum := number(0)
		for k, entry := range m[i] {
			sum = add(sum, mul(entry, x[j][k]))
		}
		return sum
	})
}

// around returns M·A·Mᵀ for a symmetric A, with exact symmetry.
func (m table) around(a table) table {
	c := m.timesT(a).timesT(m)
	return tableOf(len(m), func(i, j int) *big.Float { return c[min(i, j)][max(i, j)] })
}

func (m table) rounded() *mat.SymDense {
	a := mat.NewDense(len(m), len(m), nil)
	a.Apply(func(i, j int, _ float64) float64 { return rounded(m[i][j]) }, a)
	return Sym(a)
}

func (e Exact) of(f Function) table {
	return table(e.vectors).transposed().around(tableOf(len(e.values), func(i, j int) *big.Float {
		if i == j {
			return f(e.values[i])
		}
		return number(0)
	}))
}

// Function is one of a 256-bit number, right to about 25 digits.
type Function func(x *big.Float) *big.Float

const halvings = 100

// ExactLog is the limit of 2ᵏ·(x^(1/2ᵏ) − 1).
func ExactLog(x *big.Float) *big.Float {
	for range halvings {
		x = root(x)
	}
	return mul(sub(x, number(1)), number(1<<halvings))
}

// ExactExp is the limit of (1 + x/2ᵏ)^(2ᵏ).
func ExactExp(x *big.Float) *big.Float {
	x = add(number(1), quo(x, number(1<<halvings)))
	for range halvings {
		x = mul(x, x)
	}
	return x
}

// ExactPow returns xᵖ, or 0 where x is not positive.
func ExactPow(p float64) Function {
	return func(x *big.Float) *big.Float {
		switch {
		case x.Sign() <= 0:
			return number(0)
		case p == 0.5:
			return root(x)
		case p == -0.5:
			return quo(number(1), root(x))
		}
		return ExactExp(mul(number(p), ExactLog(x)))
	}
}

// Derivative returns that of f at the matrix, in the direction h, from the slopes between its eigenvalues.
func (e Exact) Derivative(f Function, h mat.Symmetric) *mat.SymDense {
	var moved, images, movedImages []*big.Float // so that no two are equal
	for _, x := range e.values {
		y := add(mul(x, add(number(1), number(0x1p-70))), number(0x1p-140))
		moved, images, movedImages = append(moved, y), append(images, f(x)), append(movedImages, f(y))
	}
	turned := table(e.vectors).around(precise(h))
	return table(e.vectors).transposed().around(tableOf(len(turned), func(i, j int) *big.Float {
		return mul(turned[i][j], quo(sub(movedImages[i], images[j]), sub(moved[i], e.values[j])))
	})).rounded()
}

// ExactPair is two positive definite matrices A and B. Its own eigenvalues are those of A^−½·B·A^−½.
type ExactPair struct {
	Exact
	root table
}

// NewExactPair decomposes a pair.
func NewExactPair(a, b mat.Symmetric) ExactPair {
	e := ExactEigen(a)
	return ExactPair{e.of(ExactPow(-0.5)).around(precise(b)).eigen(), e.of(ExactPow(0.5))}
}

// Geodesic returns the point at t on the affine-invariant geodesic from A to B.
func (p ExactPair) Geodesic(t float64) *mat.SymDense {
	return p.root.around(p.of(ExactPow(t))).rounded()
}

// ExactWasserstein returns tr A + tr B − 2·tr (A^½·B·A^½)^½, where negative eigenvalues of A and B count as 0.
func ExactWasserstein(a, b mat.Symmetric) float64 {
	x, y, sum := ExactEigen(a).of(ExactPow(0.5)), ExactEigen(b).of(ExactPow(0.5)), number(0)
	cross := x.timesT(y)
	for i, value := range cross.timesT(cross).eigen().values {
		sum = sub(sum, mul(number(2), ExactPow(0.5)(value)))
		for j := range x {
			sum = add(sum, add(mul(x[i][j], x[i][j]), mul(y[i][j], y[i][j])))
		}
	}
	return rounded(sum)
}
