"""MuJoCo's C library, for what its Python bindings lack: warnings as values."""

import builtins
import ctypes
import functools
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mujoco


@functools.cache
def path() -> Path:
    return next(Path(mujoco.__file__).parent.glob("libmujoco.so*"))


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(path()))
    library.mjs_getWarning.restype = ctypes.c_char_p
    return library


def _call(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    return function(*arguments, **keywords)


# Calls a function of MuJoCo and drops its Python warnings. Python drops those that are blamed on
# a module named None. `warnings.catch_warnings` would change the filters of every thread.
quietly: Callable[..., Any] = types.FunctionType(
    _call.__code__, {"__name__": None, "__builtins__": builtins}
)


def warnings_of(spec: mujoco.MjSpec) -> list[str]:
    """Those of its last compilation, each as one line."""
    library, address = _library(), ctypes.c_void_p(spec._address)
    count = library.mjs_numWarnings(address)
    texts = [library.mjs_getWarning(address, index) for index in range(count)]
    return [" ".join(text.decode(errors="replace").split()) for text in texts]
