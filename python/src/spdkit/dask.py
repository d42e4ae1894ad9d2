"""Distances, neighbours and means of Dask arrays, (n, d, d), that fit on no single worker.

Every task is a pure function of one or two blocks, so Dask runs a lost one again. The other functions of spdkit
work in `map_blocks` as they are.
"""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dask
import dask.array as da
import numpy as np

from . import _geometry
from ._arrays import Floats
from ._library import InputError

__all__ = ["mean", "nearest_neighbors", "pairwise_distance"]


def _blocks(X: Any, name: str) -> tuple[Any, Any]:
    """Return X in blocks of whole matrices, none empty, and the index at which each starts."""
    x = da.asarray(X)
    if x.ndim != 3 or x.shape[1] != x.shape[2] or not x.size > 0:
        raise InputError(f"{name} has the shape {x.shape}, and must be one or more square matrices, of a known number: (n, d, d)")
    x = x.rechunk((tuple(n for n in x.chunks[0] if n), -1, -1))
    return x, da.from_array(np.cumsum((0, *x.chunks[0][:-1])), chunks=1)


@contextmanager
def _placed(**starts: Any) -> Iterator[None]:
    """Make an error about a block count its items from the start of the whole array."""
    try:
        yield
    except InputError as error:
        if error.argument in starts:
            start = int(starts[error.argument].item())
            error.indices = error.indices + start
            cause = str(error).partition(": ")[2]
            error.args = (f"{error.argument}[{error.indices[0, 0]}]: in the block that starts at {start}, {cause}",)
        raise


def _table(x: Floats, x_start: Any, y: Floats, y_start: Any, metric: str, squared: bool, same: bool) -> Floats:
    with _placed(X=x_start, Y=y_start):
        return _geometry.pairwise_distance(x, None if same and x_start == y_start else y, metric, squared)


def _pairs(task: Any, X: tuple[Any, Any], Y: tuple[Any, Any], **options: Any) -> Any:
    operands = (X[0], "iab", X[1], "i", Y[0], "jcd", Y[1], "j")
    return da.blockwise(task, "ij", *operands, align_arrays=False, concatenate=True, meta=np.empty((0, 0)), **options)


def pairwise_distance(X: Any, Y: Any = None, metric: str = "riemann", squared: bool = False) -> Any:
    """Return the lazy table of distances from X to Y, or to X, with a block for each two blocks."""
    x = _blocks(X, "X")
    y = x if Y is None else _blocks(Y, "Y")
    chunks = {"i": x[0].chunks[0], "j": y[0].chunks[0]}
    return _pairs(_table, x, y, metric=metric, squared=squared, same=Y is None, adjust_chunks=chunks)


def _search(x: Floats, x_start: Any, y: Floats, y_start: Any, k: int, metric: str) -> Any:
    with _placed(X=x_start, Y=y_start):
        distances, indices = _geometry.nearest_neighbors(x, y, min(k, len(y)), metric)
    # As distance + index·i, candidates sort by distance and then by index.
    return distances + 1j * (indices + y_start)


def nearest_neighbors(X: Any, Y: Any, n_neighbors: int = 1, metric: str = "riemann") -> tuple[Any, Any]:
    """Return the lazy distances and indices of `spdkit.nearest_neighbors`. Pass both to one `dask.compute`."""
    x, y, k = _blocks(X, "X"), _blocks(Y, "Y"), operator.index(n_neighbors)
    if not 1 <= k <= len(y[0]):
        raise InputError(f"n_neighbors is {k}, and Y holds {len(y[0])} matrices")
    chunks = {"i": x[0].chunks[0], "j": tuple(min(k, n) for n in y[0].chunks[0])}
    nearest = da.topk(_pairs(_search, x, y, k=k, metric=metric, adjust_chunks=chunks, dtype=complex), -k, axis=1)
    return nearest.real, nearest.imag.astype(np.int64)


def _pass(x: Floats, start: Any, metric: str, earlier: tuple[Floats, ...]) -> Floats:
    with _placed(X=start):
        numbers, done = _geometry.mean_pass(x, metric, earlier)
    if done:
        raise RuntimeError("the workers disagree about a mean; give them one version of spdkit, and one SPDKIT_BACKEND")
    return len(x) * numbers


def mean(X: Any, metric: str = "riemann") -> Floats:
    """Compute the mean of X now. An iterative one reads X about ten times, so persist X if the cluster can hold it."""
    x, starts = _blocks(X, "X")
    blocks, earlier = list(zip(x.to_delayed().ravel(), starts.compute(scheduler="sync"), strict=True)), list[Floats]()
    while True:
        result, done = _geometry.mean_pass(np.eye(x.shape[1])[None], metric, earlier)
        if done:
            return result
        known = dask.delayed(tuple(earlier), traverse=False)
        sums = [dask.delayed(_pass)(block, start, metric, known) for block, start in blocks]
        while len(sums) > 1:
            sums = [dask.delayed(sum)(sums[i : i + 16]) for i in range(0, len(sums), 16)]
        earlier.append(sums[0].compute() / len(x))
