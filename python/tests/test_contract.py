"""What scikit-learn's own tools expect of an estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import spdkit

pytestmark = pytest.mark.filterwarnings("error:the model was recentred")


@pytest.fixture
def subjects():
    """Covariances whose subjects differ far more than their classes do."""
    rng, y, groups = np.random.default_rng(0), np.arange(120) % 2, np.arange(120) // 30
    X = rng.normal(size=(120, 4, 100)) * np.array([[1, 1, 1, 1], [1.4, 1, 0.7, 1]])[y, :, None]
    return spdkit.covariances(X * 10 ** rng.uniform(-1, 1, (4, 4, 1))[groups]), y, groups


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def test_groups_reach_only_what_recentres(subjects, routing):
    C, y, groups = subjects
    cv, recentring = LeaveOneGroupOut(), spdkit.Pipeline("recenter | mdm")

    def scores(estimator):
        return cross_val_score(estimator, C, y, cv=cv, params={"groups": groups}, error_score="raise")

    want = [
        np.mean(recentring.fit(C[a], y[a], groups=groups[a]).predict(C[b], groups=groups[b]) == y[b])
        for a, b in cv.split(C, y, groups)
    ]
    assert_allclose(scores(recentring), want)
    assert_allclose(scores(make_pipeline(spdkit.Pipeline("recenter"), spdkit.MDM())), want)
    search = GridSearchCV(recentring, {"text": ["mdm", "recenter | mdm"]}, cv=cv, error_score="raise").fit(C, y, groups=groups)
    assert_allclose(search.best_score_, np.mean(want))
    assert scores(spdkit.MDM()).mean() < 0.7 < 0.95 < np.mean(want)
    for method in ("fit", "fit_transform", "predict", "score"):
        assert not spdkit.MDM().get_metadata_routing().consumes(method, ["groups"])
        assert spdkit.LEML().set_fit_request(groups=True).get_metadata_routing().consumes(method, ["groups"])
    assert not recentring.set_score_request(groups=False).get_metadata_routing().consumes("score", ["groups"])


def test_a_batch_without_groups_warns(subjects, tmp_path):
    C, y, groups = subjects
    model = spdkit.Pipeline("recenter | mdm").fit(C, y, groups=groups)
    model.save(tmp_path / "model.npz")
    for ask in (model.predict, model.transform, spdkit.Pipeline.load(tmp_path / "model.npz").predict_proba):
        with pytest.warns(UserWarning, match="recentred by groups"):
            ask(C[:2])
        ask(C[:1])
        ask(C, groups=groups)
    spdkit.Pipeline("recenter | mdm").fit(C, y).predict(C)
    spdkit.MDM().fit(C, y, groups=groups).predict(C)


@pytest.mark.parametrize(
    "end", ["mdm", "knn", "lda", "ridge", "tangent", "tangent | lda", "csp | lda", "tangent | svm", "tangent | logistic"]
)
def test_methods_are_the_same_before_and_after_fit(trials, end):
    model, names = spdkit.Pipeline("cov | " + end), ("predict", "predict_proba", "decision_function")
    before = [hasattr(model, name) for name in names]
    assert before == [hasattr(model.fit(*trials), name) for name in names]
    assert sum(before) == (0 if end == "tangent" else 2)


@pytest.mark.parametrize(("text", "flat"), [("mdm", False), ("tangent | svm", False), ("lda", False), ("lda", True)])
def test_calibration_and_stacking(trials, text, flat):
    X, y = trials[0].std(2) if flat else spdkit.covariances(trials[0]), trials[1]
    model = spdkit.Pipeline(text)
    for outer in (CalibratedClassifierCV(model, cv=3), StackingClassifier([("ours", model)], cv=3)):
        assert outer.fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.7


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_svm_is_svc(kernel, classes):
    rng, y = np.random.default_rng(0), np.arange(100) % classes
    X, new = rng.normal(size=(100, 4)) + 0.5 * rng.normal(size=(classes, 4))[y], rng.normal(size=(60, 4))
    ours, theirs = spdkit.Pipeline(f"svm(kernel={kernel})").fit(X, y), SVC(kernel=kernel, tol=1e-9).fit(X, y)
    assert_allclose(ours.decision_function(new), theirs.decision_function(new), atol=5e-3)
    assert_array_equal(ours.predict(new), theirs.predict(new))


@pytest.mark.parametrize("dtype", [np.float64, np.uint8])
def test_bands_are_not_images(trials, dtype):
    X, y = np.abs(20 * trials[0]).astype(dtype).reshape(30, 3, 6, 80), trials[1][:30]
    estimator = spdkit.Covariances("cov")
    assert_allclose(estimator.fit_transform(X), [[np.cov(band) for band in trial] for trial in X], atol=1e-9)
    assert estimator.n_features_in_ == 6
    for fail in [
        lambda: spdkit.ERPCovariances().fit(X, y),
        lambda: spdkit.XdawnCovariances().fit(X[:, 0], y).transform(X),
        lambda: estimator.transform([X[0], X[1, :, :, :50]]),
    ]:
        with pytest.raises(spdkit.InputError, match="must be trials"):
            fail()


def test_frames_with_boolean_and_nullable_columns(trials):
    frame = pd.DataFrame({"power": trials[0][:, 0].std(1), "eyes": trials[1] == "rest", "run": pd.array(np.arange(90) % 7)})
    model, plain = (spdkit.Pipeline("logistic").fit(X, trials[1]) for X in (frame, frame.to_numpy(float)))
    assert_array_equal(model.predict_proba(frame), plain.predict_proba(frame.to_numpy(float)))
    assert model.n_features_in_ == 3 and list(model.feature_names_in_) == list(frame)
    assert not hasattr(model.fit(frame.to_numpy(float), trials[1]), "feature_names_in_")
    frame.loc[4, "run"] = pd.NA
    with pytest.raises(spdkit.InputError, match=r"X\[4\]"):
        model.predict(frame)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_a_generator_as_seed(generator):
    X, y = np.random.default_rng(0).normal(size=(200, 4)), np.arange(200) % 3
    a, b, other = (spdkit.Pipeline("itml", random_state=generator(seed)).fit_transform(X, y) for seed in (1, 1, 2))
    assert_array_equal(a, b)
    assert np.abs(a - other).max() > 0


def test_frequencies_as_classes(trials):
    C, places = spdkit.covariances(trials[0]), np.unique(trials[1], return_inverse=True)[1]
    hertz = np.array([8.57, 10, 12])
    model, plain = pickle.loads(pickle.dumps(spdkit.MDM().fit(C, hertz[places]))), spdkit.MDM().fit(C, places)
    assert_array_equal(model.predict(C), hertz[plain.predict(C)])
    assert model.score(C, hertz[places]) == plain.score(C, places) > 0.8
    spdkit.MDM().fit(C[:6], hertz[places[:6]])
    with pytest.raises(spdkit.InputError, match="as text"):
        spdkit.MDM().fit(C[:5], hertz[places[:5]])


def test_a_reference_taken_in_float32_is_left_out_on_request(trials):
    X = (trials[0] + 5).astype(np.float32)
    X -= X.mean(1, keepdims=True)
    chain = make_pipeline(spdkit.Covariances(), spdkit.Pipeline("subspace(tol=1e-9)"), spdkit.TangentSpace())
    assert chain.fit_transform(X).shape == (90, 15)
