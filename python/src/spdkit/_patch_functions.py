"""What stands in for the functions of pyriemann.geometry.

Each takes the parameters of pyRiemann's function, and gives its shape and type. It leaves a call to pyRiemann by returning
None, or by raising ValueError or TypeError. The functions that are not here gain by calling those that are.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from . import _functions, _geometry
from ._arrays import Sets
from ._covariances import estimator_name
from ._library import call

_ARRAYS = (np.ndarray, np.memmap)  # joblib hands large arrays to its workers as memory maps.
_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_NUMBERS = (float, int, np.float64, np.float32, np.int64)
_EPSILON = {dtype: float(np.finfo(dtype).eps) for dtype in _FLOATS}

# Under this many entries in all, the few NumPy calls of a cheap closed form cost no more than a call of the library.
_FEW_ENTRIES = 256

_TABLE_METRICS = (
    "riemann", "logeuclid", "logdet", "logchol", "wasserstein", "thompson", "kullback", "kullback_right", "kullback_sym",
    "euclid", "harmonic",
)  # fmt: skip


def is_floats(x: Any) -> bool:
    """Report whether x is a NumPy array of real floats, with two axes or more, and not empty."""
    return type(x) in _ARRAYS and x.dtype in _FLOATS and x.ndim >= 2 and x.size > 0


def is_stack(x: Any) -> bool:
    """Report whether x is such an array with three axes."""
    return is_floats(x) and x.ndim == 3


def _typed(result: Any, *operands: Any) -> Any:
    """Return float64 results in the type that NumPy's arithmetic on the operands gives."""
    return result if operands[0].itemsize == 8 else result.astype(np.result_type(*operands), copy=False)


# pyRiemann's matrix functions read the lower triangle and ours the upper, so these pass the transpose.


def _unary(function: Callable[[Any], Any], C: Any) -> Any:
    if not is_floats(C):
        return None
    result = function(C.mT)
    return _typed(result, C) if C.itemsize == 8 or result.max() < np.finfo(np.float32).max else None


def _powm(C: Any, alpha: Any) -> Any:
    """Go by the eigenvalues, since spdkit.powm rounds those near zero to zero, and pyRiemann does not."""
    if not is_floats(C) or type(alpha) not in _NUMBERS:
        return None
    values, vectors = _functions.eigh(C.mT)
    if not (values[..., 0] > _EPSILON[C.dtype] * values[..., -1]).all():
        return None
    return _typed((vectors * values[..., None, :] ** alpha) @ vectors.mT, C, alpha)


def _sqrtm(C: Any) -> Any:
    return _powm(C, 0.5)


def _distance(metric: str, fewest: int, A: Any, B: Any, squared: Any = False) -> Any:
    if not (is_floats(A) and is_floats(B)) or A.size < fewest > B.size:
        return None
    distances = _geometry.distance(A, B, metric, squared)
    return _typed(distances[:, 0] if (A.ndim, B.ndim) == (3, 2) else distances, A, B)


def distance_table(X: Any, Y: Any, metric: Any, squared: Any = False) -> Any:
    """Return all the distances from X to Y, or within X, as float64; or None."""
    if not (is_stack(X) and (Y is None or is_stack(Y)) and isinstance(metric, str) and metric in _TABLE_METRICS):
        return None
    if metric == "wasserstein":  # We take singular matrices here, and pyRiemann may give NaN. This refuses them.
        _functions.invsqrtm(X if Y is None else np.concatenate([X, Y]))
    return _geometry.pairwise_distance(X, Y, metric, squared)


def _pairwise_distance(X: Any, Y: Any = None, metric: Any = "riemann", squared: Any = False) -> Any:
    table = distance_table(X, Y, metric, squared)
    if table is None:
        return None
    return _typed(table, X, Y) if Y is not None and metric in ("euclid", "harmonic", "logchol", "logeuclid") else _typed(table, X)


def _mean(X: Any, metric: str, weights: Any, weighs_always: bool) -> Any:
    """Where pyRiemann always weighs, its default weights are float64, and so is the mean."""
    if not is_floats(X) or not (weights is None or (type(weights) in (*_ARRAYS, list, tuple) and np.ndim(weights) == 1)):
        return None
    mean = _geometry.mean(X, metric, weights)
    if X.itemsize == 8 or (weights is None and weighs_always):
        return mean
    return _typed(mean, X) if weights is None or np.asarray(weights).dtype in (np.float16, np.float32) else mean


