"""Loads libclustess, and turns its failures into exceptions. ctypes lets go of the GIL in calls."""

import weakref
from ctypes import CDLL, POINTER, byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from . import _structs


class Error(Exception):
    """The C library refused a call. All objects stay usable."""


class InvalidArgumentError(Error, ValueError):
    """The message names the field or element."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or the device."""


class UnsupportedError(Error):
    """A back end, a format or a size that the library lacks."""


class BudgetTooSmallError(Error):
    """A limit or a frame is below the scene's minimum, which the message gives."""


class DeviceError(Error):
    """From CUDA."""


_ERRORS = {
    1: InvalidArgumentError,
    2: OutOfMemoryError,
    3: UnsupportedError,
    4: BudgetTooSmallError,
    5: DeviceError,
}

try:
    library = CDLL(str(Path(__file__).with_name("libclustess.so")))
except OSError as cause:
    raise ImportError(
        f"clustess cannot load its C library: {cause}. That needs the system's OpenSubdiv, in the"
        " version it was built with: on Debian and Ubuntu, the package libosd-dev"
    ) from cause

# The arguments of the calls that can fail, before their error: pointers, uint32_t and size_t.
_ARGUMENTS = {
    "context_create": "pp",
    "buffer_create": "psp",
    "buffer_upload": "pppsp",
    "buffer_download": "pppsp",
    "mesh_create": "ppp",
    "map_create": "ppsp",
    "view_look_at": "pp",
    "scene_create": "pp",
    "scene_add_tessellation": "ppp",
    "scene_set_tessellation": "pup",
    "scene_remove_tessellation": "pu",
    "scene_add_instance": "ppp",
    "scene_set_instance": "pup",
    "scene_remove_instance": "pu",
    "scene_set_budget": "pp",
    "scene_set_displacement": "pup",
    "scene_commit": "pp",
    "scene_set_dicing": "ppp",
    "scene_mark_moved": "ppsp",
    "scene_measure": "ppp",
    "output_create": "pp",
    "scene_tessellate": "ppp",
    "scene_fill_step": "ppup",
    "scene_write_primvars": "pppsSp",
    "plain_mesh_create": "ppupp",
}
_TYPES: dict[str, Any] = {"p": c_void_p, "u": c_uint32, "s": c_size_t, "S": _structs.Span}


def _declare(name: str, arguments: str, result: Any) -> Any:
    function = library["clustess_" + name]
    function.argtypes = [_TYPES[letter] for letter in arguments]
    function.restype = result
    return function


_CALLS = {name: _declare(name, letters + "p", c_int) for name, letters in _ARGUMENTS.items()}
_DESTROYERS = {
    name: _declare(name + "_destroy", "p", None) for name in ("context", "scene", "mesh", "map")
}
_DESTROYERS |= {
    name: _declare(name + "_destroy", "pp", None) for name in ("buffer", "output", "plain_mesh")
}
version = _declare("version", "", c_char_p)
context_backend = _declare("context_backend", "p", c_int)
context_device_name = _declare("context_device_name", "p", c_char_p)
mesh_warning = _declare("mesh_warning", "pu", POINTER(_structs.Warning))


def call(name: str, *arguments: Any) -> None:
    error = _structs.Error()
    status = _CALLS[name](*arguments, byref(error))
    if status:
        raise _ERRORS.get(status, Error)(error.message.decode(errors="replace"))


def create(kind: str, *arguments: Any) -> int:
    made = c_void_p()
    call(kind + "_create", *arguments, byref(made))
    return made.value or 0


class Handle:
    """Destroys a C object when nothing refers to this any more.

    `needs` are held from outside the object graph until then, so not even the collection of a cycle
    frees them first. Nothing is destroyed at exit, when other code may still use it.
    """

    def __init__(self, kind: str, *arguments: Any, lock: Any, needs: object = None) -> None:
        self.pointer = arguments[-1]
        weakref.finalize(self, _destroy, kind, arguments, lock, needs).atexit = False


def _destroy(kind: str, arguments: tuple[Any, ...], lock: Any, _needs: object) -> None:
    with lock:
        _DESTROYERS[kind](*arguments)
