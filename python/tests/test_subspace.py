import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score

import spdkit


@pytest.mark.parametrize("name", ["MDM", "FgMDM", "TangentSpace"])
def test_an_average_reference(trials, name):
    X, y = trials
    C = spdkit.covariances(X - X.mean(axis=1, keepdims=True))
    with pytest.warns(UserWarning, match="5 of 6 dimensions"):
        ours = getattr(spdkit, name)().fit(C, y)
    dropped = getattr(spdkit, name)().fit(C[:, 1:, 1:], y)
    if name == "TangentSpace":
        assert_allclose(ours.reference_[1:, 1:], dropped.reference_, atol=1e-7)
        assert_allclose(ours.inverse_transform(ours.transform(C)), C, atol=1e-9)
    elif name == "MDM":
        assert_allclose(ours.covmeans_[:, 1:, 1:], dropped.covmeans_, atol=1e-7)
        assert_allclose(ours.transform(C), dropped.transform(C[:, 1:, 1:]), atol=1e-7)
    else:
        assert (ours.classes_[ours.transform(C).argmin(axis=1)] == ours.predict(C)).all()


@pytest.mark.filterwarnings("ignore:the training matrices share")
def test_an_interpolated_channel(shared):
    data = np.load(shared / "failing" / "interpolated-channel.npz")
    X, y = data["X"], data["y"]
    null = np.linalg.eigh(np.cov(X[0]))[1][:, 0]
    fewer = np.delete(X, np.abs(null).argmax(), axis=1)
    mdm = spdkit.Pipeline("cov(estimator=sample) | mdm")
    assert_allclose(mdm.fit(X, y).predict_proba(X), mdm.fit(fewer, y).predict_proba(fewer), atol=1e-7)
    assert cross_val_score(spdkit.Pipeline("cov(estimator=sample) | csp | lda"), X, y, cv=3, scoring="roc_auc").min() == 1


def test_ages_as_labels(trials):
    with pytest.warns(UserWarning, match="look like measurements"):
        spdkit.Pipeline("cov | tangent | ridge").fit(trials[0], 20 + np.arange(90) // 2)
