// Kernels on packed panels, whose rows are NR = 3·VL elements long.

// Set.Copy
TEXT FN_COPY(SB), NOSPLIT, $0-80
	MOVQ  dst_base+0(FP), DI
	MOVQ  ldd+24(FP), R8
	MOVQ  src_base+32(FP), SI
	MOVQ  lds+56(FP), R9
	MOVQ  rows+64(FP), R10
	MOVQ  cols+72(FP), DX
	TESTQ R10, R10
	JEQ   done
	CMPQ  DX, $(3*VL)
	JEQ   panel
	MOVQ  DX, CX
	ANDQ  $(VL-1), CX  // elements in the tail
	SUBQ  CX, DX       // elements in whole vectors
	TAIL(CX)

row:
	XORQ  BX, BX
	TESTQ DX, DX
	JEQ   tail

vector:
	VMOVUPD (SI)(BX*8), V0
	VMOVUPD V0, (DI)(BX*8)
	ADDQ    $VL, BX
	CMPQ    BX, DX
	JLT     vector

tail:
	TESTQ CX, CX
	JEQ   next
	LOADT((SI)(BX*8), V0)
	STORET(V0, (DI)(BX*8))

next:
	LEAQ (SI)(R9*8), SI
	LEAQ (DI)(R8*8), DI
	DECQ R10
	JNE  row
	JMP  done

panel:
	PREFETCHT0 (3*VB+56)(SI) // the next panel's part of this row
	PREFETCHT0 (4*VB+56)(SI)
	PREFETCHT0 (5*VB+56)(SI)
	VMOVUPD (SI), V0
	VMOVUPD VB(SI), V1
	VMOVUPD (2*VB)(SI), V2
	VMOVUPD V0, (DI)
	VMOVUPD V1, VB(DI)
	VMOVUPD V2, (2*VB)(DI)
	LEAQ    (SI)(R9*8), SI
	LEAQ    (DI)(R8*8), DI
	DECQ    R10
	JNE     panel

done:
	VZEROUPPER
	RET

// Set.Solve
TEXT FN_SOLVE(SB), NOSPLIT, $0-72
	MOVQ m+0(FP), R8
	MOVQ t_base+8(FP), SI  // row i of t
	MOVQ b_base+32(FP), R9
	MOVQ first+56(FP), AX
	MOVQ step+64(FP), R10
	LEAQ (R9)(AX*8), R9    // x₀
	MOVQ R9, DI            // xᵢ
	XORQ CX, CX            // i

row:
	VMOVUPD (DI), V0
	VMOVUPD VB(DI), V1
	VMOVUPD (2*VB)(DI), V2
	MOVQ    R9, DX         // xₚ
	XORQ    BX, BX         // p

term:
	VBROADCASTSD (SI)(BX*8), V3
	CMPQ         BX, CX
	JEQ          diagonal
	VFNMADD231PD (DX), V3, V0
	VFNMADD231PD VB(DX), V3, V1
	VFNMADD231PD (2*VB)(DX), V3, V2
	LEAQ         (DX)(R10*8), DX
	INCQ         BX
	JMP          term

diagonal:
	VMULPD  V3, V0, V0
	VMULPD  V3, V1, V1
	VMULPD  V3, V2, V2
	VMOVUPD V0, (DI)
	VMOVUPD V1, VB(DI)
	VMOVUPD V2, (2*VB)(DI)
	LEAQ    (DI)(R10*8), DI
	LEAQ    (SI)(R8*8), SI
	INCQ    CX
	CMPQ    CX, R8
	JLT     row
	VZEROUPPER
	RET
