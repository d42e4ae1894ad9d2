import pickle
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from pyriemann import classification, estimation, spatialfilters, tangentspace
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import spdkit

TWINS = [
    (estimation, "Covariances", ()),
    (estimation, "Covariances", ("lwf",)),
    (estimation, "ERPCovariances", (None, "oas")),
    (estimation, "ERPCovariances", (["rest"],)),
    (estimation, "XdawnCovariances", (2, True, None, "oas")),
    (estimation, "XdawnCovariances", (2, True, ["right"])),
    (spatialfilters, "CSP", (3,)),
    (tangentspace, "TangentSpace", ()),
    (tangentspace, "TangentSpace", ("logeuclid", True)),
    (classification, "MDM", ({"mean": "riemann", "distance": "riemann"},)),
    (classification, "MDM", ("logeuclid",)),
    (classification, "FgMDM", ()),
]


@pytest.mark.parametrize(("module", "name", "arguments"), TWINS)
def test_twins(trials, module, name, arguments):
    X, y = trials
    if module is not estimation:
        X = spdkit.covariances(X)
    theirs = getattr(module, name)(*arguments).fit(X[:60], y[:60])
    ours = pickle.loads(pickle.dumps(clone(getattr(spdkit, name)(*arguments)).fit(X[:60], y[:60])))
    unsigned = np.abs if name in ("XdawnCovariances", "CSP") else np.asarray  # A filter's sign is arbitrary.
    assert_allclose(unsigned(ours.transform(X[60:])), unsigned(theirs.transform(X[60:])), atol=1e-4 if name == "CSP" else 1e-6)
    for learned in ("P_", "filters_", "reference_", "covmeans_"):
        if hasattr(theirs, learned):
            assert_allclose(unsigned(getattr(ours, learned)), unsigned(getattr(theirs, learned)), atol=1e-4)
    assert is_classifier(ours) == hasattr(ours, "predict") == (module is classification)
    if module is classification:
        assert_array_equal(ours.predict(X[60:]), theirs.predict(X[60:]))
        assert_allclose(ours.predict_proba(X[60:]), theirs.predict_proba(X[60:]), atol=1e-6)


def test_grid_search_on_worker_processes(trials):
    chain = make_pipeline(spdkit.XdawnCovariances(estimator="oas"), spdkit.MDM())
    search = GridSearchCV(chain, {"xdawncovariances__nfilter": [1, 2], "mdm__metric": ["riemann", "logdet"]}, cv=3, n_jobs=2)
    assert search.set_params(error_score="raise").fit(*trials).best_score_ > 0.9
    texts = {"text": ["cov | tangent | svm", "cov | mdm", "cov | csp | lda"]}
    X, y = (a[trials[1] != "rest"] for a in trials)
    search = GridSearchCV(spdkit.Pipeline("cov | mdm"), texts, cv=3, scoring="roc_auc", error_score="raise").fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.8


def test_leml(trials):
    C, y = spdkit.covariances(trials[0]), trials[1]
    leml = spdkit.LEML(rank=3).fit(C[:60], y[:60])
    assert leml.score(C[60:], y[60:]) > 0.7
    assert leml.transform(C).shape == (90, 3, 3)
    assert leml.parameters_["eta"] > 0


def test_steps_without_labels_ignore_them(trials):
    X = trials[0]
    C = spdkit.Covariances().transform(X)
    space = spdkit.TangentSpace().fit(C, X[:, 0, 0])
    assert_allclose(space.inverse_transform(space.transform(C)), C, atol=1e-10)
    assert_array_equal(spdkit.Pipeline("delay(lags=1)").fit_transform(X), np.concatenate([X, np.roll(X, 1, 2)], 1))


def test_layouts_and_groups(trials):
    X = trials[0]
    ragged = [x[:, : 40 + i] for i, x in enumerate(X[:9])]
    want = [np.cov(x) for x in ragged]
    assert_allclose(spdkit.Pipeline("cov(estimator=sample)").fit_transform(ragged), want, atol=1e-12)
    assert_allclose(spdkit.Pipeline("cov(estimator=sample)", "rows").fit_transform([x.T for x in ragged]), want, atol=1e-12)
    groups = np.repeat(["a", "b"], 45)
    whitened = spdkit.Pipeline("cov | recenter").fit_transform(X * np.where(groups == "a", 1, 3)[:, None, None], groups=groups)
    assert_allclose(spdkit.mean(whitened.reshape(2, 45, 6, 6)), [np.eye(6)] * 2, atol=1e-8)


