package testmat

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Exact is an eigendecomposition in 256-bit arithmetic, by two-sided Jacobi rotations.
// Rounded to float64 it is a reference, for orders up to a few dozen.
type Exact struct {
	values  []*big.Float
	vectors [][]*big.Float // in rows
}

func number(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }

func add(x, y *big.Float) *big.Float { return new(big.Float).Add(x, y) }
func sub(x, y *big.Float) *big.Float { return new(big.Float).Sub(x, y) }
func mul(x, y *big.Float) *big.Float { return new(big.Float).Mul(x, y) }
func quo(x, y *big.Float) *big.Float { return new(big.Float).Quo(x, y) }
func root(x *big.Float) *big.Float   { return new(big.Float).Sqrt(x) }

func rounded(x *big.Float) float64 {
	v, _ := x.Float64()
	return v
}

// ExactEigen decomposes the symmetric matrix a.
func ExactEigen(a mat.Symmetric) Exact { return precise(a).eigen() }

// eigen overwrites m.
func (m table) eigen() Exact {
	n, one := len(m), number(1)
	z := tableOf(n, func(i, j int) *big.Float { return number(float64(1 - min(1, max(i-j, j-i)))) })
	for rotated := true; rotated; {
		rotated = false
		for p := range n {
			for q := p + 1; q < n; q++ {
				off := m[p][q]
				if off.Sign() == 0 || m[p][p].Sign()*m[q][q].Sign() != 0 &&
					off.MantExp(nil)+130 < min(m[p][p].MantExp(nil), m[q][q].MantExp(nil)) {
					continue
				}
				rotated = true
				theta := quo(sub(m[q][q], m[p][p]), add(off, off))
				hypotenuse := root(add(one, mul(theta, theta)))
				if theta.Sign() < 0 {
					hypotenuse.Neg(hypotenuse)
				}
				t := quo(one, add(theta, hypotenuse))
				c := quo(one, root(add(one, mul(t, t))))
				turn := func(x, y *big.Float) (_, _ *big.Float) { return mul(c, sub(x, mul(t, y))), mul(c, add(y, mul(t, x))) }
				pp, qq := sub(m[p][p], mul(t, off)), add(m[q][q], mul(t, off))
				for k := range n {
					z[p][k], z[q][k] = turn(z[p][k], z[q][k])
					m[p][k], m[q][k] = turn(m[p][k], m[q][k])
				}
				m[p][p], m[q][q], m[p][q], m[q][p] = pp, qq, number(0), number(0)
				for k := range n {
					m[k][p], m[k][q] = m[p][k], m[q][k]
				}
			}
		}
	}
	e := Exact{vectors: z}
	for i := range n {
		e.values = append(e.values, m[i][i])
	}
	return e
}

// Values returns the eigenvalues, ascending.
func (e Exact) Values() (values []float64) {
	for _, v := range e.values {
		values = append(values, rounded(v))
	}
	slices.Sort(values)
	return values
}

// Apply returns f of the matrix. Each eigenvalue and its image are rounded once.
func (e Exact) Apply(f func(float64) float64) *mat.SymDense {
	return e.compose(func(v *big.Float) float64 { return f(rounded(v)) })
}

// Log is Apply for the logarithm, which near 1 would magnify the first rounding.
func (e Exact) Log() *mat.SymDense {
	return e.compose(func(v *big.Float) float64 {
		if x := rounded(v); x < 0.5 {
			return math.Log(x)
		}
		return math.Log1p(rounded(sub(v, number(1))))
	})
}

func (e Exact) compose(f func(*big.Float) float64) *mat.SymDense {
	n := len(e.values)
	result, images := mat.NewDense(n, n, nil), make([]*big.Float, n)
	for k, v := range e.values {
		images[k] = number(f(v))
	}
	for i := range n {
		for j := i; j < n; j++ {
			sum := number(0)
			for k, z := range e.vectors {
				sum = add(sum, mul(images[k], mul(z[i], z[j])))
			}
			result.Set(i, j, rounded(sum))
		}
	}
	return Sym(result)
}

// InUnits returns D·A·D for the diagonal matrix D of units.
func InUnits(a mat.Symmetric, units []float64) *mat.SymDense {
	scaled := mat.DenseCopyOf(a)
	scaled.Apply(func(i, j int, x float64) float64 { return units[i] * x * units[j] }, scaled)
	return Sym(scaled)
}

// ScaledError returns the largest |gotᵢⱼ − wantᵢⱼ|/√|wantᵢᵢ·wantⱼⱼ|: the error in each
// row's own unit. It is +Inf in place of NaN.
func ScaledError(got, want mat.Matrix) (worst float64) {
	n, _ := want.Dims()
	for i := range n {
		for j := range n {
			if gap := math.Abs(got.At(i, j) - want.At(i, j)); gap != 0 {
				worst = max(worst, gap/math.Sqrt(math.Abs(want.At(i, i)))/math.Sqrt(math.Abs(want.At(j, j))))
			}
		}
	}
	if math.IsNaN(worst) {
		return math.Inf(1)
	}
	return worst
}

// AverageReferenced returns the covariance of channels that sum to zero, which has
// rank n − 1, after passing each entry through round.
func AverageReferenced(rng *rand.Rand, n int, round func(float64) float64) *mat.SymDense {
	x := Dense(rng, n, 3*n)
	for j := range 3 * n {
		mean := mat.Sum(x.ColView(j)) / float64(n)
		for i := range n {
			x.Set(i, j, x.At(i, j)-mean)
		}
	}
	var c mat.Dense
	c.Mul(x, x.T())
	c.Apply(func(_, _ int, v float64) float64 { return round(v / float64(3*n)) }, &c)
	return Sym(&c)
}

// Float32 rounds x to single precision.
func Float32(x float64) float64 { return float64(float32(x)) }
