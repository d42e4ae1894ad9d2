package single

import "math"

// Scales summarises the diagonal of a matrix, which says how far a reduction by reflectors can
// be trusted. That errs by ε·‖A‖ in every row, however small.
type Scales struct {
	Least, Most float64 // magnitudes; the least that is not zero
	Low, High   float64 // with their signs
}

const (
	// GradedRatio is the ratio on the diagonal at which the small rows keep eight digits.
	GradedRatio = 0x1p26
	// Where the diagonal spans more than unevenRatio, the careful route gains three digits or more.
	// It is taken if an eigenvalue is under UnevenFloor times the largest entry, and so has only four.
	unevenRatio = 0x1p10
	UnevenFloor = 0x1p-40
)

// ScalesOf takes the entries x[0], x[step], …
func ScalesOf(x []float64, step int) Scales {
	d := Scales{Least: math.Inf(1), Low: x[0], High: x[0]}
	for i := 0; i < len(x); i += step {
		v := x[i]
		if v < d.Low {
			d.Low = v
		} else if v > d.High {
			d.High = v
		}
		if size := math.Abs(v); size < d.Least && size != 0 {
			d.Least = size
		}
	}
	d.Most = max(d.High, -d.Low)
	return d
}

func (w *Workspace) summary(a view) Scales {
	data, ld := a.Storage()
	return ScalesOf(data[:(order(a)-1)*(ld+1)+1], ld+1)
}

// Graded reports whether a matrix, or for Exponents its exponential, is badly scaled.
func (d Scales) Graded(dom Domain) bool {
	if dom == Exponents {
		return d.High-d.Low > 26*math.Ln2
	}
	return dom != Normwise && d.Most > GradedRatio*d.Least
}

// Floor returns the size of an eigenvalue under which the matrix takes the careful route
// although it is not graded. It is 0 for an even diagonal.
func (d Scales) Floor() float64 {
	if d.Most > unevenRatio*d.Least {
		return UnevenFloor * d.Most
	}
	return 0
}

// Clears reports whether an n×n matrix with no eigenvalue under least is clearly definite, since
// λ_min(C) ≥ λ_min(A)/max aᵢᵢ.
func (d Scales) Clears(least float64, n int, p Precision) bool { return least > p.Ceiling(n)*d.Most }

// Resolved returns the share of the largest eigenvalue of an n×n matrix above which one is surely not noise.
func Resolved(n int) float64 { return 4 * float64(n) * epsilon }
