"""Functions of symmetric matrices for PyTorch, with gradients that are exact at repeated eigenvalues.

All take any leading axes, and give back the input's type and device. A matrix X stands for (X + Xᵀ)/2, so gradients
are symmetric; one that is asymmetric beyond rounding is refused. They compute in float64 on the CPU, with
`torch.get_num_threads()` threads. A contiguous float64 tensor there is read where it lies.
"""

from typing import Any, NoReturn

import torch
from numpy.typing import NDArray
from torch import Tensor

from ._arrays import SYMMETRIZE, Floats
from ._functions import Function
from ._geometry import item_distances, item_gradients
from ._library import InputError

__all__ = ["clamp_eigenvalues", "distance", "expm", "invsqrtm", "logm", "powm", "sqrtm"]


def _array(x: Tensor) -> NDArray[Any]:
    if not x.is_floating_point():
        raise TypeError(f"the tensor holds {x.dtype}, and spdkit.torch takes real floating-point numbers")
    return (x.float() if x.dtype == torch.bfloat16 else x).numpy(force=True)


def _tensor(x: Floats, dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.from_numpy(x).to(dtype).to(device)


# Each call into the library is an operator of its own, which torch.compile keeps whole.


@torch.library.custom_op("spdkit::function", mutates_args=())
def _function(x: Tensor, name: str, power: float, floor: float | None) -> Tensor:
    return _tensor(Function(name, power, floor).apply(_array(x), SYMMETRIZE, torch.get_num_threads()), x.dtype, x.device)


@torch.library.custom_op("spdkit::derivative", mutates_args=())
def _derivative(x: Tensor, h: Tensor, name: str, power: float, floor: float | None) -> Tensor:
    try:
        result = Function(name, power, floor).derivative(_array(x), _array(h), SYMMETRIZE, torch.get_num_threads())
    except InputError:
        if torch.isfinite(h).all():
            raise
        # A gradient that has overflowed comes back as NaN, as from PyTorch's own functions.
        return torch.full_like(x, torch.nan, memory_format=torch.contiguous_format)
    return _tensor(result, x.dtype, x.device)


@torch.library.custom_op("spdkit::distance", mutates_args=())
def _distance(a: Tensor, b: Tensor, metric: str, squared: bool) -> Tensor:
    result = item_distances(_array(a), _array(b), metric, SYMMETRIZE, torch.get_num_threads())
    if squared:
        result *= result
    return _tensor(result, torch.promote_types(a.dtype, b.dtype), a.device)


@torch.library.custom_op("spdkit::gradients", mutates_args=())
def _gradients(a: Tensor, b: Tensor, metric: str, of_a: bool, of_b: bool) -> tuple[Tensor, Tensor]:
    _, x, y = item_gradients(_array(a), _array(b), metric, (of_a, of_b), SYMMETRIZE, torch.get_num_threads())
    return _tensor(x, a.dtype, a.device), _tensor(y, b.dtype, b.device)


def _axes(a: Tensor, b: Tensor) -> tuple[int, ...]:
    return tuple(torch.broadcast_shapes(a.shape[:-2], b.shape[:-2]))  # type: ignore[no-untyped-call,unused-ignore]


def _gradients_shapes(a: Tensor, b: Tensor, metric: str, of_a: bool, of_b: bool) -> tuple[Tensor, Tensor]:
    shape = (*_axes(a, b), *a.shape[-2:])
    return a.new_empty(shape if of_a else (0,)), b.new_empty(shape if of_b else (0,))


_function.register_fake(lambda x, *_: x.new_empty(x.shape))
_derivative.register_fake(lambda x, *_: x.new_empty(x.shape))
_distance.register_fake(lambda a, b, *_: a.new_empty(_axes(a, b), dtype=torch.promote_types(a.dtype, b.dtype)))
_gradients.register_fake(_gradients_shapes)


def _keep_function(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(inputs[0])
    ctx.function = inputs[1:]


def _function_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return _derivative(ctx.saved_tensors[0], grad, *ctx.function), None, None, None


def _keep_distance(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(inputs[0], inputs[1], output)
    ctx.metric, ctx.squared = inputs[2:]


def _distance_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    a, b, distances = ctx.saved_tensors
    if not ctx.squared:  # At 0 the distance has a corner, where its least gradient is 0.
        grad = torch.where(distances > 0, grad / (2 * distances), 0)
    wanted = ctx.needs_input_grad[:2]
    both = zip((a, b), _gradients(a, b, ctx.metric, *wanted), wanted, strict=True)
    return *((grad[..., None, None].to(g) * g).sum_to_size(x.shape) if needed else None for x, g, needed in both), None, None


def _no_second_derivative(*_: Any) -> NoReturn:
    raise RuntimeError("spdkit.torch has first derivatives only, and a second derivative was asked for")


_function.register_autograd(_function_backward, setup_context=_keep_function)
_distance.register_autograd(_distance_backward, setup_context=_keep_distance)
_derivative.register_autograd(_no_second_derivative)
_gradients.register_autograd(_no_second_derivative)


def _apply(X: Tensor, name: str, power: float = 0.0, floor: float | None = None) -> Tensor:
    result: Tensor = _function(X, name, power, floor)
    return result


def logm(X: Tensor) -> Tensor:
    """Return the logarithm of each positive definite matrix."""
    return _apply(X, "log")


def expm(X: Tensor) -> Tensor:
    """Return the exponential of each symmetric matrix."""
    return _apply(X, "exp")


def sqrtm(X: Tensor) -> Tensor:
    """Return the square root of each semidefinite matrix. Only a definite one has a gradient."""
    return _apply(X, "sqrt")


def invsqrtm(X: Tensor) -> Tensor:
    """Return the inverse square root of each positive definite matrix."""
    return _apply(X, "invsqrt")


def _number(value: float, name: str) -> float:
    if isinstance(value, Tensor) and value.requires_grad:
        raise TypeError(f"{name} requires a gradient, and spdkit.torch has those of matrices only; pass a number")
    return float(value)


def powm(X: Tensor, alpha: float) -> Tensor:
    """Return each matrix to the power alpha, which is a number."""
    return _apply(X, "inv" if alpha == -1 else "pow", _number(alpha, "alpha"))


def clamp_eigenvalues(X: Tensor, floor: float) -> Tensor:
    """Return each symmetric matrix with the eigenvalues under floor, which is a number, raised to it."""
    return _apply(X, "pow", 1.0, _number(floor, "floor"))


def distance(A: Tensor, B: Tensor, metric: str = "riemann", squared: bool = False) -> Tensor:
    """Return the distance from each matrix of A to the same one of B, or its square. Leading axes are broadcast.

    "riemann", "logeuclid", "stein", "wasserstein", "euclid" and "harmonic" have gradients, which are 0 at A = B.
    """
    result: Tensor = _distance(A, B, metric, squared)
    return result
