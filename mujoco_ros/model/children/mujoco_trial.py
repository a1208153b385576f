"""Has MuJoCo's library read and compile a model, to see whether the process survives that.

It uses ctypes, since importing `mujoco` takes thirty times as long. Ordinary errors pass: the
parent meets them itself, or mends them before it compiles.
"""

import ctypes
import os

_POINTER = ctypes.c_void_p
_Handler = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_OUT_OF_MEMORY = (b"allocate", b"bad_alloc", b"out of memory")


def _give_up(message: bytes) -> None:
    """MuJoCo cannot go on after a fatal error. The parent reads the reason from the output."""
    os.write(2, message + b"\n")
    os._exit(1)


def _ignore(message: bytes) -> None:
    """Without a handler, MuJoCo would write its warnings into a log file."""


_HANDLERS = {"mju_user_error": _Handler(_give_up), "mju_user_warning": _Handler(_ignore)}


def _open(libraries: list[str]) -> ctypes.CDLL:
    """The first library is MuJoCo, and the others are its plugins."""
    mujoco = ctypes.CDLL(libraries[0], ctypes.RTLD_GLOBAL)
    for plugin in libraries[1:]:
        ctypes.CDLL(plugin)
    for name, handler in _HANDLERS.items():
        _POINTER.in_dll(mujoco, name).value = ctypes.cast(handler, _POINTER).value
    makers = ("mj_parse", "mj_parseXML", "mj_parseXMLString", "mj_compile", "mj_loadModel")
    for name in (*makers, "mj_makeData"):
        getattr(mujoco, name).restype = _POINTER
    mujoco.mjs_getError.restype = ctypes.c_char_p
    return mujoco


def _try_binary(mujoco: ctypes.CDLL, path: bytes) -> None:
    """Damage that the loader does not notice shows in the first step."""
    if model := mujoco.mj_loadModel(path, None):
        data = mujoco.mj_makeData(_POINTER(model))
        mujoco.mj_step(_POINTER(model), _POINTER(data))


def _try_source(mujoco: ctypes.CDLL, form: str, subject: bytes) -> bytes:
    """Returns MuJoCo's error, if any."""
    error = ctypes.create_string_buffer(1000)
    if form == "archive":
        spec = mujoco.mj_parse(subject, None, None, error, len(error))
    elif form == "file":
        spec = mujoco.mj_parseXML(subject, None, error, len(error))
    else:
        spec = mujoco.mj_parseXMLString(subject, None, error, len(error))
    if not spec:
        return error.value
    if mujoco.mj_compile(_POINTER(spec), None):
        return b""
    return bytes(mujoco.mjs_getError(_POINTER(spec)))


def run(libraries: list[str], form: str, subject: bytes) -> None:
    """`form` is `text`, or says what the path `subject` is: `file`, `archive` or `binary`."""
    mujoco = _open(libraries)
    if form == "binary":
        _try_binary(mujoco, subject)
        return
    error = _try_source(mujoco, form, subject)
    if any(phrase in error.partition(b"\n")[0] for phrase in _OUT_OF_MEMORY):
        raise MemoryError
