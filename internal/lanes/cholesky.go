package lanes

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
)

// factor sets u to the Cholesky factor of a with its diagonal stretched, and inverse to the
// reciprocals of its diagonal. It returns the lanes that have none.
func (g *Group) factor(u, a, inverse []float64, stretch float64) (failed laneSet) {
	g.set.LaneCholesky(g.n, u, a, inverse, stretch)
	for lane, last := range inverse[(g.n-1)*g.lanes:][:g.lanes] {
		if !(last > 0 && last <= math.MaxFloat64) {
			failed |= 1 << lane
		}
	}
	return failed
}

// ceiling returns the eigenvalue, on a unit diagonal, above which a is clearly definite.
func (g *Group) ceiling(a *Matrix) float64 { return max(float64(a.narrow), a.precision.Ceiling(g.n)) }

// outside returns the lanes that are not clearly in a domain. On a unit diagonal, C − τ·I has a
// factor just if every eigenvalue of C is above τ.
func (g *Group) outside(dom single.Domain, a *Matrix) laneSet {
	if !dom.Restricted() {
		return g.notFinite(a.x)
	}
	stretch := 1 - 2*g.ceiling(a)
	if dom == single.Semidefinite {
		stretch = a.precision.Lift(g.n)
	}
	mark := g.w.Mark()
	failed := g.factor(g.NewVector(g.n*g.n), a.x, g.work, stretch)
	g.w.Release(mark)
	return failed
}

// Admit closes the lanes in which a is not clearly in the domain, and returns a.
func (g *Group) Admit(dom single.Domain, a Matrix) Matrix {
	g.open &^= g.outside(dom, &a)
	return a
}

// Cholesky returns the upper triangular U with A = Uᵀ·U, and overwrites a. It closes the lanes in which A is
// not clearly definite.
func (g *Group) Cholesky(a Matrix) Matrix {
	u, failed := g.cholesky(a)
	g.open &^= failed
	return u
}

func (g *Group) cholesky(a Matrix) (u Matrix, failed laneSet) {
	n, lanes := g.n, g.lanes
	u = Matrix{x: g.NewVector(n*n + n)[:n*n*lanes], form: triangle}
	inverse, ceiling := g.reciprocals(u), g.ceiling(&a)
	failed = g.factor(u.x, a.x, inverse, 1)
	// On a unit diagonal λ_min is over det/e, which often spares a second factorisation, as in outside.
	var unsure laneSet
	g.set.LaneFinish(n, u.x, a.x, inverse, g.work)
	for lane, ratio := range g.work[:lanes] {
		if !(8*ceiling*ratio < 1) {
			unsure |= 1 << lane
		}
	}
	if unsure &^= failed; unsure != 0 {
		failed |= unsure & g.factor(a.x, a.x, g.work, 1-2*ceiling)
	}
	return u, failed
}

// reciprocals returns those of the diagonal of a factor from Cholesky, which lie just after it.
func (g *Group) reciprocals(u Matrix) Vector { return u.x[len(u.x):][:g.n*g.lanes] }

// LoadFactor returns a G with Gᵀ·G = A for the semidefinite matrices of In[k], with a row of zeros at the
// end for each eigenvalue that is noise. It closes the lanes that have none.
func (g *Group) LoadFactor(k int) Matrix {
	a := g.Load(k)
	a.precision = single.Float64
	u, singular := g.cholesky(a)
	if singular &= g.open; singular == 0 {
		return u
	}
	u.form = whole
	for singular &^= g.spectralFactor(u.x, k, singular); singular != 0; singular &= singular - 1 {
		lane, mark := singular.first(), g.w.Mark()
		rows, flaw := g.w.Factor(g.In[k].Precision, g.In[k].At(g.first+lane))
		if flaw != nil {
			g.Refuse(lane)
		}
		for i := lane; i < len(u.x); i += g.lanes {
			u.x[i] = 0
		}
		for rank, _ := rows.Dims(); flaw == nil && rank > 0; rank-- {
			g.set.Transpose(u.x[(rank-1)*g.n*g.lanes+lane:], g.lanes, rows.Row(rank-1), 0, 1, g.n)
		}
		g.w.Release(mark)
	}
	return u
}

