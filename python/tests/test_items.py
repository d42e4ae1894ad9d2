"""Operations item by item, against NumPy, SciPy and pyRiemann."""

import numpy as np
import pytest
import scipy.linalg
from conftest import spd
from numpy.testing import assert_allclose
from pyriemann.geometry.geodesic import geodesic

import spdkit


def of_eigenvalues(f, X):
    values, vectors = np.linalg.eigh(X)
    return (vectors * f(values)[..., None, :]) @ vectors.swapaxes(-1, -2)


@pytest.mark.parametrize("axes, rows", [((5, 2), (5, 2)), ((), (7,)), ((3, 1), (3, 90)), ((3,), (4, 1)), ((), ())])
def test_solves_broadcast(axes, rows):
    C, x = spd(*axes, 6), np.random.default_rng(0).normal(size=(*rows, 6))
    solved = np.linalg.solve(C, x[..., None])[..., 0]
    assert_allclose(spdkit.solve(C, x), solved, atol=1e-12, strict=True)
    assert_allclose(spdkit.mahalanobis(C, x), np.sqrt((solved * x).sum(-1)), strict=True)
    assert_allclose(spdkit.correlate(C, x), (np.linalg.cholesky(C) @ x[..., None])[..., 0], atol=1e-13, strict=True)
    assert_allclose(spdkit.cholesky(C), np.linalg.cholesky(C), atol=1e-13, strict=True)
    assert_allclose(spdkit.logdet(C), np.linalg.slogdet(C)[1], strict=True)
    for k in 6, 2:
        M = np.random.default_rng(1).normal(size=(*rows, k, 6))
        assert_allclose(spdkit.congruence(M, C), M @ C @ M.swapaxes(-1, -2), atol=1e-12, strict=True)


@pytest.mark.parametrize("metric", ["riemann", "logeuclid", "wasserstein", "euclid"])
def test_geodesics_and_means(metric):
    A, B, t = spd(2, 5, 3), spd(2, 5, 3, seed=1), np.linspace(0, 1, 5)
    want = [
        [geodesic(a, b, float(at), metric=metric) for a, b, at in zip(x, y, t, strict=True)] for x, y in zip(A, B, strict=True)
    ]
    assert_allclose(spdkit.geodesic(A, B, t, metric), want, atol=1e-11)
    weights = np.stack([1 - t, t], -1)
    assert_allclose(spdkit.mean(np.stack([A, B], 2), metric, np.broadcast_to(weights, (2, 5, 2))), want, atol=1e-8)
    lists = np.stack([np.arange(10), np.full(10, -1), 10 + np.arange(10)], -1).reshape(2, 5, 3)
    assert_allclose(spdkit.means(np.stack([A, B]), lists, metric, weights[:, [0, 0, 1]]), want, atol=1e-8)


def test_a_mean_takes_a_tolerance_and_a_limit():
    X = spd(2, 9, 5)
    for x in X, X[0]:
        with pytest.raises(spdkit.InputError, match="allow more iterations") as caught:
            spdkit.mean(x, maxiter=2)
        assert caught.value.kind == "no_convergence"
        assert 1e-9 < abs(spdkit.mean(x, tol=0.1, maxiter=3) - spdkit.mean(x)).max() < 0.5


def test_failed_items_can_be_nan():
    good = spd(2, 4, 3)
    X = good.copy()
    X[0, 1], X[1, 0], X[1, 2, 2, 0], X[1, 3, 2, 1] = 0, np.nan, np.inf, 9
    failed = np.array([[0, 1, 0, 0], [1, 0, 1, 1]], bool)
    before, lists = X.copy(), np.arange(8).reshape(2, 4, 1)
    for f in (
        spdkit.logm,
        spdkit.logdet,
        spdkit.cholesky,
        lambda x, **how: spdkit.distance(good[::-1], x, **how),
        lambda x, **how: spdkit.distance(x, good[0, 0], "stein", **how),
        lambda x, **how: spdkit.distance_gradients(x, good[0, 0], **how)[2],
        lambda x, **how: spdkit.pairwise_distance(x, good[0], **how),
        lambda x, **how: spdkit.geodesic(x, good[0, 0], 0.3, **how),
        lambda x, **how: spdkit.means(x, lists, **how),
        lambda x, **how: spdkit.solve(x, [1, 2, 3], **how),
        lambda x, **how: spdkit.derivative("logm", x, good, **how),
        lambda x, **how: spdkit.tangent_space(x, good[0, 0], **how),
    ):
        got = f(X, on_error="nan")
        assert np.isnan(got[failed]).all()
        assert_allclose(got[~failed], f(good)[~failed], atol=1e-13)
        with pytest.raises(spdkit.InputError):
            f(X)
    np.testing.assert_array_equal(X, before)


