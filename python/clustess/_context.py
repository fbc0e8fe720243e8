"""Back ends."""

import threading
from ctypes import byref, c_uint32
from typing import Any, Literal, get_args

from . import _checks, _library, _structs

Backend = Literal["auto", "cpu", "cuda"]


class Context:
    """A back end. Any thread may use it and its objects; their calls take turns.

    `stream` is the address of a cudaStream_t on which all its work is queued.
    `thread_count` is for CPU frames and large meshes, and 0 means one for each processor.
    """

    def __init__(
        self,
        backend: Backend = "auto",
        *,
        cuda_device: int = 0,
        stream: int = 0,
        thread_count: int = 0,
        plan_bytes: int | None = None,
    ) -> None:
        self._stream = _checks.instance("stream", stream, int)
        self._cuda_device = _checks.unsigned("cuda_device", cuda_device)
        options = _structs.ContextOptions(
            backend=_checks.choice("backend", backend, Backend),
            cuda_device=cuda_device,
            thread_count=thread_count,
            plan_bytes=plan_bytes,
        )
        self._lock = threading.RLock()
        self._pointer = _library.create("context", options.address)
        self._handle = _library.Handle("context", self._pointer, lock=self._lock)
        self._backend: Backend = get_args(Backend)[_library.context_backend(self._pointer)]

    @property
    def backend(self) -> Backend:
        """The one in use: "cpu" or "cuda"."""
        return self._backend

    @property
    def device_name(self) -> str:
        return str(_library.context_device_name(self._pointer).decode())

    def _own(self, kind: str, *arguments: Any, needs: object = None) -> _library.Handle:
        return _library.Handle(kind, *arguments, lock=self._lock, needs=(self._handle, needs))

    def _allocate(self, size: int) -> _library.Handle:
        with self._lock:
            pointer = _library.create("buffer", self._pointer, max(size, 1))
        return self._own("buffer", self._pointer, pointer)

    def _copy(self, direction: str, target: Any, source: Any, size: int) -> None:
        with self._lock:
            _library.call(direction, self._pointer, target, source, size, self._stream)

    def _wait(self, address: int) -> None:
        """For the stream, by fetching a word from `address`."""
        self._copy("buffer_download", byref(c_uint32()), address, 4)
