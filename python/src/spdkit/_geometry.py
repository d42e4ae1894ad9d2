"""Distances, means, geodesics and tangent spaces.

A metric is "riemann", "logeuclid", "logdet" (or "stein"), "wasserstein", "logchol", "thompson", "kullback" (or "kl"),
"kullback_right", "kullback_sym" (or "jeffreys"), "euclid" or "harmonic". With on_error="nan", an item that fails gives NaN in
place of an error.
"""

import ctypes
import math
import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Integers, Matrices, OnError, Vectors, doubles, flags_of, real, spread
from ._library import InputError, call

# pyRiemann's names for the metrics, where they differ.
_METRICS = {"logdet": "stein", "kullback": "kl", "kullback_sym": "jeffreys"}


def metric_name(metric: str) -> str:
    """Return the library's name for a metric."""
    return _METRICS.get(str(metric), str(metric))


def _paired(A: ArrayLike, B: ArrayLike, more: tuple[int, ...] = ()) -> tuple[Matrices, Matrices, tuple[int, ...]]:
    """Broadcast the leading axes of A and B, and more."""
    x, y = real(A, "A"), real(B, "B")
    axes = x.shape[:-2]
    if y.shape[:-2] != axes or more:
        axes = np.broadcast_shapes(axes, y.shape[:-2], more)
    return Matrices(spread(x, axes), "A"), Matrices(spread(y, axes), "B"), axes


def item_distances(A: ArrayLike, B: ArrayLike, metric: str, flags: int, threads: int | None = None) -> Floats:
    """Return the distances, with the broadcast leading axes of A and B."""
    a, b, axes = _paired(A, B)
    out = np.empty(axes)
    if metric == "kullback_right":
        a, b, metric = b, a, "kullback"
    if out.size:
        name = "distances" if 1 in (a.n, b.n) and a.n != b.n else "paired_distances"
        operands = [a.operand, b.operand]
        call(name, out, metric_name(metric), a, b, work=a.work + b.work, operands=operands, flags=flags, threads=threads)
    return out


def item_gradients(
    A: ArrayLike, B: ArrayLike, metric: str, wanted: Sequence[bool], flags: int, threads: int | None = None
) -> tuple[Floats, Floats, Floats]:
    """Return the squared distances and their gradients. One that is not wanted is empty."""
    a, b, axes = _paired(A, B)
    out, (of_a, of_b) = np.empty(axes), (np.empty((*axes, a.d, a.d) if given else 0) for given in wanted)
    if out.size:
        arguments = (*(x if x.size else None for x in (of_a, of_b)), metric_name(metric), a, b)
        work = 8 * max(a.work, b.work)
        call("gradients", out, *arguments, work=work, operands=[a.operand, b.operand], flags=flags, threads=threads)
    return out, of_a, of_b


def distance(
    A: ArrayLike, B: ArrayLike, metric: str = "riemann", squared: bool = False, *, on_error: OnError = "raise"
) -> Floats:
    """Return the distance from each matrix of A to the same one of B. Their leading axes are broadcast.

    As in pyRiemann, n matrices against a single one give a column, (n, 1).
    """
    x, y = real(A, "A"), real(B, "B")
    out = item_distances(x, y, metric, flags_of(on_error))
    if (x.ndim, y.ndim) == (3, 2):
        out = out[:, None]
    return (np.square(out, out=out) if squared else out)[()]


def distance_gradients(
    A: ArrayLike, B: ArrayLike, metric: str = "riemann", *, on_error: OnError = "raise"
) -> tuple[Floats, Floats, Floats]:
    """Return the squared distance of each pair, and its gradients with respect to A and to B. Leading axes are broadcast.

    The metric is "riemann", "logeuclid", "stein", "wasserstein", "euclid" or "harmonic".
    """
    squares, of_a, of_b = item_gradients(A, B, metric, (True, True), flags_of(on_error))
    return squares[()], of_a, of_b


def frechet_distance(X: ArrayLike, Y: ArrayLike) -> float:
    """Return the squared Fréchet distance between Gaussians fitted to two sets of samples × features, as in the FID.

    That is the squared distance between the means, plus the squared Wasserstein distance between the covariances,
    with the divisor n − 1. With no more samples than features, no covariance is formed.
    """
    x, y, out = Vectors(X, "X"), Vectors(Y, "Y"), np.empty(())
    if len(x.axes) != 1 or len(y.axes) != 1:
        raise InputError(f"X has the shape {x.array.shape} and Y {y.array.shape}; each must be (samples, features)")
    call("frechet", out, x, y, work=x.work + y.work, operands=[("X", ()), ("Y", ())])
    return float(out)


def pairwise_distance(
    X: ArrayLike, Y: ArrayLike | None = None, metric: str = "riemann", squared: bool = False, *, on_error: OnError = "raise"
) -> Floats:
    """Return the distances from every matrix of X to every one of Y, or of X, with X's leading axes and then Y's."""
    x = Matrices(X, "X")
    y = x if Y is None else Matrices(Y, "Y")
    a, b = (y, x) if metric == "kullback_right" else (x, y)
    out = np.empty((a.n, b.n))
    if out.size:
        name = "kl" if metric == "kullback_right" else metric_name(metric)
        second, operands = None if Y is None else b, [a.operand, b.operand]
        call("distances", out, name, a, second, work=a.work * b.n, operands=operands, flags=flags_of(on_error))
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