def test_floors_and_pseudo_inverses():
    X = spd(7, 5) - 2 * np.eye(5)
    assert_allclose(spdkit.clamp_eigenvalues(X, 0.1), of_eigenvalues(lambda x: np.maximum(x, 0.1), X), atol=1e-13)
    assert_allclose(spdkit.powm(X, -0.25, floor=0.1), of_eigenvalues(lambda x: np.maximum(x, 0.1) ** -0.25, X), atol=1e-13)
    P = np.eye(5) - 0.2
    singular = P @ spd(7, 5) @ P
    for dtype, tolerance in (np.float64, 1e-12), (np.float32, 1e-5):
        assert_allclose(spdkit.pseudo_powm(singular.astype(dtype)), np.linalg.pinv(singular, 1e-10), atol=tolerance)


def test_derivatives():
    X, H = spd(3, 4), spd(2, 1, 4, seed=1)
    want = [[scipy.linalg.expm_frechet(x, h[0])[1] for x in X] for h in H]
    assert_allclose(spdkit.derivative(spdkit.expm, X, H), want, rtol=1e-12)
    assert_allclose(spdkit.derivative("powm", X, H, alpha=2), X @ H + H @ X, rtol=1e-12)
    with pytest.raises(spdkit.InputError, match="no derivative"):
        spdkit.derivative(np.sin, X, H)
    squares, of_a, of_b = spdkit.distance_gradients(X, np.eye(4))
    assert_allclose(squares, (spdkit.logm(X) ** 2).sum((1, 2)))
    assert_allclose(of_a, of_eigenvalues(lambda x: 2 * np.log(x) / x, X), atol=1e-13)
    assert_allclose(of_b, -2 * spdkit.logm(X), atol=1e-13)


@pytest.mark.parametrize("samples", [8, 200])
def test_frechet_distance(samples):
    X, Y = np.random.default_rng(0).normal(size=(2, samples, 20)) * [[[1]], [[2]]] + [[[0]], [[1]]]
    x, y = ((Z - Z.mean(0)) / np.sqrt(samples - 1) for Z in (X, Y))
    want = ((X.mean(0) - Y.mean(0)) ** 2).sum() + (x**2).sum() + (y**2).sum() - 2 * np.linalg.norm(x @ y.T, "nuc")
    assert spdkit.frechet_distance(X, Y) == pytest.approx(want, rel=1e-12)
    with pytest.raises(spdkit.InputError, match="Y: .*features"):
        spdkit.frechet_distance(X, Y[:, 1:])


def test_precision_changes_no_value():
    X = (spd(2, 30) * 1e-3 + np.eye(30)) * np.geomspace(1, 1e-4, 30) * np.geomspace(1, 1e-4, 30)[:, None]
    Q = np.linalg.qr(spd(30))[0]
    X = (Q @ X @ Q.T + 3e-7 * np.eye(30)).astype(np.float32)
    assert_allclose(spdkit.sqrtm(X), spdkit.sqrtm(X.astype(float)), rtol=0, atol=1e-12)
    assert_allclose(spdkit.distance(*X, "wasserstein"), spdkit.distance(*X.astype(float), "wasserstein"), rtol=1e-12)
    C = ((Q * np.geomspace(1, 1e4, 30)) @ Q.T).astype(np.float32)
    W = spdkit.invsqrtm(C).astype(np.float32)
    assert abs(spdkit.logm(W @ C @ W)).max() < 1e-3


def test_inputs_that_are_known_to_be_hard(shared):
    def load(name):
        return np.load(shared / "failing" / name)

    assert spdkit.distance(*load("different-quiet-channels.npy")) == pytest.approx(78.725744, abs=1e-6)
    X = load("steep-float32.npy")
    assert spdkit.pairwise_distance(X, metric="wasserstein", squared=True)[0, 1] == pytest.approx(1.325876e-5, rel=1e-6)
    assert spdkit.sqrtm(X[0]).trace() == pytest.approx(1.849926, abs=1e-6)
    A, B = (load("singular-float32.npz")[name] for name in "AB")
    assert spdkit.distance(A, B, "wasserstein", squared=True) == pytest.approx(11.0335, abs=1e-3)
    assert spdkit.distance(A, B, "euclid") == pytest.approx(np.linalg.norm(A - B))
    middle = spdkit.geodesic(A, B, 0.5, "wasserstein")
    assert spdkit.distance(A, middle, "wasserstein", squared=True) == pytest.approx(11.0335 / 4, abs=1e-3)
    assert spdkit.sqrtm(load("exact-measurement.npy")).trace() == pytest.approx(1.088908, abs=1e-6)
    assert abs(spdkit.logm(load("whitened-float32.npy"))).max() < 1e-4
    mean = spdkit.mean(load("band-passed.npy"))
    assert (mean.trace(), spdkit.logdet(mean)) == pytest.approx((0.158803, -380.1112), abs=1e-4)
    assert spdkit.mean(load("barycentre-low-rank.npy"), "wasserstein").trace() == pytest.approx(73.597142, abs=1e-6)
