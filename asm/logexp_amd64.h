// The logarithm and the exponential of every element of a slice.

// ln 2 in two parts; the first has 32 bits, so its product with an exponent is exact.
SPLAT(ln2High<>, $0.6931471803691238)
SPLAT(ln2Low<>, $1.9082149292705877e-10)
SPLAT(log2E<>, $1.4426950408889634)

// For a whole number k, the low bits of k + (2⁵² + 1023) are the exponent field of 2ᵏ.
SPLAT(twoTo52<>, $4503599627370496.0)
SPLAT(exponentBias<>, $4503599627371519.0)

SPLAT(fiftyTwo<>, $52.0)
SPLAT(rootHalf<>, $0x3fe6a09e667f3bcd)
SPLAT(oneLessRootHalf<>, $0x00095f619980c433) // the bits of 1 less those of √½

// 2/n
SPLAT(log3<>, $0.6666666666666666)
SPLAT(log5<>, $0.4)
SPLAT(log7<>, $0.2857142857142857)
SPLAT(log9<>, $0.2222222222222222)
SPLAT(log11<>, $0.18181818181818182)
SPLAT(log13<>, $0.15384615384615385)
SPLAT(log15<>, $0.13333333333333333)
SPLAT(log17<>, $0.11764705882352941)
SPLAT(log19<>, $0.10526315789473684)
SPLAT(log21<>, $0.09523809523809523)

// Beyond these the exponential is 0 or +Inf.
SPLAT(expLeast<>, $-750.0)
SPLAT(expMost<>, $710.0)

// 1/n!
SPLAT(exp3<>, $0.16666666666666666)
SPLAT(exp4<>, $0.041666666666666664)
SPLAT(exp5<>, $0.008333333333333333)
SPLAT(exp6<>, $0.001388888888888889)
SPLAT(exp7<>, $0.0001984126984126984)
SPLAT(exp8<>, $2.48015873015873e-05)
SPLAT(exp9<>, $2.7557319223985893e-06)
SPLAT(exp10<>, $2.755731922398589e-07)
SPLAT(exp11<>, $2.505210838544172e-08)
SPLAT(exp12<>, $2.08767569878681e-09)
SPLAT(exp13<>, $1.6059043836821613e-10)

// V3 = V3·V2 + c
#define HORNER(c) VFMADD213PD c(SB), V2, V3

// Set.Log. With x = 2ᵏ·(1 + f), √½ ≤ 1 + f < √2 and s = f/(2 + f),
// log(1 + f) = 2·atanh s = f − s·(f − R), where R = 2s²/3 + 2s⁴/5 + ….
TEXT FN_LOG(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX

next:
	CMPQ    CX, $VL
	JLT     short
	VMOVUPD (SI), V0

loaded:
	// Lift subnormal numbers by 2⁵².
	VCMPPD IS_LT, minNormal<>(SB), V0, M0
	VMULPD twoTo52<>(SB), V0, V1
	SELECT(M0, V1, V0, V0)
	KEEP(M0, fiftyTwo<>(SB), V5)

	// The addition carries into the exponent when the significand is √2 or more.
	VPADDQ oneLessRootHalf<>(SB), V0, V0
	VPSRLQ $52, V0, V4
	VORPD  twoTo52<>(SB), V4, V4
	VSUBPD exponentBias<>(SB), V4, V4
	VSUBPD V5, V4, V4                 // k
	VANDPD fractionBits<>(SB), V0, V0
	VPADDQ rootHalf<>(SB), V0, V0
	VSUBPD one<>(SB), V0, V0          // f

	VADDPD       two<>(SB), V0, V1
	VDIVPD       V1, V0, V1           // s
	VMULPD       V1, V1, V2
	VMOVUPD      log21<>(SB), V3
	HORNER(log19<>)
	HORNER(log17<>)
	HORNER(log15<>)
	HORNER(log13<>)
	HORNER(log11<>)
	HORNER(log9<>)
	HORNER(log7<>)
	HORNER(log5<>)
	HORNER(log3<>)
	VFNMADD213PD V0, V2, V3           // f − R
	VMULPD       ln2Low<>(SB), V4, V5
	VFNMADD231PD V1, V3, V5
	VADDPD       V5, V0, V0
	VFMADD231PD  ln2High<>(SB), V4, V0

	SUBQ    $VL, CX
	JLT     last
	VMOVUPD V0, (SI)
	ADDQ    $VB, SI
	JMP     next

short:
	TESTQ CX, CX
	JEQ   done
	TAIL(CX)
	LOADT((SI), V0)
	JMP   loaded

last:
	STORET(V0, (SI))

done:
	VZEROUPPER
	RET

// v = 2ᵛ for a whole number v.
#define POWER_OF_TWO(v) VADDPD exponentBias<>(SB), v, v; VPSLLQ $52, v, v

// v = the whole number nearest v: numbers near 1.5·2⁵² have no fraction.
SPLAT(rounder<>, $6755399441055744.0)
#define ROUND(v) VADDPD rounder<>(SB), v, v; VSUBPD rounder<>(SB), v, v

// Set.Exp. With x = k·ln 2 + r and |r| ≤ ½·ln 2, exp x = 2ᵏ·exp r. The power is
// applied in two halves, so that overflow and underflow happen only at the end.
TEXT FN_EXP(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX

next:
	CMPQ    CX, $VL
	JLT     short
	VMOVUPD (SI), V2

loaded:
	VMAXPD       expLeast<>(SB), V2, V2
	VMINPD       expMost<>(SB), V2, V2
	VMULPD       log2E<>(SB), V2, V4
	ROUND(V4)                           // k
	VFNMADD231PD ln2High<>(SB), V4, V2
	VFNMADD231PD ln2Low<>(SB), V4, V2   // r
	VMOVUPD      exp13<>(SB), V3
	HORNER(exp12<>)
	HORNER(exp11<>)
	HORNER(exp10<>)
	HORNER(exp9<>)
	HORNER(exp8<>)
	HORNER(exp7<>)
	HORNER(exp6<>)
	HORNER(exp5<>)
	HORNER(exp4<>)
	HORNER(exp3<>)
	HORNER(half<>)
	HORNER(one<>)
	HORNER(one<>)
	VMULPD       half<>(SB), V4, V5
	ROUND(V5)
	VSUBPD       V5, V4, V4
	POWER_OF_TWO(V4)
	POWER_OF_TWO(V5)
	VMULPD       V4, V3, V3
	VMULPD       V5, V3, V3

	SUBQ    $VL, CX
	JLT     last
	VMOVUPD V3, (SI)
	ADDQ    $VB, SI
	JMP     next

short:
	TESTQ CX, CX
	JEQ   done
	TAIL(CX)
	LOADT((SI), V2)
	JMP   loaded

last:
	STORET(V3, (SI))

done:
	VZEROUPPER
	RET
