"""Puts spdkit's functions in the place of pyRiemann's, and takes them out again.

What replaces each one is in _patch_functions.py and _patch_estimators.py.
"""

import functools
import inspect
import pkgutil
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from . import _patch_estimators, _patch_functions
from ._library import usable

_TESTED = "0.12"
_REPLACEMENTS = _patch_functions.REPLACEMENTS | _patch_estimators.REPLACEMENTS

_lock = threading.Lock()
_swaps: dict[str, "_Swap"] = {}  # By "module:name". It is empty unless pyRiemann is patched.


class _Swap:
    """Stands in for one of pyRiemann's functions, and hands it every call that the fast one does not answer."""

    def __init__(self, place: str, original: Any) -> None:
        functools.update_wrapper(self, original, updated=())
        self.place, self.original, self.fast = place, original, _REPLACEMENTS[place]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _swaps and usable():
            try:
                result = self.fast(*args, **kwargs)
            except (ValueError, TypeError):  # Refused data or wrong arguments: the answer, or the error, is pyRiemann's.
                result = None
            if result is not None:
                return result
        return self.original(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds only pyRiemann's name, so it opens without the patch, and without spdkit.
        return pkgutil.resolve_name, (self.place,)

    def __repr__(self) -> str:
        return f"<spdkit's {self.place}>"

    def method(self) -> Callable[..., Any]:
        """Return this as a plain function. scikit-learn reads the signature of no other kind of method."""

        @functools.wraps(self.original)
        def method(*args: Any, **kwargs: Any) -> Any:
            return self(*args, **kwargs)

        return method


class _Originals:
    """Where pickle finds a function that was imported before the patch, whose own name now leads to its stand-in."""

    def __getattr__(self, name: str) -> Any:
        for place in _REPLACEMENTS:
            if place.endswith(":" + name):
                return _swaps[place].original if place in _swaps else pkgutil.resolve_name(place)
        raise AttributeError(name)


originals = _Originals()


def _namespaces() -> Iterator[dict[str, Any]]:
    """Yield the globals of pyRiemann's loaded modules, and its tables of functions."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "pyriemann" and module is not None:
            yield vars(module)
            yield from [table for key, table in vars(module).items() if key.endswith("_functions") and isinstance(table, dict)]


def _rebind(new_by_id: dict[int, Any]) -> None:
    for namespace in _namespaces():
        namespace.update({key: new_by_id[id(value)] for key, value in namespace.items() if id(value) in new_by_id})


def _class_of(place: str) -> tuple[Any, str]:
    """Return the class of a method, or None for a function, and the name."""
    module, _, path = place.partition(":")
    owner, _, name = path.rpartition(".")
    return getattr(import_module(module), owner) if owner else None, name


def _parameters(function: Callable[..., Any]) -> list[tuple[Any, ...]]:
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def _still_fits(place: str) -> bool:
    """Report whether an untested version has this as a public function, with the parameters that we know."""
    if place not in _patch_functions.REPLACEMENTS or ":_" in place:
        return False
    try:
        return _parameters(pkgutil.resolve_name(place)) == _parameters(_REPLACEMENTS[place])
    except (ImportError, AttributeError):
        return False


def patch_pyriemann() -> None:
    """Make pyRiemann compute with spdkit, in this process. A second call does nothing.

    Its estimators gain whenever they were imported. Import its functions after this call.
    Whatever spdkit does not do as pyRiemann does is still done by pyRiemann.
    """
    version = import_module("pyriemann").__version__
    with _lock:
        if _swaps:
            return
        places = list(_REPLACEMENTS)
        if version not in (_TESTED, _TESTED + ".0"):
            places = list(filter(_still_fits, places))
            warnings.warn(
                f"spdkit's patch is tested with pyRiemann {_TESTED}, and this is {version}; it replaces only the {len(places)} "
                "public functions whose parameters are unchanged, so check your results against spdkit.unpatch_pyriemann()",
                stacklevel=2,
            )
        _swaps.update({place: _Swap(place, pkgutil.resolve_name(place)) for place in places})
        for place, swap in _swaps.items():
            owner, name = _class_of(place)
            if owner:
                setattr(owner, name, swap.method())
            elif place.startswith("pyriemann."):
                swap.original.__module__, swap.original.__qualname__ = __name__, "originals." + name
        _rebind({id(swap.original): swap for swap in _swaps.values()})


def unpatch_pyriemann() -> None:
    """Give pyRiemann its own functions back. It does nothing if there is no patch."""
    with _lock:
        _rebind({id(swap): swap.original for swap in _swaps.values()})
        for place, swap in _swaps.items():
            owner, name = _class_of(place)
            if owner:
                setattr(owner, name, swap.original)
            elif place.startswith("pyriemann."):
                swap.original.__module__, swap.original.__qualname__ = place.split(":")
        _swaps.clear()