def _mean_riemann(X: Any, *, tol: Any = 1e-8, maxiter: Any = 50, init: Any = None, sample_weight: Any = None) -> Any:
    # With other settings the answer is a point on the path of pyRiemann's solver, or comes with its warning.
    if init is not None or type(maxiter) is not int or maxiter < 50 or not 1e-10 <= tol <= 1e-8:
        return None
    return _mean(X, "riemann", sample_weight, True)


def _mean_logdet(X: Any, *, tol: Any = 1e-4, maxiter: Any = 50, init: Any = None, sample_weight: Any = None) -> Any:
    """The mean is the fixed point of M → the harmonic mean of (X + M)/2.

    pyRiemann stops at an absolute step of tol, which for small matrices is far from there, so this stops where it does.
    """
    if init is not None or not is_stack(X) or X.itemsize != 8 or X.size < _FEW_ENTRIES:
        return None
    mean = _mean(X, "euclid", sample_weight, True)
    for _ in range(0 if mean is None else maxiter):
        before, mean = mean, _geometry.mean(X + mean, "harmonic", sample_weight) / 2
        if np.linalg.norm(mean - before) <= tol:
            return mean
    return None


def _closed_mean(metric: str, fewest: int, X: Any, sample_weight: Any = None, **kwargs: Any) -> Any:
    return _mean(X, metric, sample_weight, False) if is_floats(X) and X.size >= fewest else None


def _mean_logchol(X: Any, sample_weight: Any = None, **kwargs: Any) -> Any:
    mean = _mean(X, "logchol", sample_weight, False)
    return None if mean is None else _typed(mean, X)


def _geodesic(metric: str, A: Any, B: Any, alpha: Any = 0.5) -> Any:
    if not (is_floats(A) and is_floats(B)) or A.shape != B.shape:
        return None
    if type(alpha) is np.ndarray:
        if alpha.shape != A.shape[:-2] or alpha.ndim == 0 or alpha.dtype not in _FLOATS:
            return None
    # Our ends are exact, and the potato would then take the logarithm of a distance of 0.
    elif not isinstance(alpha, (float, int)) or alpha in (0, 1):
        return None
    return _typed(_geometry.geodesic(A, B, alpha, metric), A, B, alpha)


def _is_riemann_at(Cref: Any, metric: Any) -> bool:
    return isinstance(metric, str) and metric == "riemann" and is_floats(Cref) and Cref.ndim == 2


def _tangent_space(X: Any, Cref: Any, *, metric: Any = "riemann") -> Any:
    if not (is_floats(X) and _is_riemann_at(Cref, metric)):
        return None
    return _typed(_geometry.tangent_space(X, Cref), X, Cref)


def _untangent_space(T: Any, Cref: Any, *, metric: Any = "riemann") -> Any:
    if not (type(T) in _ARRAYS and T.ndim and is_floats(T[None]) and _is_riemann_at(Cref, metric)):
        return None
    return _typed(_geometry.untangent_space(T, Cref), T, Cref)


def _gram(rows: Any, others: Any, reg: Any) -> Any:
    """Return the inner products of rows and others, with reg added to the diagonal."""
    products = rows @ others.T
    if reg is not None:
        products.flat[:: len(products) + 1] += reg
    return products


def _kernel_riemann(X: Any, Y: Any = None, *, Cref: Any = None, reg: Any = 1e-10) -> Any:
    """The kernel is the inner product of tangent vectors."""
    if not (is_stack(X) and (Y is None or is_stack(Y)) and (Cref is None or is_floats(Cref)) and type(reg) in _NUMBERS):
        return None
    base = _geometry.mean(X) if Cref is None else Cref
    vectors = _geometry.tangent_space(X, base)
    if Y is None:
        return _typed(_gram(vectors, vectors, reg), X, base)
    # scikit-learn's SVMs pass the training set as both.
    return _typed(_gram(vectors, vectors if Y is X else _geometry.tangent_space(Y, base), None), X, Y, base)


def _trace_kernel(Xt: Any, Y: Any, are_xy_equal: Any, reg: Any) -> Any:
    """tr(AB) is the inner product of the entries of A and Bᵀ, so one product of matrices gives them all."""
    if not (is_stack(Xt) and is_stack(Y) and type(reg) in _NUMBERS) or Xt.shape[1:] != Y.shape[:0:-1]:
        return None
    return _gram(Xt.reshape(len(Xt), -1), Y.mT.reshape(len(Y), -1), reg if are_xy_equal else None)


