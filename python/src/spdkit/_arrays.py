"""NumPy arrays as the structures of spdkit.h. Each keeps the memory that it points to."""

import ctypes
import math
from ctypes import c_int32, c_int64, c_void_p
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
OnError = Literal["raise", "nan"]

# enum spdkit_flags
KEEP_GOING, SYMMETRIZE = 1, 2


def flags_of(on_error: OnError) -> int:
    """Return the flags of a call that raises for a failed item, or gives NaN in its place."""
    if on_error not in ("raise", "nan"):
        raise InputError(f'on_error is {on_error!r}; choose "raise" or "nan"')
    return KEEP_GOING if on_error == "nan" else 0


def spread(x: NDArray[Any], axes: tuple[int, ...]) -> NDArray[Any]:
    """Broadcast the leading axes of matrices. One matrix alone is not repeated."""
    return x if x.shape[:-2] == axes or math.prod(x.shape[:-2]) == 1 else np.broadcast_to(x, axes + x.shape[-2:])


def real(x: ArrayLike, name: str) -> NDArray[Any]:
    """Return x as an array of real numbers, in its own type."""
    if np.ma.is_masked(x):
        raise InputError(f"{name} has masked entries; fill them, or leave those items out")
    array = np.asarray(x)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} holds {array.dtype}, and spdkit takes real numbers")
    return array


def doubles(x: ArrayLike, name: str) -> Floats:
    """Return x as contiguous float64, which is x itself where it can be."""
    array = np.asarray(real(x, name), np.float64, order="C")
    return array if array.flags.aligned else array.copy()


class Matrices(ctypes.Structure):
    """Square matrices in the last two axes of an array. `axes` holds the others."""

    _fields_ = [("data", c_void_p), ("n", c_int64), ("d", c_int64), ("bits", c_int32)]

    def __init__(self, x: ArrayLike, name: str, axes: int | None = None) -> None:
        given = real(x, name)
        if given.ndim < 2 or given.shape[-1] != given.shape[-2] or axes not in (None, given.ndim - 2):
            wanted = "..., d, d" if axes is None else "n, " * axes + "d, d"
            raise InputError(f"{name} has the shape {given.shape}, and must be square matrices: ({wanted})")
        self.array, self.axes = doubles(given, name), given.shape[:-2]
        self.operand, self.work = (name, self.axes), given.size * (given.shape[-1] + 16)
        bits = 8 * given.itemsize if given.dtype.kind == "f" else 64
        super().__init__(self.array.ctypes.data, math.prod(self.axes), given.shape[-1], bits)


class Vectors(ctypes.Structure):
    """Vectors along the last axis of an array."""

    _fields_ = [("data", c_void_p), ("n", c_int64), ("d", c_int64)]

    def __init__(self, x: ArrayLike, name: str) -> None:
        self.array = np.atleast_1d(doubles(x, name))
        self.axes = self.array.shape[:-1]
        self.operand, self.work = (name, self.axes), self.array.size * self.array.shape[-1]
        super().__init__(self.array.ctypes.data, math.prod(self.axes), self.array.shape[-1])


class Sets(ctypes.Structure):
    """Sets in the last two axes of an array, which are features and samples. Floats are read where they lie."""

    _fields_ = [
        ("data", c_void_p),
        ("n", c_int64),
        ("samples", c_int64),
        ("features", c_int64),
        ("strides", c_int64 * 3),
        ("lengths", c_void_p),
        ("bits", c_int32),
    ]

    def __init__(self, x: ArrayLike, name: str, lengths: Integers | None = None) -> None:
        array = real(x, name)
        if array.ndim < 2:
            raise InputError(f"{name} has the shape {array.shape}, and must be trials: (..., channels, time)")
        self.axes, (features, samples) = array.shape[:-2], array.shape[-2:]
        self.operand, self.work = (name, self.axes), array.size * (features + 16)
        if array.dtype not in (np.float32, np.float64) or not array.flags.aligned:
            array = array.astype(np.float64)
        self.array, self.kept = array.reshape(math.prod(self.axes), features, samples), lengths
        between, across, down = (stride // array.itemsize for stride in self.array.strides)
        address = None if lengths is None else lengths.ctypes.data
        super().__init__(self.array.ctypes.data, len(self.array), samples, features, (between, down, across), address)
        self.bits = 8 * array.itemsize


class Items(ctypes.Structure):
    """What a pipeline takes."""

    _fields_ = [("sets", c_void_p), ("matrices", c_void_p), ("vectors", c_void_p), ("groups", c_void_p)]

    def __init__(self, x: Sets | Matrices | Vectors, groups: ArrayLike | None) -> None:
        super().__init__(**{type(x).__name__.lower(): ctypes.addressof(x)})
        self.x = x
        if groups is not None:
            self.kept = codes(groups, "groups", x.n)[1]
            self.groups = self.kept.ctypes.data


def codes(values: ArrayLike, name: str, n: int) -> tuple[NDArray[Any], Integers]:
    """Return the distinct values among n, sorted, and the place of each value among them."""
    array = np.asarray(values)
    if array.shape not in ((n,), (n, 1)):
        raise InputError(f"{name} has the shape {array.shape}, and there are {n} items")
    if (missing := np.flatnonzero(array != array)).size:
        raise InputError(f"{name}[{missing[0]}] is NaN")
    distinct, places = np.unique(array.ravel(), return_inverse=True)
    return distinct, places.astype(np.int64)
