// Arithmetic on two float64 lanes, which Go's assembler lacks. Registers are
// given by number, so that macros can compute them, with the destination last.
// FMLA, which Go has as VFMLA, is here for that reason alone.
//
// To check an encoding, give the instruction in its comment to
//
//	llvm-mc -triple=aarch64 -show-encoding

#define ENCODE(op, m, n, d) WORD $((op) | ((m)<<16) | ((n)<<5) | (d))

#define FADD(m, n, d)  ENCODE(0x4e60d400, m, n, d) // fadd  vd.2d, vn.2d, vm.2d
#define FSUB(m, n, d)  ENCODE(0x4ee0d400, m, n, d) // fsub  vd.2d, vn.2d, vm.2d
#define FMLA(m, n, d)  ENCODE(0x4e60cc00, m, n, d) // fmla  vd.2d, vn.2d, vm.2d
#define FMAX(m, n, d)  ENCODE(0x4e60f400, m, n, d) // fmax  vd.2d, vn.2d, vm.2d
#define FADDP(m, n, d) ENCODE(0x6e60d400, m, n, d) // faddp vd.2d, vn.2d, vm.2d
#define FMAXP(m, n, d) ENCODE(0x6e60f400, m, n, d) // fmaxp vd.2d, vn.2d, vm.2d
#define FABS(n, d)     ENCODE(0x4ee0f800, 0, n, d) // fabs  vd.2d, vn.2d

// By element: both lanes of n are multiplied by lane i of m.
#define FMUL_BY(m, i, n, d) ENCODE(0x4fc09000 | ((i)<<11), m, n, d) // fmul vd.2d, vn.2d, vm.d[i]
#define FMLA_BY(m, i, n, d) ENCODE(0x4fc01000 | ((i)<<11), m, n, d) // fmla vd.2d, vn.2d, vm.d[i]
#define FMLS_BY(m, i, n, d) ENCODE(0x4fc05000 | ((i)<<11), m, n, d) // fmls vd.2d, vn.2d, vm.d[i]

// CLEAR takes register names.
#define CLEAR(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16
