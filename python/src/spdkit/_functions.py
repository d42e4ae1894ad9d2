"""Functions of symmetric matrices. All take any leading axes, and give float64.

With a floor, eigenvalues under it are raised to it first, so that any symmetric matrix is taken. With
on_error="nan", a matrix that fails gives NaN in place of an error.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Matrices, OnError, flags_of, real, spread
from ._library import InputError, call


class Function(NamedTuple):
    """A function as the library takes it. The limit is a floor, or the cutoff of a pseudo-inverse power."""

    name: str
    power: float = 0.0
    limit: float | None = None

    def arguments(self) -> tuple[str, float, float]:
        return self.name, float(self.power), -math.inf if self.limit is None else float(self.limit)

    def apply(self, C: ArrayLike, flags: int, threads: int | None = None) -> Floats:
        x = Matrices(C, "C")
        out = np.empty(x.array.shape)
        if out.size:
            call("apply_limited", out, *self.arguments(), x, work=x.work, operands=[x.operand], flags=flags, threads=threads)
        return out

    def derivative(self, C: ArrayLike, H: ArrayLike, flags: int, threads: int | None = None) -> Floats:
        points, directions = real(C, "C"), real(H, "H")
        axes = np.broadcast_shapes(points.shape[:-2], directions.shape[:-2])
        x, h = Matrices(spread(points, axes), "C"), Matrices(np.broadcast_to(directions, axes + directions.shape[-2:]), "H")
        out = np.empty(h.array.shape)
        if out.size:
            call("derivative", out, *self.arguments(), x, h, work=3 * h.work, operands=[x.operand], flags=flags, threads=threads)
        return out


def logm(C: ArrayLike, *, floor: float | None = None, on_error: OnError = "raise") -> Floats:
    """Return the logarithm of each positive definite matrix."""
    return Function("log", 0, floor).apply(C, flags_of(on_error))


def expm(C: ArrayLike, *, on_error: OnError = "raise") -> Floats:
    """Return the exponential of each symmetric matrix."""
    return Function("exp").apply(C, flags_of(on_error))


def sqrtm(C: ArrayLike, *, floor: float | None = None, on_error: OnError = "raise") -> Floats:
    """Return the square root of each positive semidefinite matrix."""
    return Function("sqrt", 0, floor).apply(C, flags_of(on_error))


def invsqrtm(C: ArrayLike, *, floor: float | None = None, on_error: OnError = "raise") -> Floats:
    """Return the inverse square root of each positive definite matrix."""
    return Function("invsqrt", 0, floor).apply(C, flags_of(on_error))


def _power(alpha: float, floor: float | None) -> Function:
    return Function("inv" if alpha == -1 else "pow", alpha, floor)


def powm(C: ArrayLike, alpha: float, *, floor: float | None = None, on_error: OnError = "raise") -> Floats:
    """Return each matrix to the power alpha. A negative one needs definite matrices, and a fraction semidefinite ones."""
    return _power(alpha, floor).apply(C, flags_of(on_error))


def clamp_eigenvalues(C: ArrayLike, floor: float, *, on_error: OnError = "raise") -> Floats:
    """Return each symmetric matrix with the eigenvalues under floor raised to it."""
    return Function("pow", 1, floor).apply(C, flags_of(on_error))


def pseudo_powm(C: ArrayLike, alpha: float = -1.0, *, cutoff: float = 0.0, on_error: OnError = "raise") -> Floats:
    """Return each semidefinite matrix to the power alpha within its range, and 0 outside: for -1, the pseudo-inverse.

    Eigenvalues up to cutoff times the largest count as 0. The default is those that the rounding of C's type explains.
    """
    return Function("pseudo", alpha, cutoff).apply(C, flags_of(on_error))


def derivative(
    f: Callable[..., Any] | str,
    C: ArrayLike,
    H: ArrayLike,
    *,
    alpha: float | None = None,
    floor: float | None = None,
    on_error: OnError = "raise",
) -> Floats:
    """Return the derivative of f at each matrix of C, in the direction (H + Hᵀ)/2. Leading axes are broadcast.

    f is logm, expm, sqrtm, invsqrtm, powm with alpha, or clamp_eigenvalues with floor, or the name of one.
    If H is the gradient of a loss with respect to f(C), the result is its gradient with respect to C.
    """
    name = f if isinstance(f, str) else getattr(f, "__name__", repr(f))
    if name in ("logm", "expm", "sqrtm", "invsqrtm") and alpha is None:
        function = Function(name[:-1], 0, floor)
    elif name == "powm" and alpha is not None:
        function = _power(alpha, floor)
    elif name == "clamp_eigenvalues" and alpha is None and floor is not None:
        function = Function("pow", 1, floor)
    else:
        raise InputError(
            f"{name} with alpha={alpha} and floor={floor} has no derivative here; "
            "choose logm, expm, sqrtm, invsqrtm, powm with alpha, or clamp_eigenvalues with floor"
        )
    return function.derivative(C, H, flags_of(on_error))


def eigh(C: ArrayLike, *, on_error: OnError = "raise") -> tuple[Floats, Floats]:
    """Return the eigenvalues of each symmetric matrix, ascending, and its eigenvectors as columns."""
    x = Matrices(C, "C")
    values, vectors = np.empty(x.array.shape[:-1]), np.empty(x.array.shape)
    if vectors.size:
        call("eigh", values, vectors, x, work=x.work, operands=[x.operand], flags=flags_of(on_error))
    return values, vectors
