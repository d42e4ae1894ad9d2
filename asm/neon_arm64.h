// Arithmetic on two float64 lanes, which Go's assembler lacks. Registers are
// given by number, so that macros can compute them, with the destination last.
//
// To check an encoding, give the instruction in its comment to
//
//	llvm-mc -triple=aarch64 -show-encoding

#define ENCODE(op, m, n, d) WORD $((op) | ((m)<<16) | ((n)<<5) | (d))

#define FADD(m, n, d)  ENCODE(0x4e60d400, m, n, d) // fadd  vd.2d, vn.2d, vm.2d
#define FSUB(m, n, d)  ENCODE(0x4ee0d400, m, n, d) // fsub  vd.2d, vn.2d, vm.2d
#define FMUL(m, n, d)  ENCODE(0x6e60dc00, m, n, d) // fmul  vd.2d, vn.2d, vm.2d
#define FDIV(m, n, d)  ENCODE(0x6e60fc00, m, n, d) // fdiv  vd.2d, vn.2d, vm.2d
#define FMIN(m, n, d)  ENCODE(0x4ee0f400, m, n, d) // fmin  vd.2d, vn.2d, vm.2d
#define FMAX(m, n, d)  ENCODE(0x4e60f400, m, n, d) // fmax  vd.2d, vn.2d, vm.2d
#define FCMGT(m, n, d) ENCODE(0x6ee0e400, m, n, d) // fcmgt vd.2d, vn.2d, vm.2d
#define FSQRT(n, d)    ENCODE(0x6ee1f800, 0, n, d) // fsqrt vd.2d, vn.2d

// By element: both lanes of n are multiplied by lane i of m.
#define FMUL_BY(m, i, n, d) ENCODE(0x4fc09000 | ((i)<<11), m, n, d) // fmul vd.2d, vn.2d, vm.d[i]
#define FMLA_BY(m, i, n, d) ENCODE(0x4fc01000 | ((i)<<11), m, n, d) // fmla vd.2d, vn.2d, vm.d[i]

// CLEAR takes register names.
#define CLEAR(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16
