"""A fitted pipeline inside the library, and the arrays that it takes."""

import ctypes
import functools
import io
import json
import math
import os
import warnings
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, Integers, Items, Matrices, Sets, Vectors, codes, real
from ._library import InputError, call, library, take, usable


def steps() -> list[dict[str, Any]]:
    """Describe every step of a pipeline: its name, what it takes and gives, whether it needs labels, and its options."""
    return _json("steps")  # type: ignore[no-any-return]


def _json(name: str, *arguments: Any) -> Any:
    text = ctypes.c_void_p()
    call(name, ctypes.byref(text), *arguments)
    return json.loads(take(text))


@functools.lru_cache(maxsize=256)
def outline(text: str) -> dict[str, Any]:
    """Return what a pipeline takes and gives, and whether it needs labels. Text that is no pipeline is an error."""
    return _json("outline", text)  # type: ignore[no-any-return]


def _sets(X: Any, samples: str) -> tuple[Sets, NDArray[Any]]:
    """Return the sets of an array, or of a list of unlike lengths, and the array that they came from."""
    lengths = None
    if isinstance(X, list | tuple) and len(shapes := {np.shape(x) for x in X}) > 1:
        axis = -1 if samples == "columns" and np.ndim(X[0]) == 2 else 0
        if min(map(len, shapes)) < 2 or len({tuple(np.delete(shape, axis)) for shape in shapes}) > 1:
            raise InputError(
                f"the sets of X may differ only in their number of samples, but have the shapes {sorted(shapes)[:8]}"
            )
        lengths = np.array([np.shape(x)[axis] for x in X], np.int64)
        padded = np.zeros((len(X), *max(shapes)), np.result_type(*{real(x, "X").dtype for x in X}))
        for room, x in zip(padded, X, strict=True):
            room[tuple(map(slice, np.shape(x)))] = x
        X = padded
    array = real(X, "X")
    if array.ndim == 4:
        return Sets(array.reshape(*array.shape[:2], math.prod(array.shape[2:])).swapaxes(1, 2), "X", lengths), array
    if array.ndim != 3:
        raise InputError(f"X has the shape {array.shape}, and must be trials, (n, channels, time), or sets of images")
    return Sets(array if samples == "columns" else array.swapaxes(1, 2), "X", lengths), array


