"""The patched functions against pyRiemann's own: values, shapes, types, warnings and errors."""

import functools
import itertools
import multiprocessing
import pickle
import pkgutil
import subprocess
import sys
import warnings

import joblib
import numpy as np
import pyriemann
import pytest
from conftest import spd
from numpy.testing import assert_allclose
from pyriemann.classification import MDM, SVC
from pyriemann.geometry import base, covariance, distance, geodesic, kernel, mean, median, tangentspace

import spdkit
from spdkit import _patch


@pytest.fixture(autouse=True)
def unpatched_afterwards():
    yield
    spdkit.unpatch_pyriemann()


def outcome(module, name, args, kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)  # They come from pyRiemann's dependencies.
        try:
            result = getattr(module, name)(*args, **kwargs)
        except Exception as error:
            result = error
    return result, {(w.category, str(w.message)) for w in caught}


def call(module, name, *args, **kwargs):
    return module, name, args, kwargs


def difference(arguments, ours, theirs):
    """Say how two outcomes differ, if they do."""
    (got, warns), (want, warned) = ours, theirs
    single = any(isinstance(a, np.ndarray) and a.dtype == np.float32 for a in arguments)
    if single:  # pyRiemann's own rounding keeps its solvers from their tolerance.
        warned, warns = ({w for w in ws if "Convergence" not in w[1]} for ws in (warned, warns))
    if type(got) is not type(want) or warns != warned:
        return f"{type(got)} with {warns}, not {type(want)} with {warned}"
    if isinstance(want, Exception):
        return str(got) != str(want) and f"{got}, not {want}"
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return f"{got.shape} {got.dtype}, not {want.shape} {want.dtype}"
    if not want.size:
        return None
    scale = np.abs(want[np.isfinite(want)]).max(initial=0)
    close = np.allclose(got, want, rtol=0, atol=(1e-4 if single else 2e-7) * scale, equal_nan=True)
    return not close and f"off by {np.abs(got - want).max()} in {scale}"


def compared(calls_of):
    """Make a test of a function that yields calls: each must end the same way, patched and unpatched."""

    @functools.wraps(calls_of)
    def test(**parameters):
        calls = list(calls_of(**parameters))
        theirs = [outcome(*c) for c in calls]
        spdkit.patch_pyriemann()
        faults = []
        for c, want in zip(calls, theirs, strict=True):
            arguments = [*c[2], *c[3].values()]
            if fault := difference(arguments, outcome(*c), want):
                shown = [f"{a.dtype}{a.shape}" if isinstance(a, np.ndarray) else str(a)[:20] for a in arguments]
                faults.append(f"{c[1]}{shown}: {fault}")
        assert calls and not faults, "\n".join(faults)

    return test


def variants(X):
    """Yield X as users have it, and spoilt."""
    upper = np.triu(np.ones(X.shape[-2:]), 1) / 20
    yield from (X, X.astype("f4"), X * 1e-12, np.asfortranarray(X), X.astype(">f8"), np.rint(X * 20).astype(int))
    yield from (
        X + 1j * (upper - np.tril(np.ones_like(upper), -1) / 20),
        X + upper,
        -X,
        X * np.nan,
        X * 0,
        X.tolist(),
        X[..., :1],
        X[:0],
        X.ravel(),
        None,
    )


@pytest.mark.parametrize("shape", [(1,), (2,), (5, 3), (2, 3, 22)])
@compared
def test_matrix_functions(shape):
    for X in [*variants(spd(*shape)), np.ones((3, 3)), np.diag([1.0, 0.0]), 200 * np.eye(2, dtype="f4"), 800 * np.eye(2)]:
        for name in ("logm", "expm", "sqrtm", "invsqrtm"):
            yield call(base, name, X)
        for alpha in (2, 0, -1, 0.3, np.float64(-0.5), np.full(shape[-1], 2.0), "a", None):
            yield call(base, "powm", X, alpha=alpha)


@pytest.mark.parametrize("metric", distance.distance_functions)
@pytest.mark.parametrize("d", [2, 9])
@compared
def test_distances(metric, d):
    for a, b in [((), ()), ((4,), ()), ((), (4,)), ((4,), (4,)), ((1,), ()), ((2, 4), (4,)), ((2, 1), (1, 4)), ((4,), (3,))]:
        A, B = spd(*a, d), spd(*b, d, seed=1)
        for s, t in itertools.product(("f8", "f4"), repeat=2):
            yield call(distance, "distance_" + metric, A.astype(s), B.astype(t), squared=s == t)
            yield call(distance, "distance", A.astype(s), B.astype(t), metric)
            yield call(distance, "pairwise_distance", A.astype(s), B.astype(t), metric, s == t)
    for X in variants(spd(4, d)):
        yield call(distance, "distance", X, spd(d, seed=1), metric)
        yield call(distance, "pairwise_distance", X, metric=metric)
    yield call(distance, "distance_" + metric, spd(4, d), spd(4, d + 1))


