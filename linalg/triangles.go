package linalg

// Triangle is an order in which the d(d+1)/2 distinct entries of a symmetric matrix are stored.
type Triangle int

const (
	// UpperByRows is xx, xy, xz, yy, yz, zz, as in FSL and numpy.triu_indices.
	UpperByRows Triangle = iota
	// LowerByRows is xx, xy, yy, xz, yz, zz, as in NIfTI and numpy.tril_indices.
	LowerByRows
)

// span returns the columns of row i that are stored.
func (t Triangle) span(i, d int) (lo, hi int) {
	switch t {
	case UpperByRows:
		return i, d
	case LowerByRows:
		return 0, i + 1
	}
	panic("linalg: unknown triangle")
}

// FromTriangles sets the matrices of dst from their entries, which follow each other in packed
// with no weights. It sets dst's precision to that of T, and checks it as NewBatch does.
func FromTriangles[T float32 | float64](dst *Batch, packed []T, order Triangle) error {
	d := dst.d
	need(len(packed) == dst.n*triangle(d))
	var flaws T // zero, or NaN if an entry is not finite
	for k := range dst.n {
		a := dst.item(k)
		for i := range d {
			lo, hi := order.span(i, d)
			for j, x := range packed[:hi-lo] {
				a[i*d+lo+j], a[(lo+j)*d+i] = float64(x), float64(x)
				flaws += x - x
			}
			packed = packed[hi-lo:]
		}
	}
	dst.reset(false)
	if _, single := any(flaws).(float32); single {
		dst.precision = Float32
	}
	if flaws == 0 {
		return nil
	}
	_, err := NewBatch(dst.n, d, dst.data)
	return err
}

// ToTriangles is the inverse of FromTriangles. An entry beyond the range of T becomes infinite.
func ToTriangles[T float32 | float64](packed []T, a *Batch, order Triangle) {
	d := a.d
	need(len(packed) == a.n*triangle(d))
	for k := range a.n {
		x := a.item(k)
		for i := range d {
			lo, hi := order.span(i, d)
			for j := lo; j < hi; j++ {
				packed[j-lo] = T(x[min(i, j)*d+max(i, j)])
			}
			packed = packed[hi-lo:]
		}
	}
}