def _headings(X: Any) -> list[str]:
    """Return the names of a data frame's columns, if they are distinct texts."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) else []


def _flat(X: Any, matrices: bool) -> Matrices | Vectors:
    if matrices:
        return Matrices(X, "X", axes=1)
    if {getattr(dtype, "kind", "O") for dtype in getattr(X, "dtypes", [None])} <= set("fiub"):
        X = X.astype(np.float64)  # NumPy would make objects of a frame's boolean or nullable columns.
    if np.ndim(X) != 2:
        raise InputError(f"X has the shape {np.shape(X)}, and must be vectors: (n, features)")
    return Vectors(X, "X")


class _Stranded:
    """A model that was unpickled in a forked child. The error waits for its use, since a pool hangs on one in unpickling."""

    def __init__(self, file: bytes) -> None:
        self._file = file

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.read, (self._file,)

    def __getattr__(self, name: str) -> Any:
        library()  # It raises the error about the fork.


class Model:
    """A model of the library. It pickles as its file."""

    def __init__(self, handle: ctypes.c_size_t) -> None:
        self.handle, self.about = handle, _json("describe", handle)
        self.shapes: dict[tuple[int, ...], Integers] = {}

    def __del__(self, usable: Any = usable, library: Any = library) -> None:  # Globals may be gone at exit.
        if usable():
            library().spdkit_release(self.handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.read, (self.file(),)

    @staticmethod
    def fit(text: str, X: Any, y: ArrayLike | None, groups: ArrayLike | None, samples: str, seed: int) -> tuple["Model", Any]:
        """Return the fitted pipeline and its classes, which are None if no step learns from them."""
        if samples not in ("rows", "columns"):
            raise InputError(f'samples is {samples!r}; it must be "rows" or "columns"')
        described, preprocessing = outline(text), dict[str, Any]()
        x: Sets | Matrices | Vectors
        if "sets" in (takes := described["takes"]):
            x, array = _sets(X, samples)
            preprocessing = {"samples": samples}
            if array.ndim == 4:
                preprocessing = {"height": array.shape[2], "width": array.shape[3]}
            if array.dtype == np.uint8 and (array.ndim == 4 or described["pixels"]):
                preprocessing |= {"scale": 255, "eight_bit": True}
        else:
            x = _flat(X, "spd" in takes and ("vectors" not in takes or np.ndim(X) != 2))
        classes, labels, options = None, None, {"pipeline": text, "seed": seed, "preprocessing": preprocessing}
        if isinstance(x, Vectors) and (names := _headings(X)):
            options["columns"] = names
        if y is not None and described["labels"]:
            classes, labels = codes(y, "y", x.n)
            if classes.dtype.kind == "f" and (classes != np.round(classes)).any() and 2 * len(classes) > x.n:
                raise InputError(
                    f"y holds fractions, with {len(classes)} values for {x.n} items, so it seems to be a measurement; "
                    "if those are the classes, give them as text"
                )
            options["classes"] = [str(c) for c in classes]
        handle = ctypes.c_size_t()
        call("fit", ctypes.byref(handle), json.dumps(options), Items(x, groups), labels, work=math.inf, operands=[x.operand])
        model = Model(handle)
        for warning in model.about["warnings"]:
            warnings.warn(warning, stacklevel=3)
        return model, classes

    @staticmethod
    def read(file: bytes) -> "Model":
        if not usable():
            return cast(Model, _Stranded(file))
        handle = ctypes.c_size_t()
        call("read", ctypes.byref(handle), file, len(file), work=100 * len(file))
        return Model(handle)

    def file(self) -> bytes:
        data, size = ctypes.c_void_p(), ctypes.c_int64()
        call("write", ctypes.byref(data), ctypes.byref(size), self.handle)
        return take(data, size.value)

    def save(self, path: str | os.PathLike[str]) -> None:
        call("save", os.fspath(path), self.handle, work=math.inf)

    @functools.cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """What the steps learned, by its name in the model file. It cannot be changed."""
        arrays = dict(np.load(io.BytesIO(self.file())))
        for array in arrays.values():
            array.flags.writeable = False
        return arrays

    def expand(self, matrices: Floats) -> Floats:
        """Return matrices in the channels of the data, if the fit left out a null space and worked in the rest."""
        basis = self.arrays.get("basis")
        return matrices if basis is None else basis.T @ matrices @ basis

    @property
    def outline(self) -> dict[str, Any]:
        return outline(self.about["steps"])

    @property
    def samples(self) -> str:
        return self.about["preprocessing"].get("samples") or "rows"

    def _items(self, X: Any, groups: ArrayLike | None) -> Items:
        if (wanted := self.about["columns"]) and (names := _headings(X)):
            if absent := [name for name in wanted if name not in names]:
                raise InputError(f"X has no column {absent[0]!r}, which the model was fitted on")
            X = X[wanted]
        if self.about["kind"] != "sets":
            return Items(_flat(X, self.about["kind"] == "spd"), groups)
        (x, array), fitted = _sets(X, self.samples), self.about["preprocessing"]
        if array.ndim == 4 and fitted["height"] and array.shape[2:] != (size := (fitted["height"], fitted["width"])):
            raise InputError(f"X holds images of {array.shape[2:]}, and the model takes {size}")
        # Pixels on another scale than the model's would give wrong results without any other sign.
        white = 65535 if fitted.get("sixteen_bit") else 255 if fitted["eight_bit"] else None
        if white and array.dtype != np.uint8 and (np.clip(np.round(array), 0, white) != array).any():
            raise InputError(f"the model takes pixels as whole numbers from 0 to {white}, and X holds others")
        if white != 255 and array.dtype == np.uint8 and (white or array.ndim == 4 or self.outline["pixels"]):
            raise InputError("X holds 8-bit pixels, and the model was not fitted on such; convert them as its data was")
        return Items(x, groups)

    def _warn_without_groups(self, items: Items) -> None:
        if not items.groups and items.x.n > 1 and "recentered_groups" in (self.about["parameters"] or ()):
            warnings.warn(
                "the model was recentred by groups, and these items have none, so they are whitened by the training mean; "
                "pass groups, or in cross-validation turn on scikit-learn's metadata routing and leave scoring unset",
                stacklevel=4,
            )

    def predict(self, X: Any, groups: ArrayLike | None) -> tuple[Integers, Floats]:
        """Return each item's place among the model's classes, and its scores."""
        items = self._items(X, groups)
        self._warn_without_groups(items)
        x = items.x
        places, scores = np.empty(x.n, np.int64), np.empty((x.n, max(1, len(self.about["classes"]))))
        call("predict", places, scores, self.handle, items, work=x.work if x.n <= 16 else math.inf, operands=[x.operand])
        return places, scores

    def transform(self, X: Any, groups: ArrayLike | None) -> Floats:
        items = self._items(X, groups)
        self._warn_without_groups(items)
        x = items.x
        key = (x.samples, x.features) if isinstance(x, Sets) else (x.d,)
        if (shape := self.shapes.get(key)) is None or isinstance(x, Sets) and x.lengths:
            shape = np.empty(2, np.int64)
            call("transform", None, shape, self.handle, items, operands=[x.operand])
            if not (isinstance(x, Sets) and x.lengths):
                self.shapes[key] = shape
        out = np.empty((x.n, *shape[shape > 0]))
        call("transform", out, shape.copy(), self.handle, items, work=4 * x.work, operands=[x.operand])
        if self.about["kind"] == "sets" and self.samples == "columns" and self.outline["gives"] == "sets":
            return out.swapaxes(1, 2)
        return out