@compared
def test_metrics_that_are_not_names():
    X = spd(4, 3)
    for metric in ("stein", "kl", None, 42, {"mean": "riemann"}, lambda A, B, squared: np.abs(A - B).sum((-1, -2))):
        yield call(distance, "pairwise_distance", X, metric=metric)
        yield call(tangentspace, "tangent_space", X, X[0], metric=metric)


@pytest.mark.parametrize("metric", sorted(set(mean.mean_functions) - {"ale", "alm", "bmp", "cheap"}))
@pytest.mark.parametrize("d", [2, 9])
@compared
def test_means(metric, d):
    X, power = spd(5, d), [0.4] if metric in ("power", "poweuclid") else []
    for x in [*variants(X), X[0], X[:1], spd(2, 3, 4, d)]:
        yield call(mean, "gmean", x, *power, metric=metric)
    w = np.arange(5.0)
    for x in (X, X.astype("f4"), spd(2, 5, d)):
        for weights in (w, w.astype("f4"), [1, 2, 3, 4, 5], w > 1, w - 0.5, w * 0, w[:3], w[:, None], np.stack([w, w])):
            yield call(mean, "gmean", x, *power, metric=metric, sample_weight=weights)
    for options in ({"init": X[0]}, {"init": X}, {"maxiter": 0}, {"maxiter": 2}, {"tol": 0.1}, {"unknown": 1}):
        yield call(mean, "gmean", X, *power, metric=metric, **options)


@compared
def test_solvers_that_call_the_patched_functions():
    for name in ("mean_ale", "mean_alm", "mean_bmp", "mean_cheap", "nanmean_riemann"):
        yield call(mean, name, spd(3, 3))
    for X in (spd(6, 3), spd(1, 3), np.stack([spd(3)] * 3)):
        yield call(median, "median_riemann", X)


@pytest.mark.parametrize("metric", geodesic.geodesic_functions)
@compared
def test_geodesics(metric):
    for a, b in [((), ()), ((4,), ()), ((), (4,)), ((4,), (4,)), ((2, 4), (2, 4))]:
        for alpha in (0, 1, 0.3, -0.5, np.float64(0.3), np.float32(0.3), np.full(a, 0.2), np.linspace(0, 1, 4), [0.5], "a"):
            for dtype in ("f8", "f4"):
                yield call(geodesic, "geodesic", spd(*a, 3).astype(dtype), spd(*b, 3, seed=1).astype(dtype), alpha, metric)
    for X in variants(spd(4, 3)):
        yield call(geodesic, "geodesic_" + metric, X, spd(4, 3, seed=1))


@pytest.mark.parametrize("metric", tangentspace.log_map_functions)
@compared
def test_tangent_spaces(metric):
    C = spd(3, seed=1)
    for Cref in (C, C.astype("f4"), spd(4, 3, seed=1), spd(2), -C):
        for X in [*variants(spd(4, 3)), spd(3), spd(2, 4, 3)]:
            yield call(tangentspace, "tangent_space", X, Cref, metric=metric)
        for shape, dtype in itertools.product([(6,), (4, 6), (2, 4, 6), (4, 5)], ["f8", "f4", "c16"]):
            T = np.random.default_rng(0).normal(size=shape).astype(dtype)
            yield call(tangentspace, "untangent_space", T, Cref, metric=metric)


@pytest.mark.parametrize("metric", kernel.kernel_functions)
@compared
def test_kernels(metric):
    for X in variants(spd(4, 3)):
        for Y, Cref in itertools.product((None, X, spd(2, 3, seed=1), spd(2, 2)), (None, spd(3), spd(3).astype("f4"), spd(2))):
            yield call(kernel, "kernel", X, Y, Cref=Cref, metric=metric, reg=0.1)