def test_columns_are_matched_by_name(trials):
    frame = pd.DataFrame(trials[0].std(2), columns=list("abcdef"))
    model = spdkit.Pipeline("lda").fit(frame, trials[1])
    assert_array_equal(model.predict(frame.assign(note="x").iloc[:, ::-1]), model.predict(frame.to_numpy()))
    with pytest.raises(ValueError, match="no column 'c'"):
        model.predict(frame.rename(columns={"c": "g"}))


def test_refusals(trials, tmp_path):
    X, y = trials
    C, spoilt = spdkit.covariances(X), X.copy()
    spoilt[7, 1, 2] = np.nan
    (tmp_path / "junk.npz").write_text("junk")
    images = np.random.default_rng(0).integers(256, size=(6, 5, 3, 4), dtype=np.uint8)
    for fail, message in [
        (lambda: spdkit.Covariances().fit(X).transform(spoilt), r"X\[7\]"),
        (lambda: spdkit.Covariances("tyl").fit(X), "tyl"),
        (lambda: spdkit.MDM().fit(X, y), "square"),
        (lambda: spdkit.MDM().fit(C, y[1:]), "90 items"),
        (lambda: spdkit.MDM().fit(C, X[:, 0, 0]), "fractions"),
        (lambda: spdkit.MDM().fit(C), "no labels"),
        (lambda: spdkit.MDM().fit(C, y).predict(C[:, :3, :3]), "3×3"),
        (lambda: spdkit.MDM({"mean": "logeuclid", "distance": "riemann"}).fit(C, y), "one metric"),
        (lambda: spdkit.CSP(log=False).fit(C, y), "log=True"),
        (lambda: spdkit.ERPCovariances(["up"]).fit(X, y), "classes"),
        (lambda: spdkit.Pipeline("cov | tangnet").fit(X), "the steps are"),
        (lambda: spdkit.Pipeline("cov | svm").fit(X, y), "between them"),
        (lambda: spdkit.Pipeline.load(tmp_path / "junk.npz"), "model file"),
        (lambda: spdkit.Pipeline("gaussian").fit(images).transform(images / 255), "whole numbers"),
        (lambda: spdkit.Pipeline("gaussian").fit(images / 255).transform(images), "8-bit"),
        (lambda: spdkit.Pipeline("gaussian").fit(images).transform(images.swapaxes(2, 3)), r"\(4, 3\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            fail()
    with pytest.raises(NotFittedError):
        spdkit.MDM().predict(C)
    with pytest.raises(OSError, match="absent"):
        spdkit.MDM().fit(C, y).save(tmp_path / "absent" / "model.npz")


@pytest.mark.parametrize("images", [False, True])
def test_model_files_are_the_commands(trials, tmp_path, images):
    if not shutil.which("spdkit"):
        pytest.skip("the spdkit command is not on the path")
    X, y = trials
    text, flags = "xdawn(filters=2) | cov(estimator=oas) | tangent | logistic", ["--samples", "columns"]
    if images:
        X, y = np.clip(128 + 30 * X, 0, 255).astype(np.uint8).reshape(90, 30, 4, 4), np.unique(y, return_inverse=True)[1] * 9
        text, flags = "gaussian | ridge", []
    np.savez(tmp_path / "data.npz", X=X, y=y)

    def command(*arguments):
        subprocess.run(["spdkit", *arguments], cwd=tmp_path, check=True)

    command("fit", "data.npz", "--pipeline", text, "-o", "theirs.npz", *flags)
    ours, theirs = spdkit.Pipeline(text).fit(X, y), spdkit.Pipeline.load(tmp_path / "theirs.npz")
    scores = "decision_function" if images else "predict_proba"
    assert_array_equal(theirs.classes_, ours.classes_)
    assert_allclose(getattr(theirs, scores)(X), getattr(ours, scores)(X), atol=1e-6)
    ours.save(tmp_path / "ours.npz")
    command("predict", "ours.npz", "data.npz", "-o", "classes.csv")
    column = np.loadtxt(tmp_path / "classes.csv", str, delimiter=",", skiprows=1)[:, 1]
    assert_array_equal(column, ours.predict(X).astype(str))


def test_version_1_files_load():
    files = sorted((ROOT / "model" / "testdata").rglob("*mdm*.npz"))
    assert files
    for file in files:
        assert len(spdkit.Pipeline.load(file).classes_) > 1


def test_p300_auc(shared):
    data = np.load(shared / "eeg" / "muse-p300.npz")

    def auc(xdawn, tangent):
        chain = make_pipeline(xdawn.XdawnCovariances(2, estimator="oas"), tangent.TangentSpace(), LogisticRegression())
        return cross_val_score(chain, data["X"].swapaxes(1, 2), data["y"], cv=StratifiedKFold(3), scoring="roc_auc")

    assert_allclose(auc(spdkit, spdkit), auc(estimation, tangentspace), atol=0.002)
