"""Reads and makes DLPack capsules of CUDA memory."""

from ctypes import (
    POINTER,
    PYFUNCTYPE,
    Structure,
    c_char_p,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint64,
    c_void_p,
    py_object,
    pythonapi,
)
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

CPU, CUDA, CUDA_HOST = 1, 2, 3
DEFAULT_STREAM = 1  # DLPack's number for CUDA's stream 0
NO_WAIT = -1
_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class _Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_open_capsule = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))


def _tensor_in(capsule: object) -> _Tensor:
    return _Tensor.from_address(_open_capsule(capsule, b"dltensor"))


def is_on_device(given: object) -> bool:
    locate = getattr(given, "__dlpack_device__", None)
    return locate is not None and locate()[0] not in (CPU, CUDA_HOST)


class Borrowed(NamedTuple):
    capsule: object  # It is never marked as used, so it frees the tensor when it goes.
    address: int
    shape: tuple[int, ...]


def borrow_floats(name: str, source: Any, stream: int) -> Borrowed:
    """What is queued on `stream` from now on waits for the work that wrote `source`."""
    capsule = source.__dlpack__(stream=stream or DEFAULT_STREAM)
    tensor = _tensor_in(capsule)
    held = f"{_TYPE_NAMES.get(tensor.code, 'type ')}{tensor.bits}"
    if held != "float32" or tensor.lanes != 1:
        raise TypeError(f"{name} holds {held}, but on the GPU it must hold float32")
    shape, step = tuple(tensor.shape[: tensor.ndim]), 1
    for axis in reversed(range(tensor.ndim)):
        if tensor.strides and shape[axis] > 1 and tensor.strides[axis] != step:
            raise ValueError(f"{name} is on the GPU, so it must be contiguous")
        step *= shape[axis]
    return Borrowed(capsule, (tensor.data or 0) + tensor.byte_offset, shape)


def lend(layout: NDArray[Any], device: int) -> object:
    """`layout` holds a device address. NumPy never reads it, and its deleter suits any thread."""
    capsule = layout.__dlpack__()
    tensor = _tensor_in(capsule)
    tensor.device_type, tensor.device_id = CUDA, device
    return capsule
