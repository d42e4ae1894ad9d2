//go:build !purego

// The width-independent routines in AVX-512. The package comment explains the
// vocabulary.

#include "textflag.h"

#define VL 8
#define VB 64

#define V0 Z0
#define V1 Z1
#define V2 Z2
#define V3 Z3
#define V4 Z4
#define V5 Z5
#define V6 Z6
#define V7 Z7
#define V8 Z8
#define V9 Z9
#define V10 Z10
#define V11 Z11
#define M0 K1
#define M1 K2
#define M2 K3
#define M3 K4

#define TAIL(n) MOVQ $-1, AX; BZHIQ n, AX, AX; KMOVW AX, M3
#define LOADT(mem, v) VMOVUPD.Z mem, M3, v
#define STORET(v, mem) VMOVUPD v, M3, mem
#define SELECT(m, t, f, dst) VBLENDMPD t, f, m, dst
#define KEEP(m, v, dst) VMOVUPD.Z v, m, dst
#define MAND(a, b, dst) KANDW a, b, dst
#define MMOVE(a, dst) KMOVW a, dst
#define MZERO(m) KXORW m, m, m
#define MTEST(m) KORTESTB m, m
#define FOLD(op, v, y, x) \
	VEXTRACTF64X4 $1, v, Y11; op Y11, y, y; \
	VEXTRACTF128 $1, y, X11; op X11, x, x;  \
	VUNPCKHPD x, x, X11; op X11, x, x

#define FN_SOLVE ·solveAVX512
#define FN_COPY ·copyAVX512
#define FN_DOT ·dotAVX512
#define FN_SQ_DIST ·sqDistAVX512
#define FN_MAX_ABS ·maxAbsAVX512
#define FN_SCALE ·scaleAVX512
#define FN_AXPY ·axpyAVX512
#define FN_AXPY2 ·axpy2AVX512
#define FN_AXPY_DOT ·axpyDotAVX512
#define FN_DOT_AXPY ·dotAxpyAVX512
#define FN_LOG ·logAVX512
#define FN_EXP ·expAVX512
#define FN_SECULAR_SUMS ·secularSumsAVX512
#define FN_SECULAR_WEIGHTS ·secularWeightsAVX512
#define FN_SECULAR_VECTOR ·secularVectorAVX512
#define FN_LANE_SCALE ·laneScaleAVX512
#define FN_LANE_REFLECTOR ·laneReflectorAVX512
#define FN_LANE_SIMILAR ·laneSimilarAVX512
#define FN_LANE_REFLECT ·laneReflectAVX512
#define FN_LANE_QL ·laneQLAVX512
#define FN_LANE_ROTATE ·laneRotateAVX512
#define FN_LANE_ROW ·laneRowAVX512

#include "constants_amd64.h"
#include "vector_amd64.h"
#include "panel_amd64.h"
#include "logexp_amd64.h"
#include "secular_amd64.h"
#include "lane_reduce_amd64.h"
#include "lane_ql_amd64.h"
#include "lane_jacobi_amd64.h"