def _takes_trials(X: Any, estimator: Any, options: dict[str, Any]) -> bool:
    known = isinstance(estimator, str) and estimator in ("scm", "cov", "lwf", "oas")
    return known and not options and is_floats(X) and min(X.shape[-2:]) > 1


@cache
def _shrunk_type(estimator: str) -> Any:
    """Return the type that scikit-learn's shrinkage gives for float32, which depends on its version."""
    shrink = getattr(import_module("sklearn.covariance"), "oas" if estimator == "oas" else "ledoit_wolf")
    return shrink(np.eye(3, 2, dtype=np.float32))[0].dtype


def _covariances(X: Any, estimator: Any = "cov", **kwds: Any) -> Any:
    if not _takes_trials(X, estimator, kwds):
        return None
    if estimator == "scm" and X.size < 4 * _FEW_ENTRIES and X.itemsize == 8:  # The definition is quicker than a call.
        centred = X - X.sum(axis=-1, keepdims=True) / X.shape[-1]
        return centred @ centred.mT / X.shape[-1]
    # This is spdkit.covariances without its warning about units, which pyRiemann does not give.
    x = Sets(X, "X")
    out = np.empty((*x.axes, x.features, x.features))
    call("covariances", out, estimator_name(estimator), x, work=x.work, operands=[x.operand])
    return out.astype(_shrunk_type(estimator), copy=False) if X.itemsize == 4 and estimator in ("lwf", "oas") else out


def _covariance(estimator: str, X: Any, **kwds: Any) -> Any:
    return _covariances(X, estimator, **kwds) if is_floats(X) and X.ndim == 2 else None


def _covariances_with_prototype(X: Any, P: Any, estimator: Any = "cov", **kwds: Any) -> Any:
    if not (_takes_trials(X, estimator, kwds) and is_floats(P) and P.ndim == 2):
        return None
    return _covariances(np.concatenate([np.broadcast_to(P, X.shape[:-2] + P.shape), X], axis=-2), estimator)


def _block_covariances(X: Any, blocks: Any, estimator: Any = "cov", **kwds: Any) -> Any:
    if not _takes_trials(X, estimator, kwds) or sum(blocks) != X.shape[-2] or min(blocks) < 2:
        return None
    out, end = np.zeros(X.shape[:-1] + X.shape[-2:-1], X.dtype), 0
    for size in blocks:
        block = slice(end, end + size)
        out[..., block, block] = _covariances(X[..., block, :], estimator)
        end += size
    return out


_BY_MODULE: dict[str, dict[str, Callable[..., Any]]] = {
    "base": {
        "logm": partial(_unary, _functions.logm),
        "expm": partial(_unary, _functions.expm),
        "invsqrtm": partial(_unary, _functions.invsqrtm),
        "sqrtm": _sqrtm,
        "powm": _powm,
    },
    "distance": {
        **{f"distance_{m}": partial(_distance, m, 0) for m in ("riemann", "logeuclid", "logchol", "thompson", "kullback_sym")},
        **{f"distance_{m}": partial(_distance, m, _FEW_ENTRIES) for m in ("logdet", "kullback", "harmonic")},
        "pairwise_distance": _pairwise_distance,
    },
    "mean": {
        "mean_riemann": _mean_riemann,
        "mean_logdet": _mean_logdet,
        "mean_logeuclid": partial(_closed_mean, "logeuclid", 0),
        "mean_kullback_sym": partial(_closed_mean, "kullback_sym", 0),
        "mean_logchol": _mean_logchol,
        "mean_harmonic": partial(_closed_mean, "harmonic", _FEW_ENTRIES),
    },
    "geodesic": {f"geodesic_{m}": partial(_geodesic, m) for m in ("riemann", "logeuclid")},
    "tangentspace": {"tangent_space": _tangent_space, "untangent_space": _untangent_space},
    "kernel": {"kernel_riemann": _kernel_riemann, "_apply_matrix_kernel": _trace_kernel},
    "covariance": {
        "covariances": _covariances,
        "covariances_EP": _covariances_with_prototype,
        "block_covariances": _block_covariances,
        "_lwf": partial(_covariance, "lwf"),
        "_oas": partial(_covariance, "oas"),
    },
}

REPLACEMENTS = {f"pyriemann.geometry.{module}:{name}": f for module, names in _BY_MODULE.items() for name, f in names.items()}
