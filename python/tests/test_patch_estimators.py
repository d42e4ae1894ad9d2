"""Every public estimator of pyRiemann gives the same results patched and unpatched."""

import inspect
import pkgutil
from importlib import import_module

import numpy as np
import pyriemann
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyriemann.transfer import encode_domains
from sklearn.base import BaseEstimator

import spdkit

pytestmark = pytest.mark.filterwarnings("ignore")

CLASSES = {
    name: value
    for module in pkgutil.iter_modules(pyriemann.__path__, "pyriemann.")
    for name, value in vars(import_module(module.name)).items()
    if inspect.isclass(value) and value.__module__.startswith(module.name) and name[0] != "_"
    if issubclass(value, BaseEstimator) or name.startswith("Permutation")
}
ON_TRIALS = {"Xdawn", "Kernels", "Coherences", "FlatChannelRemover", "AJDC"}
TARGET = {"target_domain": "b"}
OPTIONS = {
    "AJDC": {"window": 16, "dim_red": {"n_components": 2}, "verbose": False},
    "BlockCovariances": {"block_size": 2},
    "ElectrodeSelection": {"nelec": 1},
    "GaussianMixture": {"n_components": 2, "random_state": 0, "maxiter": 3},
    "Kmeans": {"random_state": 0, "n_init": 2},
    "KmeansPerClassTransform": {"random_state": 0, "n_init": 2},
    "LocallyLinearEmbedding": {"n_neighbors": 20},  # With few, the classes are unconnected and the answer is arbitrary.
    "MDWM": {"domain_tradeoff": 0.4, **TARGET},
    "MeanField": {"power_list": [-1, -0.3, 0, 0.5, 1]},
    "PermutationDistance": {"n_perms": 5, "mode": "ftest"},
    "PermutationModel": {"n_perms": 3},
    "PotatoField": {"n_potatoes": 2},
    "RandomOverSampler": {"random_state": 0},
    "TSNE": {"random_state": 0, "max_iter": 5},
    **dict.fromkeys(["CoSpectra", "CrossSpectra", "Coherences"], {"window": 16}),
    **dict.fromkeys(["TLCenter", "TLScale", "TLRotate"], TARGET),
}
METHODS = ["transform", "predict", "predict_proba", "decision_function"]

# These stop on a change of 10⁻⁶ in a loss, which leaves its square root in the answer.
TOLERANCES = {"NearestConvexHull": 1e-3, "TLRotate": 1e-3}


def results(name, d, **more):
    """Return all the numbers that an estimator learns and gives."""
    rng, y = np.random.default_rng(0), np.arange(48) % 3
    X = (np.eye(d) + 0.3 * rng.normal(size=(3, d, d)))[y] @ rng.normal(size=(48, d, 64))
    if name not in ON_TRIALS and not name.endswith(("Covariances", "Spectra")):
        X = X @ X.mT / 64
    options = OPTIONS.get(name, {}) | more
    if name in ("TLEstimator", "TLClassifier", "TLRegressor"):
        options |= {"estimator": CLASSES["SVR"](tol=1e-9) if name == "TLRegressor" else CLASSES["MDM"](), **TARGET}
    if name in ("SVC", "SVR"):
        options |= {"tol": 1e-9}
    if name == "BilinearFilter":
        options |= {"filters": np.eye(d)[:2]}
    if name.startswith("TL") or name == "MDWM":
        y = encode_domains(X, y, np.repeat(["a", "b"], 24))[1]
    estimator = CLASSES[name](**options)
    np.random.seed(0)
    if name.startswith("Permutation"):
        return {"scores": estimator.test(X, y, verbose=False)[1]}
    if name == "PotatoField":
        X = np.stack([X, X @ X])
    out = {}
    if name == "RandomOverSampler":
        out["resampled"] = estimator.fit_resample(X, np.minimum(y, 1))[0]
    elif hasattr(estimator, "fit_transform"):
        out["fit_transform"] = estimator.fit_transform(X.copy(), None if "Potato" in name else y)
    else:
        estimator.fit(X.reshape(2, 24, d, 64)[:, :2] if name == "AJDC" else X, y)
    if hasattr(estimator, "partial_fit"):
        estimator.partial_fit(X[..., :9, :, :], alpha=0.2)
    new = 1.1 * X[..., ::4, :, :] + 0.2 * X[..., 1::4, :, :]
    for method in METHODS:
        if hasattr(estimator, method) and (name, method) != ("KNearestNeighborRegressor", "predict_proba"):
            out[method] = getattr(estimator, method)(new)
    out |= {k: v for k, v in vars(estimator).items() if k.endswith("_") and isinstance(v, (np.ndarray, list, float))}
    assert out
    return out


def compare(name, d, **more):
    want = results(name, d, **more)
    spdkit.patch_pyriemann()
    try:
        got = results(name, d, **more)
    finally:
        spdkit.unpatch_pyriemann()
    assert got.keys() == want.keys()
    for key in want:
        ours, theirs = np.asarray(got[key]), np.asarray(want[key])
        assert (type(got[key]), ours.shape, ours.dtype) == (type(want[key]), theirs.shape, theirs.dtype), key
        if theirs.dtype.kind not in "fc":
            assert_array_equal(ours, theirs, key)
        elif theirs.size:
            if "Embedding" in name and theirs.ndim == 2:  # An eigenvector has no sign.
                ours = ours * np.sign((ours * theirs).sum(axis=0))
            bound = TOLERANCES.get(name, 1e-6) * np.abs(theirs).max()
            assert_allclose(ours, theirs, rtol=0, atol=bound, equal_nan=False, err_msg=key)


def test_the_estimators_are_found():
    assert len(CLASSES) >= 45 and {"MDM", "TLCenter", "Potato", "PermutationModel", "SVR"} <= set(CLASSES)


@pytest.mark.parametrize("d", [2, 6])
@pytest.mark.parametrize("name", sorted(CLASSES))
def test_every_estimator(name, d):
    compare(name, d)


@pytest.mark.parametrize("name", ["MDM", "KNearestNeighbor", "Potato", "ElectrodeSelection"])
@pytest.mark.parametrize("metric", ["euclid", "logeuclid", "logchol", "wasserstein", {"mean": "riemann", "distance": "kullback"}])
def test_other_metrics(name, metric):
    compare(name, 6, metric=metric)


@pytest.mark.parametrize("metric", ["logdet", "harmonic", "kullback_sym", "thompson", "chol"])
def test_the_other_metrics_of_mdm(metric):
    compare("MDM", 6, metric=metric)


@pytest.mark.parametrize("name", ["NearestConvexHull", "SVC", "TSNE", "FgMDM", "LocallyLinearEmbedding"])
@pytest.mark.parametrize("metric", ["euclid", "logeuclid"])
def test_flat_metrics(name, metric):
    compare(name, 3, metric=metric)


@pytest.mark.parametrize("name", ["Covariances", "ERPCovariances", "BlockCovariances", "Xdawn"])
@pytest.mark.parametrize("estimator", ["cov", "lwf", "oas"])
def test_other_covariances(name, estimator):
    compare(name, 6, estimator=estimator)
