"""What stands in for the loops over single matrices in pyRiemann's estimators.

These rely on its private names, so they are used only with the tested version. They decline a call as those in
_patch_functions.py do.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

import numpy as np

from . import _functions, _geometry
from ._patch_functions import distance_table, is_stack


def _run_in_turn(tasks: Iterable[Any]) -> list[Any]:
    return [function(*args, **kwargs) for function, args, kwargs in tasks]


def _parallel(*, n_jobs: Any) -> Any:
    """Setting up joblib for one job costs more than a small mean does."""
    return _run_in_turn if n_jobs == 1 else None


def _distances_to_centroids(self: Any, X: Any) -> Any:
    """One table, where there was a call for each centroid, or for each training matrix of the nearest neighbours."""
    table = distance_table(X, self.covmeans_, self._metric_dist)
    return None if table is None else table.astype(np.result_type(X, self.covmeans_), copy=False)


def _commonest(X: Any, axis: Any = 1) -> Any:
    """Return the commonest label in each row, and the least of those that tie."""
    if type(X) is not np.ndarray or X.ndim != 2 or axis != 1 or X.dtype.kind not in "iub" or not X.size:
        return None
    labels, codes = np.unique(X, return_inverse=True)
    cells = codes.reshape(X.shape) + len(labels) * np.arange(len(X))[:, None]
    votes = np.bincount(cells.ravel(), minlength=len(X) * len(labels))
    return labels[votes.reshape(len(X), -1).argmax(axis=1)]


def _distances_to_hull(self: Any, A: Any, B: Any) -> Any:
    """Both metrics are Euclidean in the entries, of the matrices or their logarithms, so the hull is one of vectors."""
    if not (is_stack(A) and is_stack(B) and A.itemsize == B.itemsize == 8 and self.metric in ("euclid", "logeuclid")):
        return None
    if self.metric == "logeuclid":
        A, B = _functions.logm(A), _functions.logm(B)
    corners, points = A.reshape(len(A), -1), B.reshape(len(B), -1)
    transposes = A.mT.reshape(len(A), -1).T
    gram = corners @ transposes
    weights = np.array([self._find_weights_to_convex_hull(gram, products) for products in points @ transposes])
    nearest = weights @ corners / weights.sum(axis=1, keepdims=True)
    return np.linalg.norm(nearest - points, axis=1, keepdims=True)


def _shrink(self: Any, X: Any) -> Any:
    """Return (1 − a)·C + a·tr(C)/d·I for each matrix."""
    amount = self.shrinkage
    if not (is_stack(X) and X.shape[1] == X.shape[2] and isinstance(amount, float) and 0 <= amount <= 1 and np.isfinite(X).all()):
        return None
    out, diagonal = np.asarray(X * (1 - amount), X.dtype), np.arange(X.shape[1])
    out[:, diagonal, diagonal] += amount * X[:, diagonal, diagonal].mean(axis=1, keepdims=True)
    return out


def _select_electrodes(self: Any, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
    """Drop, one at a time, the channel without which the means of the classes lie farthest apart."""
    if y is None or not is_stack(X) or X.itemsize != 8 or self.nelec < 1:
        return None
    if not isinstance(self.metric, str) or self.metric not in ("riemann", "logeuclid"):
        return None
    means = import_module("pyriemann.classification").MDM(self.metric, self.n_jobs).fit(X, y, sample_weight).covmeans_
    kept, separations = np.arange(X.shape[1]), []
    while len(kept) > self.nelec:
        choices = np.broadcast_to(kept, (len(kept), len(kept)))[~np.eye(len(kept), dtype=bool)].reshape(len(kept), -1)
        totals = np.zeros(len(kept))
        # The choices are taken a few at a time, since all of them would hold d³ numbers for each class.
        for start in range(0, len(kept), 32):
            some = choices[start : start + 32]
            reduced = means[:, some[:, :, None], some[:, None, :]]
            for i in range(1, len(means)):
                totals[start : start + 32] += _geometry.distance(reduced[:i], reduced[i], self.metric).sum(axis=0)
        kept = choices[totals.argmax()]
        separations.append(totals.max())
    self.covmeans_, self.dist_, self.subelec_ = means, separations, kept.tolist()
    return self


def _student_affinities(X: Any, metric: Any) -> Any:
    """Return t-SNE's affinities, 1/(1 + d²) between distinct points scaled to a sum of 1, and the squared distances."""
    squares = distance_table(X, None, metric, squared=True)
    if squares is None or X.itemsize != 8:
        return None
    affinities = 1 / (1 + squares)
    np.fill_diagonal(affinities, 0)
    return affinities / affinities.sum(), squares


def _tsne_gradient(Y: Any, P: Any, Q: Any, Dsq: Any, metric: Any) -> Any:
    """The gradient at Yᵢ is −4 Σⱼ (pᵢⱼ − qᵢⱼ)/(1 + dᵢⱼ²) Log(Yⱼ), with the logarithmic map at Yᵢ."""
    if metric != "riemann" or not is_stack(Y) or Y.itemsize != 8:
        return None
    roots, whiteners, pulls = _functions.sqrtm(Y), _functions.invsqrtm(Y)[:, None], (Q - P) / (1 + Dsq)
    sums, step = np.empty(Y.shape), max(1, 2**18 // Y.size)  # A step takes 2 MiB of logarithms.
    for start in range(0, len(Y), step):
        rows = slice(start, start + step)
        sums[rows] = np.einsum("ij,ijkl->ikl", pulls[rows], _functions.logm(whiteners[rows] @ Y @ whiteners[rows]))
    return 4 * roots @ sums @ roots


REPLACEMENTS: dict[str, Callable[..., Any]] = {
    "joblib:Parallel": _parallel,  # Only where pyRiemann's modules name it.
    "pyriemann.classification:MDM._predict_distances": _distances_to_centroids,
    "pyriemann.classification:_mode_2d": _commonest,
    "pyriemann.classification:NearestConvexHull._predict_distance": _distances_to_hull,
    "pyriemann.estimation:Shrinkage.transform": _shrink,
    "pyriemann.channelselection:ElectrodeSelection.fit": _select_electrodes,
    "pyriemann.embedding:_compute_jointprob_student": _student_affinities,
    "pyriemann.optimization.positive_definite:_riemannian_gradient": _tsne_gradient,
}
