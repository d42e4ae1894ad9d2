"""Functions of symmetric matrices. All take any leading axes, and give float64."""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Matrices
from ._library import call


def _apply(C: ArrayLike, name: str, power: float = 0.0) -> Floats:
    x = Matrices(C, "C")
    out = np.empty(x.array.shape)
    if out.size:
        call("apply", out, name, float(power), x, work=x.work, operands=[x.operand])
    return out


def logm(C: ArrayLike) -> Floats:
    """Return the logarithm of each positive definite matrix."""
    return _apply(C, "log")


def expm(C: ArrayLike) -> Floats:
    """Return the exponential of each symmetric matrix."""
    return _apply(C, "exp")


def sqrtm(C: ArrayLike) -> Floats:
    """Return the square root of each positive semidefinite matrix."""
    return _apply(C, "sqrt")


def invsqrtm(C: ArrayLike) -> Floats:
    """Return the inverse square root of each positive definite matrix."""
    return _apply(C, "invsqrt")


def powm(C: ArrayLike, alpha: float) -> Floats:
    """Return each matrix to the power alpha. A negative one needs definite matrices, and a fraction semidefinite ones."""
    return _apply(C, "pow", alpha)


def eigh(C: ArrayLike) -> tuple[Floats, Floats]:
    """Return the eigenvalues of each symmetric matrix, ascending, and its eigenvectors as columns."""
    x = Matrices(C, "C")
    values, vectors = np.empty(x.array.shape[:-1]), np.empty(x.array.shape)
    if vectors.size:
        call("eigh", values, vectors, x, work=x.work, operands=[x.operand])
    return values, vectors
