//go:build !purego

// The width-independent routines in AVX2. The package comment explains the
// vocabulary.

#include "textflag.h"

#define VL 4
#define VB 32

#define V0 Y0
#define V1 Y1
#define V2 Y2
#define V3 Y3
#define V4 Y4
#define V5 Y5
#define V6 Y6
#define V7 Y7
#define V8 Y8
#define V9 Y9
#define V10 Y10
#define V11 Y11
#define M0 Y12
#define M1 Y13
#define M2 Y14
#define M3 Y15

DATA laneIndex<>+0(SB)/8, $0
DATA laneIndex<>+8(SB)/8, $1
DATA laneIndex<>+16(SB)/8, $2
DATA laneIndex<>+24(SB)/8, $3
GLOBL laneIndex<>(SB), RODATA|NOPTR, $32

#define TAIL(n) VMOVQ n, X15; VPBROADCASTQ X15, M3; VPCMPGTQ laneIndex<>(SB), M3, M3
#define LOADT(mem, v) VMASKMOVPD mem, M3, v
#define STORET(v, mem) VMASKMOVPD v, M3, mem
#define SELECT(m, t, f, dst) VBLENDVPD m, t, f, dst
#define KEEP(m, v, dst) VANDPD v, m, dst
#define MAND(a, b, dst) VANDPD a, b, dst
#define MMOVE(a, dst) VMOVAPD a, dst
#define MZERO(m) VXORPD m, m, m
#define MTEST(m) VTESTPD m, m
#define FOLD(op, v, y, x) \
	VEXTRACTF128 $1, y, X11; op X11, x, x; \
	VUNPCKHPD x, x, X11; op X11, x, x

#define FN_SOLVE ·solveAVX2
#define FN_COPY ·copyAVX2
#define FN_DOT ·dotAVX2
#define FN_SQ_DIST ·sqDistAVX2
#define FN_MAX_ABS ·maxAbsAVX2
#define FN_SCALE ·scaleAVX2
#define FN_AXPY ·axpyAVX2
#define FN_AXPY2 ·axpy2AVX2
#define FN_AXPY_DOT ·axpyDotAVX2
#define FN_DOT_AXPY ·dotAxpyAVX2
#define FN_LOG ·logAVX2
#define FN_EXP ·expAVX2
#define FN_SECULAR_SUMS ·secularSumsAVX2
#define FN_SECULAR_WEIGHTS ·secularWeightsAVX2
#define FN_SECULAR_VECTOR ·secularVectorAVX2
#define FN_LANE_SCALE ·laneScaleAVX2
#define FN_LANE_REFLECTOR ·laneReflectorAVX2
#define FN_LANE_SIMILAR ·laneSimilarAVX2
#define FN_LANE_REFLECT ·laneReflectAVX2
#define FN_LANE_QL ·laneQLAVX2
#define FN_LANE_ROTATE ·laneRotateAVX2
#define FN_LANE_ROW ·laneRowAVX2

#include "constants_amd64.h"
#include "vector_amd64.h"
#include "panel_amd64.h"
#include "logexp_amd64.h"
#include "secular_amd64.h"
#include "lane_reduce_amd64.h"
#include "lane_ql_amd64.h"
#include "lane_jacobi_amd64.h"
