"""Arrays in a back end's memory: those that frames write, and those that they read."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _checks, _dlpack
from ._context import Context

Floats = ArrayLike | _dlpack.SupportsDLPack
"""Anything that NumPy takes, or a float32 tensor on the context's GPU."""


class _Region:
    def __init__(self, owner: object, address: int, size: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "data": (address, False),
            "shape": (size,),
            "typestr": "|u1",
            "version": 3,
        }


def view_of(owner: object, address: int, count: int, element: DTypeLike) -> NDArray[Any]:
    """An array over memory that `owner` holds, and that it keeps alive."""
    size = count * np.dtype(element).itemsize
    return np.ndarray(count, element, np.asarray(_Region(owner, address, size)) if size else None)


class Array:
    """A part of a frame, where the back end wrote it.

    `from_dlpack` of PyTorch, CuPy or JAX takes it without a copy. So does `numpy.asarray` on the
    CPU back end; on CUDA that downloads it. DLPack sees a record as a row of bytes.
    """

    def __init__(self, context: Context, layout: NDArray[Any]) -> None:
        self._context = context
        self._layout = layout  # On CUDA, its elements must never be read.

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._layout.dtype

    def __len__(self) -> int:
        return len(self._layout)

    def __repr__(self) -> str:
        return f"Array(shape={self.shape}, dtype={self.dtype}, on {self._context.backend})"

    def __getitem__(self, rows: slice) -> "Array":
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("an Array gives only runs of rows, as in [2:5]; use numpy.asarray")
        return Array(self._context, self._layout[rows])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._context.backend == "cpu":
            host = self._layout.copy() if copy else self._layout.view()
            # The library trusts its own records.
            host.flags.writeable = bool(copy) or host.dtype.names is None
        elif copy is False:
            raise ValueError("the array is on the GPU, so NumPy needs a copy")
        else:
            host = np.empty(self.shape, self.dtype)
            self._context._copy(
                "buffer_download", host.ctypes.data, self._layout.ctypes.data, host.nbytes
            )
        return host if dtype is None else host.astype(dtype, copy=False)

    def __dlpack_device__(self) -> tuple[int, int]:
        on_cpu = self._context.backend == "cpu"
        return (_dlpack.CPU, 0) if on_cpu else (_dlpack.CUDA, self._context._cuda_device)

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> object:
        layout, context = self._layout, self._context
        if layout.dtype.names:
            layout = layout.view(np.uint8).reshape(-1, layout.itemsize)
        if context.backend == "cpu":
            return layout.__dlpack__(**options)
        if options.get("copy") or options.get("dl_device") not in (None, self.__dlpack_device__()):
            raise BufferError("the array is lent only where it is; numpy.asarray downloads it")
        own_stream = context._stream or _dlpack.DEFAULT_STREAM
        if layout.size and (stream or _dlpack.DEFAULT_STREAM) not in (own_stream, _dlpack.NO_WAIT):
            context._wait(layout.ctypes.data)
        return _dlpack.lend(layout, context._cuda_device)


class Input:
    """Floats that frames read: in place where they can be, and else through a copy."""

    def __init__(self, context: Context, name: str, given: Any, shape: _checks.Shape) -> None:
        self._context = context
        self._source: NDArray[Any] | None = None
        self._owner: object
        if _dlpack.is_on_device(given):
            if (context.backend, given.__dlpack_device__()[1]) != ("cuda", context._cuda_device):
                raise ValueError(f"{name} is on a GPU that the context does not run on")
            self._owner, self.address, self.shape = _dlpack.borrow_floats(
                name, given, context._stream
            )
            _checks.check_shape(name, self.shape, shape)
            return
        if hasattr(given, "__dlpack__") and not hasattr(given, "__array__"):
            given = np.from_dlpack(given)
        # A view of its own keeps its shape, whatever the caller does.
        array = _checks.numbers(name, given, shape).view()
        self.shape = array.shape
        if context.backend == "cpu" and _checks.packed(array, np.float32) is array:
            self._owner, self.address = array, array.ctypes.data
        else:
            copy = context._allocate(4 * array.size)
            self._owner, self.address, self._source = copy, copy.pointer, array
            self.refresh()

    @property
    def is_copy(self) -> bool:
        return self._source is not None

    def refresh(self) -> None:
        if self._source is not None:
            floats = _checks.packed(self._source, np.float32)
            self._context._copy("buffer_upload", self.address, floats.ctypes.data, floats.nbytes)
