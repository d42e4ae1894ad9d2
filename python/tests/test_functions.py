import pickle

import numpy as np
import pytest
from conftest import spd
from numpy.testing import assert_allclose, assert_array_equal
from pyriemann.geometry import base, covariance, distance, geodesic, mean, tangentspace

import spdkit

METRICS = "riemann logeuclid logdet wasserstein logchol thompson kullback kullback_right kullback_sym euclid harmonic"


def close(got, want, tol=1e-10):
    assert np.shape(got) == np.shape(want)
    assert_allclose(got, want, rtol=tol, atol=tol)


@pytest.mark.parametrize("name", ["logm", "expm", "sqrtm", "invsqrtm"])
@pytest.mark.parametrize("shape", [(1,), (5,), (7, 3), (2, 3, 22), (2, 70)])
def test_functions(name, shape):
    C = spd(*shape) / 4
    close(getattr(spdkit, name)(C), getattr(base, name)(C))


def test_powers_and_eigenvectors():
    C = spd(2, 3, 9)
    close(spdkit.powm(C, -0.3), base.powm(C, -0.3))
    close(spdkit.powm(C, 2), C @ C)
    values, vectors = spdkit.eigh(C)
    close(values, np.linalg.eigvalsh(C))
    close(C @ vectors, vectors * values[..., None, :])


def test_any_strides_and_types():
    C = np.round(8 * spd(6, 4)) + 2 * np.eye(4)
    unaligned = np.frombuffer(b" " + C.tobytes(), offset=1).reshape(C.shape)
    types = [C.astype(t) for t in ("f2", "f4", ">f8", "i2", np.longdouble)]
    for same in [np.asfortranarray(C), C[::-1].copy()[::-1], np.repeat(C, 2, 2)[..., ::2], C.tolist(), unaligned, *types]:
        before = np.array(same)
        assert_array_equal(spdkit.expm(same), spdkit.expm(C))
        close(spdkit.covariances(same), spdkit.covariances(C))
        assert_array_equal(same, before)
    assert spdkit.logm(C[:0]).shape == (0, 4, 4)


@pytest.mark.parametrize("metric", METRICS.split())
def test_distances(metric):
    A, B = spd(6, 5), spd(6, 5, seed=1)
    for a, b in [(A, B), (A, B[0]), (A[0], B[0])]:
        close(spdkit.distance(a, b, metric), distance.distance(a, b, metric))
    table = distance.pairwise_distance(A, B[:4], metric)
    close(spdkit.pairwise_distance(A, B[:4], metric), table)
    close(spdkit.distance(A[:, None], B[:4], metric, squared=True), table**2)
    close(spdkit.distance(A[0], B[:4], metric), table[0])
    close(spdkit.pairwise_distance(A, metric=metric, squared=True), distance.pairwise_distance(A, None, metric, True))
    distances, indices = spdkit.nearest_neighbors(A, B[:4], 3, metric)
    assert_array_equal(indices, table.argsort(1)[:, :3])
    close(distances, np.sort(table, 1)[:, :3])


@pytest.mark.parametrize(
    "metric", ["riemann", "logeuclid", "logdet", "wasserstein", "logchol", "kullback_sym", "euclid", "harmonic"]
)
def test_means(metric):
    X, weights = spd(2, 9, 4), np.arange(1.0, 10)
    options = {"tol": 1e-13, "maxiter": 1000} if metric in ("riemann", "logdet", "wasserstein") else {}
    close(spdkit.mean(X, metric, weights), [mean.gmean(x, metric=metric, sample_weight=weights, **options) for x in X], 1e-7)


@pytest.mark.parametrize("metric", ["riemann", "logeuclid", "wasserstein", "euclid"])
def test_geodesics_and_tangents(metric):
    A, B = spd(2, 3, 5), spd(5, seed=1)
    close(spdkit.geodesic(A, B, 0.3, metric), geodesic.geodesic(A, np.broadcast_to(B, A.shape), 0.3, metric))
    close(spdkit.geodesic(A[0, 0], B, [0, 1], metric), [A[0, 0], B])
    T = spdkit.tangent_space(A, B, metric=metric)
    close(T, tangentspace.tangent_space(A, B, metric=metric))
    close(spdkit.untangent_space(T, B, metric=metric), A)


@pytest.mark.parametrize("estimator", ["oas", "lwf", "scm", "cov"])
def test_covariances(trials, estimator):
    X = trials[0]
    want = covariance.covariances(X, estimator)
    close(spdkit.covariances(X.reshape(9, 10, 6, 80), estimator), want.reshape(9, 10, 6, 6))
    close(spdkit.covariances(X.swapaxes(1, 2).astype("f4", order="C").swapaxes(1, 2), estimator), want, 1e-6)


def test_errors_name_the_items():
    C = spd(2, 3, 4)
    C[1, 0] *= -1
    C[1, 2] *= -1
    with pytest.raises(ValueError, match=r"C\[1, 0\].*not positive definite") as caught:
        spdkit.logm(C)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.indices.tolist()) == ("not_positive_definite", [[1, 0], [1, 2]])
    good, bad, lopsided = C[0], C[1], np.triu(C[0])
    for fail, message in [
        (lambda: spdkit.distance(good, bad), r"B\[0\]"),
        (lambda: spdkit.distance(bad[1:], good[0]), r"A\[1\]"),
        (lambda: spdkit.pairwise_distance(good, bad[1:]), r"Y\[1\]"),
        (lambda: spdkit.pairwise_distance(bad[1:], good, "kullback_right"), r"X\[1\]"),
        (lambda: spdkit.nearest_neighbors(good, bad), r"Y\[0\]"),
        (lambda: spdkit.nearest_neighbors(good, bad, 1, "kullback_right"), r"Y\[0\]"),
        (lambda: spdkit.nearest_neighbors(good, good, 4), "n_neighbors"),
        (lambda: spdkit.mean(C), r"X\[1, 0\]"),
        (lambda: spdkit.mean(good, sample_weight=[1, 2]), "sample_weight"),
        (lambda: spdkit.mean(good[:0]), "empty"),
        (lambda: spdkit.mean(good, "thompson"), "thompson"),
        (lambda: spdkit.tangent_space(good, bad[0]), "Cref"),
        (lambda: spdkit.untangent_space(np.ones(9), good[0]), "needs 10"),
        (lambda: spdkit.geodesic(good[0], good[0] / 9, [0, -1], "harmonic"), "pair 1"),
        (lambda: spdkit.distance(good, spd(3, 5)), "unlike orders"),
        (lambda: spdkit.distance(good, good, "cosine"), "riemann"),
        (lambda: spdkit.expm(lopsided), "not symmetric"),
        (lambda: spdkit.expm(good * np.nan), "NaN"),
        (lambda: spdkit.expm(good + 0j), "real"),
        (lambda: spdkit.expm(np.ma.masked_greater(good, 1)), "masked"),
        (lambda: spdkit.expm(good[:, :2]), "square"),
        (lambda: spdkit.powm(good, np.nan), "power"),
        (lambda: spdkit.covariances(np.full((2, 3, 9), np.nan)), r"X\[0\].*NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            fail()


def test_float32_is_judged_at_its_own_precision():
    X = np.random.default_rng(2).normal(size=(20, 8, 100))
    X -= X.mean(1, keepdims=True)
    with pytest.raises(spdkit.InputError) as caught:
        spdkit.logm((X @ X.swapaxes(1, 2)).astype("f4"))
    assert len(caught.value.indices) == 20
