// Constants, each repeated across 64 bytes to serve as a memory operand.

#define SPLAT(name, v) \
	DATA name+0(SB)/8, v; DATA name+8(SB)/8, v; DATA name+16(SB)/8, v; DATA name+24(SB)/8, v;  \
	DATA name+32(SB)/8, v; DATA name+40(SB)/8, v; DATA name+48(SB)/8, v; DATA name+56(SB)/8, v; \
	GLOBL name(SB), RODATA|NOPTR, $64

SPLAT(half<>, $0.5)
SPLAT(one<>, $1.0)
SPLAT(two<>, $2.0)
SPLAT(signBit<>, $0x8000000000000000)
SPLAT(absBits<>, $0x7fffffffffffffff)
SPLAT(exponentBits<>, $0x7ff0000000000000)
SPLAT(fractionBits<>, $0x000fffffffffffff)
SPLAT(minNormal<>, $0x0010000000000000)

// The thresholds of package micro: 2⁻⁶⁰⁰, 2⁻¹⁰⁶ and 2⁻²⁰⁸.
SPLAT(tinySquare<>, $0x1a70000000000000)
SPLAT(splitRelative<>, $0x3950000000000000)
SPLAT(splitFloor<>, $0x32f0000000000000)
#define SWEEPS_PER_VALUE 32

// Predicates of VCMPPD, all false on NaN.
#define IS_EQ $0x00
#define IS_LT $0x11
#define IS_NE $0x0c
#define IS_GT $0x1e

#define ZERO(v) VXORPD v, v, v
