import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyriemann import classification, estimation
from pyriemann.geometry import covariance
from sklearn.covariance import ledoit_wolf, oas, shrunk_covariance

import spdkit

DEFINITIONS = {
    "oas": lambda x: oas(x.T)[0],
    "lwf": lambda x: ledoit_wolf(x.T)[0],
    "shrinkage": lambda x: shrunk_covariance(np.cov(x), 0.1),
    "ridge": lambda x: np.cov(x) + 1e-3 * np.trace(np.cov(x)) * np.eye(len(x)),
    "scm": lambda x: np.cov(x, bias=True),
    "cov": np.cov,
}
MEG = np.array([1e-5, 2e-5, 1e-5, 1e-13, 3e-13, 1e-11])[:, None]
pytestmark = pytest.mark.filterwarnings("error:the channels seem")


def same(got, want, tol=1e-9):
    """Compare covariances in the units of their own channels."""
    scale = np.sqrt(np.diagonal(want, 0, -2, -1))
    assert got.shape == want.shape
    assert (np.abs(got - want) <= tol * scale[..., None] * scale[..., None, :]).all()


def faulty(seed):
    """Trials with a spread of scales, and a dead, a loud and a popping channel. Some have fewer samples than channels."""
    rng = np.random.default_rng(seed)
    d, n = [(5, 60), (9, 6), (40, 8), (22, 100)][seed % 4]
    X = (np.eye(d) + 0.3 * rng.normal(size=(d, d))) @ rng.normal(size=(7, d, n)) * 10 ** rng.uniform(0, seed % 3, (d, 1))
    X[:, 0] *= rng.choice([0, 1e-6, 1])
    X[:, 1] *= rng.choice([1, 60, 1e3])
    X[3, 2, n // 2 :] += 1e3
    return X, rng.permutation(7)


@pytest.mark.parametrize("estimator", DEFINITIONS)
@pytest.mark.parametrize("seed", range(12))
def test_a_covariance_is_its_definition_alone_or_among_others(estimator, seed):
    X, order = faulty(seed)
    C = spdkit.covariances(X, estimator)
    same(C, np.array([DEFINITIONS[estimator](x) for x in X]))
    assert_array_equal(spdkit.covariances(X[order], estimator), C[order])
    assert_array_equal([spdkit.covariances(x, estimator) for x in X], C)
    assert_array_equal(spdkit.Covariances(estimator).fit(X[:2]).transform(X), C)


def test_defaults_and_names_are_pyriemanns(trials):
    X = trials[0].reshape(9, 10, 6, 80)
    same(spdkit.covariances(X=X), covariance.covariances(X=X))
    same(spdkit.Covariances().fit_transform(X), estimation.Covariances().fit_transform(X))
    ragged = [X[0, 0], X[0, 1, :, :30]]
    same(spdkit.Covariances("oas").transform(ragged), np.array([oas(x.T)[0] for x in ragged]))


@pytest.mark.parametrize("estimator", ["oas", "lwf", "shrinkage", "ridge"])
def test_a_gap_warns_and_changes_nothing(trials, estimator):
    X = np.random.default_rng(3).normal(size=trials[0].shape)
    for scales in [[1, 1, 1, 7e3, 7e3, 7e3], [1, 1, 1, 1, 1, 1e8], [1e-8, 1, 1, 1, 1, 1], [0, 0, 1, 1, 1, 1]]:
        spdkit.covariances(X * np.c_[scales], estimator)
    for scales in [np.c_[[1, 1, 1, 1, 1.4e4, 1.4e4]], MEG]:
        for estimate in [lambda x: spdkit.covariances(x, estimator), spdkit.Covariances(estimator).fit_transform]:
            with pytest.warns(UserWarning, match="unlike units"):
                C = estimate(X * scales)
            same(C, np.array([DEFINITIONS[estimator](x) for x in X * scales]))
    same(spdkit.covariances(X * MEG), covariance.covariances(X * MEG))


def test_pipelines_standardise_only_at_a_gap(trials):
    X = trials[0]
    loud = X * np.c_[[1, 1, 1, 1, 1, 1e5]]
    same(spdkit.Pipeline("cov(estimator=oas)").fit_transform(loud), covariance.covariances(loud, "oas"))
    C = spdkit.Pipeline("cov(estimator=oas)").fit_transform(X * MEG)
    assert_allclose(np.diagonal(C, 0, 1, 2), (X * MEG).var(2), rtol=1e-9)


@pytest.mark.parametrize("name", ["ERPCovariances", "XdawnCovariances"])
@pytest.mark.parametrize("estimator", ["scm", "oas", "lwf"])
@pytest.mark.parametrize("scales", [[1, 1, 1, 1, 1, 300], [1, 5, 25, 100, 400, 2000], [1, 1, 1, 5e4, 5e4, 5e4]])
def test_evoked_covariances_keep_pyriemanns_scale(trials, name, estimator, scales):
    X, y = trials[0] * np.c_[scales], trials[1]
    theirs = getattr(estimation, name)(estimator=estimator).fit(X, y)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ours = getattr(spdkit, name)(estimator=estimator).fit(X, y)
    assert len(caught) == (max(scales) > 1e4 and (estimator != "scm" or name == "XdawnCovariances"))
    signs = np.sign((ours.P_ * theirs.P_).sum(1))  # A filter's sign is arbitrary.
    signs = np.r_[signs, signs if name == "XdawnCovariances" else np.ones(6)]
    same(ours.transform(X) * signs * signs[:, None], theirs.transform(X), 1e-7)


@pytest.mark.parametrize("estimator", ["cov", "scm", "oas", "lwf"])
@pytest.mark.parametrize("shape", [(3, 5, 40), (3, 5, 2), (3, 40, 2), (3, 40, 5), (3, 1, 9)])
def test_singular_covariances_are_estimated(estimator, shape):
    X = np.random.default_rng(4).normal(size=shape)
    X -= X.mean(1, keepdims=True)
    X[1] = 2
    want = np.array([np.atleast_2d(DEFINITIONS[estimator](x)) for x in X])
    for C in [spdkit.covariances(X, estimator), spdkit.Covariances(estimator).fit_transform(X)]:
        assert_allclose(C, want, atol=1e-12)
    with pytest.raises(spdkit.InputError, match="not positive definite"):
        spdkit.logm(C)


@pytest.mark.parametrize(("metric", "scale", "loud"), [("riemann", 1e-5, 300), ("euclid", 1, 1), ("logeuclid", 1, 300)])
def test_fgmdm_where_every_class_is_fully_shrunk(metric, scale, loud):
    for seed in range(10):  # Independent channels make the shrinkage 1 about every other time.
        rng, y = np.random.default_rng(seed), np.arange(60) % 2
        X = rng.normal(size=(60, 4, 200)) * (1 + 0.5 * rng.random((2, 4, 1)))[y]
        C = spdkit.covariances(scale * X * np.c_[[1, 1, 1, loud]])
        want = classification.FgMDM(metric).fit(C, y).transform(C)
        assert_allclose(spdkit.FgMDM(metric).fit(C, y).transform(C), want, atol=1e-6 * want.max())
