// Set.LaneQL: implicit QL with every lane in step.
//
// A sweep covers the range in which any lane still has an off-diagonal. Where a
// lane's off-diagonal is zero its rotation is the identity and its chase starts
// afresh, so each of its unreduced blocks gets a whole QL step. The shift is
// Wilkinson's for the lane's topmost block.
//
// SI is d, DI is e, R8 the bytes in a row of z, R9 … R10 the byte range of the
// live off-diagonals, and R11 the sweeps left.
TEXT FN_LANE_QL(SB), NOSPLIT, $0-80
	MOVQ    n+0(FP), R8
	IMUL3Q  $SWEEPS_PER_VALUE, R8, R11
	BYTES(R8)
	MOVQ    d_base+8(FP), SI
	MOVQ    e_base+32(FP), DI
	XORQ    R9, R9
	LEAQ    (-2*VB)(R8), R10
	TESTQ   R10, R10
	JLT     done
	VMOVUPD one<>(SB), V11

iterate:
	// Drop the negligible off-diagonals, narrow the range, and leave the
	// topmost live 2×2 block [V0 V2; V2 V1] of each lane.
	ZERO(V0)
	ZERO(V1)
	VMOVAPD V11, V2
	MOVQ    R10, BX
	MOVQ    R9, CX
	MOVQ    $-1, R10
	VMOVUPD VB(SI)(BX*1), V4

scan:
	VMOVUPD     (SI)(BX*1), V3
	VMOVUPD     (DI)(BX*1), V5
	VMULPD      V3, V4, V6
	VANDPD      absBits<>(SB), V6, V6
	VMOVUPD     splitFloor<>(SB), V7
	VFMADD231PD splitRelative<>(SB), V6, V7
	VMULPD      V5, V5, V6
	VCMPPD      IS_GT, V7, V6, M0
	SELECT(M0, V3, V0, V0)
	SELECT(M0, V4, V1, V1)
	SELECT(M0, V5, V2, V2)
	KEEP(M0, V5, V5)
	VMOVUPD     V5, (DI)(BX*1)
	VMOVAPD     V3, V4
	MTEST(M0)
	JEQ         scanned
	MOVQ        BX, R9
	CMPQ        BX, R10
	CMOVQGT     BX, R10

scanned:
	SUBQ  $VB, BX
	CMPQ  BX, CX
	JGE   scan
	TESTQ R10, R10
	JLT   done
	DECQ  R11
	JLT   done

	// V10 = shift = d₀ − e²/(δ + sign(δ)·√(δ² + e²)), with δ = (d₁ − d₀)/2.
	VSUBPD      V0, V1, V1
	VMULPD      half<>(SB), V1, V1
	VMULPD      V2, V2, V2
	VMOVAPD     V2, V3
	VFMADD231PD V1, V1, V3
	VSQRTPD     V3, V3
	VANDPD      signBit<>(SB), V1, V4
	VORPD       V4, V3, V3
	VADDPD      V1, V3, V3
	VDIVPD      V3, V2, V2
	VSUBPD      V2, V0, V10

	// The chase carries V0 = s, V1 = c, V2 = p and V3 = g. M0 marks the lanes
	// live at this position, and M1 those live at the one before. A step's time is
	// the latency of s, so p and g are found from r², without waiting for the root.
	MOVQ    R10, BX
	VMOVAPD V11, V0
	VMOVAPD V11, V1
	ZERO(V2)
	VMOVUPD VB(SI)(BX*1), V3
	VSUBPD  V10, V3, V3
	MZERO(M1)
	MOVQ    n+0(FP), R12
	IMULQ   BX, R12
	ADDQ    z_base+56(FP), R12 // row i of z

chase:
	VMOVUPD     (DI)(BX*1), V4
	ZERO(V5)
	VCMPPD      IS_NE, V5, V4, M0
	VMULPD      V4, V1, V5        // b = c·e
	VMULPD      V4, V0, V4        // f = s·e
	VMULPD      V3, V3, V6
	VFMADD231PD V4, V4, V6        // r² = f² + g²
	VCMPPD      IS_GT, tinySquare<>(SB), V6, M2
	MAND(M0, M2, M2)

	VMOVUPD     VB(SI)(BX*1), V7
	VSUBPD      V2, V7, V7        // h = dᵢ₊₁ − p
	VSQRTPD     V6, V2            // r
	VMOVUPD     (SI)(BX*1), V8
	VSUBPD      V7, V8, V9
	VMULPD      V4, V9, V9
	VADDPD      V5, V5, V0
	VFMADD231PD V3, V0, V9
	VDIVPD      V6, V9, V9        // q = ((dᵢ − h)·f + 2·g·b)/r²
	VDIVPD      V2, V4, V0
	VDIVPD      V2, V3, V1
	KEEP(M2, V0, V0)              // s = f/r
	SELECT(M2, V1, V11, V1)       // c = g/r
	SELECT(M0, V2, V3, V6)
	KEEP(M1, V6, V6)
	VMOVUPD     V6, VB(DI)(BX*1)

	VMULPD      V4, V9, V2
	KEEP(M2, V2, V2)              // p = f·q
	VADDPD      V2, V7, V7
	VMOVUPD     V7, VB(SI)(BX*1)
	VFMSUB213PD V5, V9, V3        // g = g·q − b
	VSUBPD      V10, V8, V8
	SELECT(M0, V5, V8, V8)
	SELECT(M2, V3, V8, V3)

	CMPQ z_len+64(FP), $0
	JEQ  rotated
	MOVQ R12, AX
	LEAQ (R12)(R8*1), DX

rotate:
	VMOVUPD      (AX), V4
	VMOVUPD      (AX)(R8*1), V5
	VMULPD       V0, V4, V6
	VMULPD       V1, V4, V4
	VFMADD231PD  V1, V5, V6
	VFNMADD231PD V0, V5, V4
	VMOVUPD      V6, (AX)(R8*1)
	VMOVUPD      V4, (AX)
	ADDQ         $VB, AX
	CMPQ         AX, DX
	JNE          rotate
	SUBQ         R8, R12

rotated:
	SELECT(M0, V0, V11, V0)
	MMOVE(M0, M1)
	SUBQ $VB, BX
	CMPQ BX, R9
	JGE  chase

	VMOVUPD (SI)(R9*1), V4
	VSUBPD  V2, V4, V4
	VMOVUPD V4, (SI)(R9*1)
	KEEP(M1, V3, V3)
	VMOVUPD V3, (DI)(R9*1)
	JMP     iterate

done:
	VZEROUPPER
	RET
