import re

import h5py
import nibabel
import numpy as np
import pytest
import torch
from conftest import ROOT, spd
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.covariance import EmpiricalCovariance

import spdkit

PYRIEMANN = """
from pyriemann.estimation import XdawnCovariances
from pyriemann.tangentspace import TangentSpace
"""


def test_the_page_runs(trials, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = trials[0], trials[1] == "left"
    with h5py.File("session.mat", "w") as file:
        file["epochs"] = X.transpose(1, 2, 0).T
    tensors = spd(4, 5, 2, 3)
    tensors[0] = 0
    nibabel.save(nibabel.Nifti1Image(tensors[(..., None, *np.tril_indices(3))], np.eye(4)), "tensors.nii.gz")
    nibabel.save(nibabel.Nifti1Image(tensors[(..., *np.triu_indices(3))], np.eye(4)), "dti_tensor.nii.gz")

    scripts = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.S)
    ours, theirs = ({"X": X, "y": y, "today": X, "sessions": np.arange(90) // 30} for _ in range(2))
    ours |= {"before": tensors, "after": 2 * tensors, "W": torch.eye(2, 3).double(), "C": torch.tensor(tensors[1, 0])}
    for script in scripts:
        exec(script, ours)
    exec(re.sub(r"from spdkit import .*", PYRIEMANN, scripts[0]), theirs)
    assert_allclose(ours["auc"], theirs["auc"])
    assert_allclose(ours["covariances"], spdkit.covariances(X, "oas"))
    assert_allclose(ours["logs"], spdkit.logm(tensors[1:]).reshape(-1, 3, 3))
    assert_array_equal(ours["tensors"], tensors)
    assert_allclose(ours["centre"], spdkit.mean(ours["covariances"]), atol=1e-8)


def test_tangent_vectors_are_nilearns_reordered_and_scaled(trials):
    connectome, X = pytest.importorskip("nilearn.connectome"), trials[0]
    measure = connectome.ConnectivityMeasure(EmpiricalCovariance(), kind="tangent", vectorize=True, standardize=False)
    theirs = measure.fit_transform(list(X.swapaxes(1, 2)))
    vectors = spdkit.TangentSpace().fit_transform(spdkit.covariances(X, "scm"))
    rows, columns = np.triu_indices(6)
    assert_allclose(vectors[:, np.lexsort((rows, columns))] / np.sqrt(2), theirs, atol=1e-6)