def mean(
    X: ArrayLike,
    metric: str = "riemann",
    sample_weight: ArrayLike | None = None,
    *,
    tol: float | None = None,
    maxiter: int | None = None,
    on_error: OnError = "raise",
) -> Floats:
    """Return the mean of the n matrices in X, (..., n, d, d), for each place on the axes before them.

    An iteration stops at a residual of tol, by default 1e-10, or where rounding stops it. It is an error if that takes more
    than maxiter passes, by default 500.
    """
    x = Matrices(X, "X")
    if not x.axes:
        raise InputError(f"X has the shape {x.array.shape}, and must be several matrices: (..., n, d, d)")
    if sample_weight is not None and np.shape(sample_weight) not in (x.axes, x.axes[-1:]):
        raise InputError(f"sample_weight has the shape {np.shape(sample_weight)}, and there are {x.axes[-1]} matrices")
    return _means(x, None, x.axes, metric, sample_weight, tol, maxiter, on_error)


def means(
    X: ArrayLike,
    indices: ArrayLike,
    metric: str = "riemann",
    sample_weight: ArrayLike | None = None,
    *,
    tol: float | None = None,
    maxiter: int | None = None,
    on_error: OnError = "raise",
) -> Floats:
    """Return many means at once, each over the matrices of X that a row of indices, (..., k), lists.

    The indices count through X's leading axes as if they were one, and -1 lists no matrix. sample_weight is broadcast
    against them, and a matrix of weight 0 has no effect. The rest is as in `mean`.
    """
    lists = np.asarray(indices)
    if lists.dtype.kind not in "iu" or not lists.ndim:
        raise InputError(f"indices holds {lists.dtype} in the shape {lists.shape}, and must be integers: (..., k)")
    listed = np.ascontiguousarray(lists, np.int64)
    return _means(Matrices(X, "X"), listed, lists.shape, metric, sample_weight, tol, maxiter, on_error)


def _means(
    x: Matrices,
    lists: Integers | None,
    shape: tuple[int, ...],
    metric: str,
    sample_weight: ArrayLike | None,
    tol: float | None,
    maxiter: int | None,
    on_error: OnError,
) -> Floats:
    if tol == 0 or maxiter == 0:
        raise InputError(f"tol is {tol} and maxiter is {maxiter}; each must be positive, or None")
    weights = None if sample_weight is None else doubles(np.broadcast_to(sample_weight, shape), "sample_weight")
    out, operands = np.empty((*shape[:-1], x.d, x.d)), [x.operand, ("the means", shape[:-1])]
    if out.size:
        sizes, stop = (math.prod(shape[:-1]), shape[-1]), (float(tol or 0), operator.index(maxiter or 0))
        arguments, work = (metric_name(metric), x, lists, weights, *sizes, *stop), 10 * out.size * shape[-1] * (x.d + 16)
        call("means", out, *arguments, work=work, operands=operands, flags=flags_of(on_error))
    return out


def mean_pass(X: ArrayLike, metric: str, earlier: Sequence[Floats]) -> tuple[Floats, bool]:
    """Return a part's numbers for the next pass of a mean and False, or the mean and True. See spdkit_mean_pass."""
    x, length = Matrices(X, "X", axes=1), ctypes.c_int64()
    out, lengths = np.empty(2 * x.d * x.d + 1), np.array([len(e) for e in earlier], np.int64)
    arguments = (metric_name(metric), x, np.concatenate([*earlier, [0.0]]), lengths, len(earlier))
    call("mean_pass", out, ctypes.byref(length), *arguments, work=x.work, operands=[x.operand])
    return (out[: length.value], False) if length.value else (out[: x.d * x.d].reshape(x.d, x.d), True)


def geodesic(A: ArrayLike, B: ArrayLike, alpha: ArrayLike, metric: str = "riemann", *, on_error: OnError = "raise") -> Floats:
    """Return the point at alpha on the shortest path from A, at 0, to B, at 1. Leading axes are broadcast, alpha's too."""
    t = doubles(alpha, "alpha")
    a, b, axes = _paired(A, B, t.shape)
    out, operands = np.empty((*axes, a.d, a.d)), [a.operand, b.operand]
    if out.size:
        name = "geodesics_at"
        at: list[float | Floats] = [t.item(0)]
        if t.size > 1:
            name, at = "geodesics", [doubles(np.broadcast_to(t, axes), "alpha"), math.prod(axes)]
        call(name, out, metric_name(metric), a, b, *at, work=4 * out.size * a.d, operands=operands, flags=flags_of(on_error))
    return out


def tangent_space(X: ArrayLike, Cref: ArrayLike, *, metric: str = "riemann", on_error: OnError = "raise") -> Floats:
    """Return the tangent vector at Cref of each matrix: an upper triangle by rows, times √2 off the diagonal."""
    x, base = Matrices(X, "X"), Matrices(Cref, "Cref", axes=0)
    out = np.empty((*x.axes, x.d * (x.d + 1) // 2))
    if out.size:
        call(
            "tangent",
            out,
            metric_name(metric),
            x,
            base,
            work=x.work,
            operands=[x.operand, base.operand],
            flags=flags_of(on_error),
        )
    return out


def untangent_space(T: ArrayLike, Cref: ArrayLike, *, metric: str = "riemann", on_error: OnError = "raise") -> Floats:
    """Return the matrix of each tangent vector at Cref: the inverse of `tangent_space`."""
    x, base = Vectors(T, "T"), Matrices(Cref, "Cref", axes=0)
    out = np.empty((*x.axes, base.d, base.d))
    if out.size:
        call(
            "untangent",
            out,
            metric_name(metric),
            x,
            base,
            work=out.size * base.d,
            operands=[x.operand, base.operand],
            flags=flags_of(on_error),
        )
    return out
