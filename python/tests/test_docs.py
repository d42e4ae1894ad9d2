import re

import h5py
import nibabel
import numpy as np
from conftest import ROOT, spd
from numpy.testing import assert_allclose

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

    scripts = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.S)
    ours, theirs = ({"X": X, "y": y, "today": X, "sessions": np.arange(90) // 30} for _ in range(2))
    for script in scripts:
        exec(script, ours)
    exec(re.sub(r"from spdkit import .*", PYRIEMANN, scripts[0]), theirs)
    assert_allclose(ours["auc"], theirs["auc"])
    assert_allclose(ours["covariances"], spdkit.covariances(X, "oas"))
    assert_allclose(ours["logs"], spdkit.logm(tensors[1:]).reshape(-1, 3, 3))
    assert_allclose(ours["centre"], spdkit.mean(ours["covariances"]), atol=1e-8)
