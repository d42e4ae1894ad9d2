"""Distances, means, geodesics and tangent spaces.

A metric is "riemann", "logeuclid", "logdet" (or "stein"), "wasserstein", "logchol", "thompson", "kullback" (or "kl"),
"kullback_right", "kullback_sym" (or "jeffreys"), "euclid" or "harmonic".
"""

import ctypes
import math
import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Integers, Matrices, Vectors, doubles, real
from ._library import InputError, call

# pyRiemann's names for the metrics, where they differ.
_METRICS = {"logdet": "stein", "kullback": "kl", "kullback_sym": "jeffreys"}


def metric_name(metric: str) -> str:
    """Return the library's name for a metric."""
    return _METRICS.get(str(metric), str(metric))


def _paired(A: ArrayLike, B: ArrayLike, more: tuple[int, ...] = ()) -> tuple[Matrices, Matrices, tuple[int, ...]]:
    """Broadcast the leading axes of A and B, and more. One matrix alone is not repeated."""
    given = {"A": real(A, "A"), "B": real(B, "B")}
    axes = np.broadcast_shapes(*(x.shape[:-2] for x in given.values()), more)
    a, b = (
        Matrices(x if math.prod(x.shape[:-2]) == 1 else np.broadcast_to(x, axes + x.shape[-2:]), name)
        for name, x in given.items()
    )
    return a, b, axes


def distance(A: ArrayLike, B: ArrayLike, metric: str = "riemann", squared: bool = False) -> Floats:
    """Return the distance from each matrix of A to the same one of B. Their leading axes are broadcast.

    As in pyRiemann, n matrices against a single one give a column, (n, 1).
    """
    a, b, axes = _paired(A, B)
    out = np.empty((*axes, 1) if (len(a.axes), len(b.axes)) == (1, 0) else axes)
    if metric == "kullback_right":
        a, b, metric = b, a, "kullback"
    if out.size:
        name = "distances" if 1 in (a.n, b.n) and a.n != b.n else "paired_distances"
        call(name, out, metric_name(metric), a, b, work=a.work + b.work, operands=[a.operand, b.operand])
    return np.square(out) if squared else out[()]


def pairwise_distance(X: ArrayLike, Y: ArrayLike | None = None, metric: str = "riemann", squared: bool = False) -> Floats:
    """Return the distances from every matrix of X to every one of Y, or of X, with X's leading axes and then Y's."""
    x = Matrices(X, "X")
    y = x if Y is None else Matrices(Y, "Y")
    a, b = (y, x) if metric == "kullback_right" else (x, y)
    out = np.empty((a.n, b.n))
    if out.size:
        name = "kl" if metric == "kullback_right" else metric_name(metric)
        call("distances", out, name, a, None if Y is None else b, work=a.work * b.n, operands=[a.operand, b.operand])
    out = (out.T if metric == "kullback_right" else out).reshape(x.axes + y.axes)
    return np.square(out, out=out) if squared else out


def _inverses(x: Matrices) -> Matrices:
    out = np.empty(x.array.shape)
    call("apply", out, "inv", 0.0, x, work=x.work, operands=[x.operand])
    return Matrices(out, x.operand[0])


def nearest_neighbors(X: ArrayLike, Y: ArrayLike, n_neighbors: int = 1, metric: str = "riemann") -> tuple[Floats, Integers]:
    """Return, for each matrix of X, the distances and indices of its nearest among the n matrices of Y, nearest first.

    They are exact, and no table of all the distances is made. Of matrices equally far, the earlier comes first.
    """
    x, y, k = Matrices(X, "X"), Matrices(Y, "Y", axes=1), operator.index(n_neighbors)
    if not 1 <= k <= y.n:
        raise InputError(f"n_neighbors is {k}, and Y holds {y.n} matrices")
    distances, indices = np.empty((*x.axes, k)), np.empty((*x.axes, k), np.int64)
    if x.n and metric == "kullback_right":  # The divergence of B from A is that of A⁻¹ from B⁻¹.
        x, y, metric = _inverses(x), _inverses(y), "kullback"
    if x.n:
        call("nearest", indices, distances, metric_name(metric), x, y, k, work=x.work * y.n, operands=[x.operand, y.operand])
    return distances, indices


def mean(X: ArrayLike, metric: str = "riemann", sample_weight: ArrayLike | None = None) -> Floats:
    """Return the mean of the n matrices in X, (..., n, d, d), for each place on the axes before them."""
    given = real(X, "X")
    if given.ndim < 3:
        raise InputError(f"X has the shape {given.shape}, and must be several matrices: (..., n, d, d)")
    weights = None if sample_weight is None else doubles(sample_weight, "sample_weight")
    if weights is not None and weights.shape != given.shape[-3:-2]:
        raise InputError(f"sample_weight has the shape {weights.shape}, and there are {given.shape[-3]} matrices")
    out = np.empty(given.shape[:-3] + given.shape[-2:])
    for place in np.ndindex(given.shape[:-3] if out.size else (0,)):
        x = Matrices(given[place], f"X{list(place) or ''}")
        call("mean", out[place], metric_name(metric), x, weights, work=10 * x.work, operands=[x.operand])
    return out


def mean_pass(X: ArrayLike, metric: str, earlier: Sequence[Floats]) -> tuple[Floats, bool]:
    """Return a part's numbers for the next pass of a mean and False, or the mean and True. See spdkit_mean_pass."""
    x, length = Matrices(X, "X", axes=1), ctypes.c_int64()
    out, lengths = np.empty(2 * x.d * x.d + 1), np.array([len(e) for e in earlier], np.int64)
    arguments = (metric_name(metric), x, np.concatenate([*earlier, [0.0]]), lengths, len(earlier))
    call("mean_pass", out, ctypes.byref(length), *arguments, work=x.work, operands=[x.operand])
    return (out[: length.value], False) if length.value else (out[: x.d * x.d].reshape(x.d, x.d), True)


def geodesic(A: ArrayLike, B: ArrayLike, alpha: ArrayLike, metric: str = "riemann") -> Floats:
    """Return the point at alpha on the shortest path from A, at 0, to B, at 1. Leading axes are broadcast, alpha's too."""
    a, b, axes = _paired(A, B, np.shape(alpha))
    out, t = np.empty((*axes, a.d, a.d)), doubles(np.broadcast_to(alpha, axes), "alpha")
    if out.size:
        call("geodesics", out, metric_name(metric), a, b, t, t.size, work=4 * out.size * a.d, operands=[a.operand, b.operand])
    return out


def tangent_space(X: ArrayLike, Cref: ArrayLike, *, metric: str = "riemann") -> Floats:
    """Return the tangent vector at Cref of each matrix: an upper triangle by rows, times √2 off the diagonal."""
    x, base = Matrices(X, "X"), Matrices(Cref, "Cref", axes=0)
    out = np.empty((*x.axes, x.d * (x.d + 1) // 2))
    if out.size:
        call("tangent", out, metric_name(metric), x, base, work=x.work, operands=[x.operand, base.operand])
    return out


def untangent_space(T: ArrayLike, Cref: ArrayLike, *, metric: str = "riemann") -> Floats:
    """Return the matrix of each tangent vector at Cref: the inverse of `tangent_space`."""
    x, base = Vectors(T, "T"), Matrices(Cref, "Cref", axes=0)
    out = np.empty((*x.axes, base.d, base.d))
    if out.size:
        call("untangent", out, metric_name(metric), x, base, work=out.size * base.d, operands=[x.operand, base.operand])
    return out
