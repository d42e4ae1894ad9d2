//go:build !purego

package peak

func loopOf(backend string) (loop func(turns int), lanes int) {
	switch backend {
	case "avx512":
		return loopAVX512, 8
	case "avx2":
		return loopAVX2, 4
	}
	return nil, 0
}

// Each does turns ≥ 1 times chains multiply-adds on zeros.

func loopAVX512(turns int)
func loopAVX2(turns int)
