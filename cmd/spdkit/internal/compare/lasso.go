package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// lassoTol bounds the violation of the optimality condition, for kernel values
// of the order of 1.
const lassoTol = 1e-9

// lasso minimises vᵀ·K·v − 2·vᵀ·k + λ·‖v‖₁ for a positive semidefinite K. At the
// minimum the residual r = k − K·v is sign(vᵢ)·λ/2 where vᵢ ≠ 0, and |rᵢ| ≤ λ/2
// elsewhere.
//
// It is an active-set method, which ends after about as many steps as v has
// nonzeros. Coordinate descent crawls on the nearly singular kernels met here.
type lasso struct {
	k      *kernels.Workspace
	gram   matrix
	target []float64

	// The atoms in use, with their coefficients, the signs these must keep, and
	// the factor of their part of K.
	atoms       []int
	coef, signs []float64
	factor      *factor

	residual, column, move []float64
}

func newLasso(k *kernels.Workspace, gram matrix) *lasso {
	n := height(gram)
	return &lasso{k: k, gram: gram, factor: newFactor(k, n),
		residual: make([]float64, n), column: make([]float64, n), move: make([]float64, n)}
}

// reset starts again from v = 0 with a new k.
func (l *lasso) reset(target []float64) {
	l.target, l.atoms, l.coef, l.signs, l.factor.n = target, l.atoms[:0], l.coef[:0], l.signs[:0], 0
}

// solve moves from the present v to the minimum for lambda.
func (l *lasso) solve(lambda float64) error {
	l.settle(lambda / 2)
	for range 100 * len(l.target) {
		copy(l.residual, l.target)
		for a, i := range l.atoms {
			l.k.AddScaled(l.residual, -l.coef[a], l.gram.Row(i))
		}
		for _, i := range l.atoms {
			l.residual[i] = 0
		}
		worst, most := -1, lambda/2+lassoTol
		for i, r := range l.residual {
			if math.Abs(r) > most {
				worst, most = i, math.Abs(r)
			}
		}
		if worst < 0 {
			return nil
		}
		if !l.admit(worst, math.Copysign(1, l.residual[worst]), most-lambda/2) {
			break
		}
	}
	return fmt.Errorf("the sparse code %w", linalg.ErrNoConvergence)
}

// settle minimises over the atoms in use, dropping those that reach zero.
func (l *lasso) settle(threshold float64) {
	for {
		move := l.move[:len(l.atoms)]
		for a, i := range l.atoms {
			move[a] = l.target[i] - threshold*l.signs[a]
		}
		l.factor.solve(move)
		l.k.AddScaled(move, -1, l.coef)
		if _, dropped := l.advance(move, 1); !dropped {
			return
		}
	}
}

// admit grows atom j, whose residual is too large by excess, along the line that
// keeps the others optimal. If j lies in their span, one of them leaves first;
// if none does, the problem is unbounded and admit returns false.
func (l *lasso) admit(j int, sign, excess float64) bool {
	row, grown := l.gram.Row(j), 0.0
	for {
		column, move := l.column[:len(l.atoms)], l.move[:len(l.atoms)]
		for a, i := range l.atoms {
			column[a] = row[i]
		}
		pivot := max(l.factor.reduce(column, row[j]), 0)
		l.k.Scale(move, -sign, column)
		l.k.SolveVec(move, l.factor.triangle())
		step, dropped := l.advance(move, excess/pivot)
		if math.IsInf(step, 0) || math.IsNaN(step) {
			return false
		}
		grown, excess = grown+step, excess-step*pivot
		if !dropped {
			l.factor.add(column, pivot)
			l.atoms, l.coef, l.signs = append(l.atoms, j), append(l.coef, sign*grown), append(l.signs, sign)
			return true
		}
	}
}

// advance adds up to limit times move to the coefficients. If one reaches zero
// on the way, it stops there and drops that atom.
func (l *lasso) advance(move []float64, limit float64) (step float64, dropped bool) {
	step, at := limit, -1
	for a, m := range move {
		if m*l.signs[a] < 0 && -l.coef[a]/m < step {
			step, at = -l.coef[a]/m, a
		}
	}
	l.k.AddScaled(l.coef, step, move)
	if at < 0 {
		return step, false
	}
	l.factor.remove(at)
	l.atoms, l.coef, l.signs = slices.Delete(l.atoms, at, at+1), slices.Delete(l.coef, at, at+1), slices.Delete(l.signs, at, at+1)
	return step, true
}