@pytest.mark.parametrize("estimator", ["scm", "cov", "lwf", "oas", "corr", "ridge", np.cov])
@compared
def test_covariances(estimator):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3, 4, 30)) + 5
    unlike, dead = (X * np.array(scales)[:, None] for scales in ([1, 1, 1e-7, 1e-7], [1, 0, 1, 1]))
    for x in [
        *variants(X),
        unlike,
        dead,
        np.tile(X, (9, 1, 1)),
        np.tile(unlike, (9, 1, 1)),
        X[0],
        X[None],
        X[:, :1],
        X[..., :2],
        X[..., :3],
        X[..., ::-2],
    ]:
        yield call(covariance, "covariances", x, estimator)
        yield call(covariance, "covariances_EP", x, X[0, :2] ** 2, estimator=estimator)
        for blocks in ([2, 2], [1, 3], [2, 3]):
            yield call(covariance, "block_covariances", x, blocks, estimator)
    yield call(covariance, "covariances", X, estimator, assume_centered=True)
    yield call(covariance, "covariances_EP", X, X[0, :, :1], estimator)


@pytest.mark.parametrize("place", [p for p in _patch._patch_functions.REPLACEMENTS if ":_" not in p])
def test_ordinary_calls_do_not_fall_through(place):
    X, trials = spd(8, 6), np.random.default_rng(0).normal(size=(3, 4, 30))
    given = {"C": X, "X": trials if "covariance" in place else X, "A": X, "B": X[::-1], "Cref": X[0], "alpha": 0.3}
    given |= {"T": np.ones((2, 21)), "P": trials[0], "blocks": [2, 2]}
    assert _patch._still_fits(place)
    spdkit.patch_pyriemann()
    swap = pkgutil.resolve_name(place)
    assert swap.fast(**{name: given[name] for name, *_ in _patch._parameters(swap) if name in given}) is not None


def test_unpatching_restores_everything():
    def bindings():
        return [dict(namespace) for namespace in (*_patch._namespaces(), vars(MDM))]

    before, logm = bindings(), base.logm
    spdkit.patch_pyriemann()
    spdkit.patch_pyriemann()
    assert base.logm.original is logm and mean.logm is base.logm and mean.mean_functions["riemann"] is mean.mean_riemann
    assert (base.logm.__name__, base.logm.__doc__) == ("logm", logm.__doc__)
    spdkit.unpatch_pyriemann()
    assert bindings() == before
    assert (logm.__module__, logm.__qualname__) == (base.__name__, "logm")


def test_modules_imported_later():
    script = """
import sys, spdkit
assert "pyriemann" not in sys.modules
spdkit.patch_pyriemann()
from pyriemann.transfer import _estimators
from pyriemann.geometry import base
assert _estimators.powm is base.powm and "spdkit" in repr(base.powm)
spdkit.unpatch_pyriemann()
assert _estimators.powm is base.powm and "spdkit" not in repr(base.powm)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_pickles_cross_the_patch():
    X, y = spd(8, 3), np.arange(8) % 2

    def fitted():
        return [SVC().fit(X, y), MDM({"mean": mean.mean_riemann, "distance": distance.distance_riemann}).fit(X, y)]

    earlier = fitted()
    spdkit.patch_pyriemann()
    later = fitted()
    assert b"spdkit" not in pickle.dumps(later)
    saved = pickle.dumps(earlier + later)
    models = pickle.loads(saved)
    spdkit.unpatch_pyriemann()
    models += pickle.loads(saved) + pickle.loads(pickle.dumps(earlier + later))
    for model, want in zip(models, itertools.cycle(earlier)):
        assert_allclose(model.predict(X), want.predict(X))


def test_an_untested_version_warns_and_keeps_what_changed(monkeypatch):
    monkeypatch.setattr(pyriemann, "__version__", "0.13")
    monkeypatch.setattr(base, "expm", changed := lambda C, new=1: C)
    method = MDM._predict_distances
    with pytest.warns(UserWarning, match="tested with pyRiemann 0.12, and this is 0.13"):
        spdkit.patch_pyriemann()
    assert "spdkit" in repr(base.logm) and base.expm is changed and MDM._predict_distances is method


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_falls_through():
    spdkit.patch_pyriemann()
    want = mean.mean_riemann(spd(5, 3))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_allclose(pool.apply_async(mean.mean_riemann, [spd(5, 3)]).get(60), want, atol=1e-7)


def test_joblib_workers_are_patched_by_an_initializer():
    with joblib.parallel_config("loky", initializer=spdkit.patch_pyriemann):
        assert "spdkit" in joblib.Parallel(2)([joblib.delayed(repr)(base.logm)])[0]
    joblib.externals.loky.get_reusable_executor().shutdown()
