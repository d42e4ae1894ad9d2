import os
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(os.environ.get("SPDKIT_ROOT", Path(__file__).parents[2]))


def spd(*shape, seed=0):
    """Well-conditioned matrices of the shape (..., d)."""
    a = np.random.default_rng(seed).normal(size=(*shape, 3 * shape[-1]))
    return a @ a.swapaxes(-1, -2) / shape[-1]


@pytest.fixture
def trials():
    """Three named classes that differ in both their mean trial and their power."""
    rng = np.random.default_rng(1)
    y = np.arange(90) % 3
    X = rng.normal(size=(90, 6, 80)) * (1 + 0.5 * rng.random((3, 6, 1)))[y] + 0.4 * rng.normal(size=(3, 6, 80))[y]
    return X, np.array(["rest", "left", "right"])[y]


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.exists():
        pytest.skip("the research data is absent")
    return folder
