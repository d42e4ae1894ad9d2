"""Cholesky factors, what they give, and congruences. All broadcast their leading axes, and give float64."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Matrices, OnError, Vectors, doubles, flags_of, real, spread
from ._library import InputError, call


def cholesky(C: ArrayLike, *, upper: bool = False, on_error: OnError = "raise") -> Floats:
    """Return the lower triangular L with L·Lᵀ = C for each positive definite matrix, or with upper its transpose."""
    x = Matrices(C, "C")
    out = np.empty(x.array.shape)
    if out.size:
        call("cholesky", out, x, work=x.work, operands=[x.operand], flags=flags_of(on_error))
    return out if upper else out.swapaxes(-1, -2)


def logdet(C: ArrayLike, *, on_error: OnError = "raise") -> Floats:
    """Return the logarithm of the determinant of each positive definite matrix."""
    x = Matrices(C, "C")
    out = np.empty(x.axes)
    if out.size:
        call("logdet", out, x, work=x.work, operands=[x.operand], flags=flags_of(on_error))
    return out[()]


def _with_vectors(what: str, C: ArrayLike, x: ArrayLike, on_error: OnError) -> Floats:
    matrices, vectors = real(C, "C"), np.atleast_1d(real(x, "x"))
    axes = np.broadcast_shapes(matrices.shape[:-2], vectors.shape[:-1])
    own = (1,) * (len(axes) - len(matrices.shape[:-2])) + matrices.shape[:-2]
    # The axes along which a matrix is shared go last, so that it is factored once for all its vectors.
    order = [*sorted(range(len(axes)), key=lambda axis: own[axis] == 1), len(axes)]
    a, rows = Matrices(matrices, "C"), Vectors(np.broadcast_to(vectors, axes + vectors.shape[-1:]).transpose(order), "x")
    out = np.empty((*rows.axes, 1 if what == "mahalanobis" else rows.d))
    if out.size:
        call("with_vectors", out, what, a, rows, work=a.work + rows.work, operands=[a.operand], flags=flags_of(on_error))
    return out.transpose(np.argsort(order))


def solve(C: ArrayLike, x: ArrayLike, *, on_error: OnError = "raise") -> Floats:
    """Return C⁻¹·x, for positive definite matrices (..., d, d) and vectors (..., d)."""
    return _with_vectors("solve", C, x, on_error)


def mahalanobis(C: ArrayLike, x: ArrayLike, squared: bool = False, *, on_error: OnError = "raise") -> Floats:
    """Return √(xᵀ·C⁻¹·x), or its square, for covariances (..., d, d) and vectors (..., d) less their means."""
    out = _with_vectors("mahalanobis", C, x, on_error)[..., 0]
    return (out if squared else np.sqrt(out, out=out))[()]


def correlate(C: ArrayLike, z: ArrayLike, *, on_error: OnError = "raise") -> Floats:
    """Return L·z, where L·Lᵀ = C. From standard normal vectors (..., d), those are samples with the covariance C."""
    return _with_vectors("correlate", C, z, on_error)


def congruence(M: ArrayLike, C: ArrayLike, *, on_error: OnError = "raise") -> Floats:
    """Return M·C·Mᵀ, for matrices (..., k, d) and symmetric ones (..., d, d)."""
    by, given = real(M, "M"), real(C, "C")
    if by.ndim < 2 or by.shape[-1:] != given.shape[-1:]:
        raise InputError(f"M has the shape {by.shape} and C {given.shape}; they must be (..., k, d) and (..., d, d)")
    axes, k = np.broadcast_shapes(by.shape[:-2], given.shape[:-2]), by.shape[-2]
    m, x, out = doubles(spread(by, axes), "M"), Matrices(spread(given, axes), "C"), np.empty((*axes, k, k))
    if out.size:
        count = math.prod(m.shape[:-2])
        call("congruence", out, m, count, k, x, work=out.size * x.d, operands=[("C", axes)], flags=flags_of(on_error))
    return out
