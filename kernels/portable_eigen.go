package kernels

const goBand = 8

func sweepGo(n, from, to int, a []float64, lda int, v, w, u, col, row []float64) {
	v, w, u, col = v[:n], w[:n], u[:n], col[:n]
	for i := from; i < to; i++ {
		ai, vi, wi, ui := a[i*lda:][:n], v[i], w[i], u[i]
		ai[i] -= 2 * vi * wi
		col[i] += ai[i] * ui
		var s0, s1 float64
		for j := i + 1; uint(j) < uint(n); j++ {
			x := ai[j] - (vi*w[j] + wi*v[j])
			ai[j] = x
			col[j] += x * ui
			s0, s1 = s1, s0+x*u[j]
		}
		row[i] = s0 + s1
	}
}

func sweepProductGo(n, from, to int, a []float64, lda int, u, col, row []float64) {
	for i := from; i < to; i++ {
		ai := a[i*lda:][i:n]
		col[i] += ai[0] * u[i]
		row[i] = dotAxpyGo(col[i+1:n], u[i], ai[1:], u[i+1:])
	}
}

func chaseGo(rows int, a []float64, ld int, u []float64, tau float64) {
	for i := range rows {
		row := a[i*ld:][:goBand]
		axpyGo(row, -tau*dotGo(row, u), u)
	}
	var inner [2 * goBand]float64
	a = a[(rows-goBand)*ld:]
	for i, ui := range u[:goBand] {
		axpyGo(inner[:], ui, a[i*ld:])
	}
	for i, ui := range u[:goBand] {
		axpyGo(a[i*ld:][:len(inner)], -tau*ui, inner[:])
	}
}

func secularSumsGo(d, zz []float64, origin, tau float64) (sum, slope float64) {
	zz = zz[:len(d)]
	for j, dj := range d {
		r := 1 / ((dj - origin) - tau)
		term := zz[j] * r
		sum += term
		slope += term * r
	}
	return sum, slope
}

func secularWeightsGo(d, prod []float64, origin, tau, pole float64) {
	prod = prod[:len(d)]
	for j, dj := range d {
		prod[j] *= ((dj - origin) - tau) / (dj - pole)
	}
}

func secularVectorGo(d, z, x []float64, origin, tau float64) (sum float64) {
	z, x = z[:len(d)], x[:len(d)]
	for j, dj := range d {
		x[j] = z[j] / ((dj - origin) - tau)
		sum += x[j] * x[j]
	}
	return sum
}
