package micro

// Tile is the type of [Set.Tile].
type Tile = func(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

// AnyHeight makes a Tile of one that takes at most mr rows.
func AnyHeight(mr int, one Tile) Tile {
	return func(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int) {
		for i := 0; i < m; i += mr {
			one(k, a[i*rsa:], rsa, csa, b, c[i*ldc:], ldc, alpha, beta, min(mr, m-i), n, diag)
		}
	}
}