// spectralFactor sets some lanes of u to √λ times the eigenvectors of In[k], the largest first. It returns
// those in which it has, which leaves out matrices in unlike units.
func (g *Group) spectralFactor(u []float64, k int, lanes laneSet) (done laneSet) {
	defer g.w.Release(g.w.Mark())
	n, size, a := g.n, g.lanes, g.Load(k)
	trace := g.Trace(a)
	g.reduce(&a)
	z, done := g.spectrum(single.Semidefinite, &a, true, lanes, 0)
	order := g.Falling(g.d)
	for rest := done; rest != 0; rest &= rest - 1 {
		lane := rest.first()
		for i, from := range order[lane*n:][:n] {
			root := 0.0
			if value := g.d[from*size+lane]; value > single.PivotNoise(n)*trace[lane]/float64(n) {
				root = math.Sqrt(value)
			}
			for j := range n {
				u[(i*n+j)*size+lane] = root * z[(from*n+j)*size+lane]
			}
		}
	}
	return done
}

// LogDet returns the logarithm of the determinant of a, and overwrites a. It closes the lanes in
// which a has no Cholesky factor, which is less care than Admit takes.
func (g *Group) LogDet(a Matrix) Vector {
	g.open &^= g.factor(a.x, a.x, g.r, 1)
	return g.logDetOfReciprocals()
}

// LogDetOfFactor returns the logarithm of the determinant of Uᵀ·U.
func (g *Group) LogDetOfFactor(u Matrix) Vector {
	copy(g.r, g.reciprocals(u))
	return g.logDetOfReciprocals()
}

func (g *Group) logDetOfReciprocals() Vector {
	g.set.Log(g.r)
	sum := g.Sum(g.r)
	g.set.Scale(sum, -2, sum)
	return sum
}

// Divide replaces X by X·U⁻¹, or by X·U⁻ᵀ if u is transposed, for a u from Cholesky.
func (g *Group) Divide(x, u Matrix) Matrix {
	x = g.Filled(x)
	if x.form == triangle && u.form&turned == 0 {
		g.set.LaneSolve(g.n, g.n, micro.Upper, x.x, u.x, g.reciprocals(u))
		return Matrix{x: x.x, form: triangle}
	}
	return Matrix{x: g.DivideRows(x.x, u), form: whole}
}

// DivideRows is Divide for the rows, of n elements each, that make up x.
func (g *Group) DivideRows(x Vector, u Matrix) Vector {
	side := micro.Whole
	if u.form&turned != 0 {
		side = micro.Lower
	}
	g.set.LaneSolve(g.n, len(x)/(g.n*g.lanes), side, x, u.x, g.reciprocals(u))
	return x
}

// Inverse returns U⁻¹, for a u from Cholesky. Its transpose whitens Uᵀ·U.
func (g *Group) Inverse(u Matrix) Matrix { return g.Divide(g.Identity(1), u) }

// invert returns A⁻¹ = U⁻¹·U⁻ᵀ.
func (g *Group) invert(a Matrix) Matrix {
	given := g.Diagonal(a)
	inverse := g.Filled(g.Gram(g.Inverse(g.Cholesky(a)).T()))
	// aᵢᵢ·(A⁻¹)ᵢᵢ is over 1 unless row i is uncoupled. That needs no root, so a diagonal matrix is inverted exactly.
	for i := range g.n {
		on := inverse.x[i*(g.n+1)*g.lanes:][:g.lanes]
		for lane, entry := range given[i*g.lanes:][:g.lanes] {
			if entry*on[lane] < 1+0x1p-50 {
				on[lane] = 1 / entry
			}
		}
	}
	g.Finite(inverse.x)
	return inverse
}

// above returns the open lanes in which A − floor·I has a Cholesky factor, so that no eigenvalue is under floor.
func (g *Group) above(a Matrix, floor float64) laneSet {
	defer g.w.Release(g.w.Mark())
	lowered := g.Shift(g.Copy(a), -floor).x
	return g.open &^ g.factor(lowered, lowered, g.r, 1) &^ g.notFinite(a.x)
}
