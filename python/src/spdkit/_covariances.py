"""Covariances of trials, by the definitions of their estimators."""

import ctypes
import warnings

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Sets
from ._library import call

# pyRiemann's names for the estimators, where they differ.
_ESTIMATORS = {"scm": "empirical", "cov": "sample", "lwf": "ledoit-wolf"}


def estimator_name(estimator: str) -> str:
    """Return the library's name for an estimator."""
    return _ESTIMATORS.get(str(estimator), str(estimator))


def regularises(estimator: str) -> bool:
    """Report whether an estimator adds the same variance to every channel."""
    return estimator_name(estimator) not in ("sample", "empirical")


def warn_of_unit_gap(x: Sets) -> None:
    """Warn if the channels are in unlike units, as MEG beside EEG is."""
    found = ctypes.c_int64()
    call("unit_gap", ctypes.byref(found), x, work=x.array.size, operands=[x.operand])
    if found.value:
        warnings.warn(
            "the channels seem to be in unlike units: their scales leave a gap of over 10,000, so shrinkage and the scale of "
            "filters ignore the smaller ones; rescale the channels, or use spdkit.Pipeline, which standardises them",
            stacklevel=3,
        )


def covariances(X: ArrayLike, estimator: str = "cov") -> Floats:
    """Return the covariance of each trial in X, (..., channels, time). It depends on that trial alone, and may be singular.

    The estimator is "cov" (divisor n − 1), "scm" (divisor n), "oas", "lwf", "ridge" or "shrinkage". The last four warn
    if the channels are in unlike units.
    """
    x = Sets(X, "X")
    out = np.empty((*x.axes, x.features, x.features))
    if out.size:
        call("covariances", out, estimator_name(estimator), x, work=x.work, operands=[x.operand])
        if regularises(estimator):
            warn_of_unit_gap(x)
    return out
