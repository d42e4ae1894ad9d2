"""Calls into libspdkit, with its errors, threads and cancellation. spdkit.h documents what is called."""

import ctypes
import operator
import os
import threading
from collections.abc import Sequence
from ctypes import POINTER, c_char, c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np


class InputError(ValueError):
    """Data or an option that spdkit refuses.

    `kind` names the cause, such as "not_positive_definite". `argument` names the array that holds the
    failed items, if there are any, and `indices` has a row for each, with its place on the leading axes.
    """

    kind = "bad_data"
    argument: str | None = None
    indices: np.ndarray[Any, Any] = np.empty((0, 1), np.int64)


class _Call(ctypes.Structure):
    _fields_ = [
        ("threads", c_int32),
        ("cancel", c_int32),
        ("operand", c_int32),
        ("flags", c_int32),
        ("failed", c_int64),
        ("items", POINTER(c_int64)),
        ("message", c_char * 1024),
    ]


# In the order of enum spdkit_error.
_KINDS = [
    "ok", "not_finite", "not_symmetric", "not_positive_definite", "overflow", "no_convergence", "bad_data", "bad_option",
    "bad_model", "file", "no_memory", "cancelled", "internal",
]  # fmt: skip
_NOT_INPUT = {"file": OSError, "no_memory": MemoryError, "cancelled": RuntimeError, "internal": RuntimeError}

# Work of fewer operations than this ends too soon to be worth a thread that Ctrl-C can leave.
BRIEF = 1 << 29

_loaded: tuple[ctypes.CDLL, int] | None = None
_threads: int | None = None


def usable() -> bool:
    """Report whether this process may call the library."""
    return _loaded is None or _loaded[1] == os.getpid()


def library() -> ctypes.CDLL:
    """Return the library. It is loaded late, so that a process may still fork after importing spdkit."""
    global _loaded
    if _loaded is None:
        _loaded = ctypes.CDLL(str(Path(__file__).with_name("libspdkit.so"))), os.getpid()
    if not usable():
        raise RuntimeError(
            "spdkit cannot run in a process that was forked after its first call, since Go's threads do not survive a fork; "
            'start workers with multiprocessing.get_context("spawn") or "forkserver", or use threads'
        )
    return _loaded[0]


def set_num_threads(n: int | None) -> None:
    """Limit the threads of every later call in this process. None restores the default."""
    global _threads
    if n is not None and not 1 <= operator.index(n) <= 4096:
        raise ValueError(f"the number of threads is {n}; it must be from 1 to 4096, or None")
    _threads = n


def get_num_threads() -> int | None:
    """Return the limit on threads: that of `set_num_threads`, or else OMP_NUM_THREADS, or None for all cores."""
    if _threads is not None:
        return _threads
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) or None if outermost.isdecimal() else None


def _convert(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return c_void_p(value.ctypes.data)
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError(f"{value!r} holds a null character")
        return value.encode()
    if isinstance(value, int):
        return c_int64(value)
    if isinstance(value, float):
        return c_double(value)
    return ctypes.byref(value) if isinstance(value, ctypes.Structure) else value


def call(
    name: str,
    *arguments: Any,
    work: float = 0,
    operands: Sequence[tuple[str, tuple[int, ...]]] = (),
    flags: int = 0,
    threads: int | None = None,
) -> None:
    """Call spdkit_<name>, without the GIL. operands gives the name and leading axes of each array of items."""
    function, state = getattr(library(), "spdkit_" + name), _Call(threads or get_num_threads() or 0, flags=flags)
    converted = [ctypes.byref(state), *map(_convert, arguments)]
    if work < BRIEF or threading.current_thread() is not threading.main_thread():
        status = function(*converted)
    else:
        # Python handles signals only in its main thread, and not while that is inside a C function.
        done, statuses = threading.Event(), []

        def run(*kept: Any) -> None:  # The thread holds the arrays, in case it outlives this call.
            statuses.append(function(*converted))
            done.set()

        worker = threading.Thread(target=run, args=arguments, daemon=True)
        try:
            worker.start()
            while not done.wait(0.1):
                pass
        finally:
            state.cancel = 1
        status = statuses[0]
    if status:
        raise _error(_KINDS[status], state, operands)


def _error(kind: str, state: _Call, operands: Sequence[tuple[str, tuple[int, ...]]]) -> Exception:
    message = state.message.decode()
    failed = np.ctypeslib.as_array(state.items, (state.failed,)).copy() if state.failed else np.empty(0, np.int64)
    library().spdkit_free(state.items)
    if kind in _NOT_INPUT:
        return _NOT_INPUT[kind](message)
    error = InputError(message)
    error.kind, error.indices = kind, failed[:, None]
    if len(failed) and state.operand < len(operands):
        error.argument, axes = operands[state.operand]
        if len(axes) > 1 and failed[-1] < np.prod(axes):
            error.indices = np.column_stack(np.unravel_index(failed, axes))
        error.args = (f"{error.argument}{error.indices[0].tolist() if axes else ''}: {message}",)
    return error


def take(pointer: c_void_p, size: int | None = None) -> bytes:
    """Return and free the text, or the size bytes, that the library returned."""
    try:
        # string_at takes a size as a C int, which ends at 2 GiB.
        return ctypes.string_at(pointer) if size is None else ctypes.cast(pointer, POINTER(c_char))[:size]  # type: ignore[return-value]
    finally:
        library().spdkit_free(pointer)
