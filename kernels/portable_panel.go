package kernels

// Eight sums and their operands are what fits in the registers of amd64.
const goMR, goNR = 2, 4

func tileGo(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int) {
	var sums [goMR][goNR]float64
	if m == 1 {
		rsa = 0
	}
	switch {
	case k == 0:
	case n > goMR:
		tileSums(&sums, a, a[rsa:], csa, b[:k*goNR])
	default:
		for p := range k {
			for j, x := range b[p*goNR:][:n] {
				sums[0][j] += a[p*csa] * x
				sums[1][j] += a[p*csa+rsa] * x
			}
		}
	}
	for i := range m {
		row := c[i*ldc:][:n]
		for j := max(0, i+diag); j < n; j++ {
			if beta == 0 {
				row[j] = alpha * sums[i][j]
			} else {
				row[j] = alpha*sums[i][j] + beta*row[j]
			}
		}
	}
}

func tileSums(sums *[goMR][goNR]float64, a0, a1 []float64, step int, b []float64) {
	var s00, s01, s02, s03, s10, s11, s12, s13 float64
	a0 = a0[:len(a1)]
	// The loop conditions also prove the indices in range.
	for p, q := uint(0), 0; q < len(b)-3 && p < uint(len(a1)); p, q = p+uint(step), q+4 {
		x, y := a0[p], a1[p]
		s00 += x * b[q]
		s10 += y * b[q]
		s01 += x * b[q+1]
		s11 += y * b[q+1]
		if step < 0 {
			break // never, but without a branch the compiler multiplies first and spills the sums
		}
		s02 += x * b[q+2]
		s12 += y * b[q+2]
		s03 += x * b[q+3]
		s13 += y * b[q+3]
	}
	*sums = [goMR][goNR]float64{{s00, s01, s02, s03}, {s10, s11, s12, s13}}
}

func solveGo(m int, t, b []float64, first, step int) {
	width := max(step, -step)
	for i := range m {
		x := b[first+i*step:][:width]
		for p := range i {
			axpyGo(x, -t[i*m+p], b[first+p*step:])
		}
		scaleGo(x, t[i*m+i], x)
	}
}

func copyGo(dst []float64, ldd int, src []float64, lds, rows, cols int) {
	for i := range rows {
		copy(dst[i*ldd:][:cols], src[i*lds:])
	}
}

func transposeGo(dst []float64, ldd int, src []float64, lds, rows, cols int) {
	for j := range cols {
		row := dst[j*ldd:][:rows]
		for i := range row {
			row[i] = src[i*lds+j]
		}
	}
}

func centreGo(dst, src []float64, lds, rows, cols int, origin, sums, squares []float64) {
	for i := range rows {
		row := dst[i*goNR:][:cols]
		for j, x := range src[i*lds:][:cols] {
			row[j] = x - origin[j]
			sums[j] += row[j]
			squares[j] += row[j] * row[j]
		}
	}
}
