"""dlpackExchange's producer and consumer, for any library that speaks DLPack.

torch.from_dlpack(Tensor(...))          our memory, as their tensor
with Borrowed(their_tensor) as mine:    their memory, in our kernels
"""

from __future__ import annotations

import ctypes as c
import math
import os
from collections.abc import Sequence
from typing import Any, Protocol

CPU, CUDA = 1, 2  # DLDeviceType
LEGACY_DEFAULT_STREAM = 1
DTYPES = {"float32": (2, 32), "float16": (2, 16), "bfloat16": (4, 16)}  # DLDataTypeCode, bits

# PyDLL, unlike CDLL, keeps the interpreter's lock, and raises the exceptions that the library sets.
_library = c.PyDLL(os.environ.get("DLPACK_EXCHANGE_LIBRARY", "build/lib/libdlpack_exchange.so"))


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_library, name)
    function.restype, function.argtypes = result, arguments
    return function


_pointer, _sizes = c.c_void_p, c.POINTER(c.c_int64)
_tensor_new = _bind(
    "tensor_new",
    _pointer,
    c.c_char_p,
    c.c_size_t,
    c.c_bool,
    c.c_uint8,
    c.c_uint8,
    c.c_int,
    _sizes,
    _sizes,
    c.c_uint64,
    c.c_bool,
)
_tensor_delete = _bind("tensor_delete", None, _pointer)
_tensor_address = _bind("tensor_address", c.c_size_t, _pointer)
_tensor_device_id = _bind("tensor_device_id", c.c_int, _pointer)
_tensor_loans = _bind("tensor_loans", c.c_long, _pointer)
_tensor_lend = _bind("tensor_lend", c.py_object, _pointer, c.c_ssize_t, c.c_bool)
_consumer_stream = _bind("consumer_stream", _pointer)
_borrowed_new = _bind("borrowed_new", _pointer, c.py_object, _pointer)
_borrowed_delete = _bind("borrowed_delete", None, _pointer)
_borrowed_address = _bind("borrowed_address", c.c_size_t, _pointer)
_borrowed_dimensions = _bind("borrowed_dimensions", c.c_int, _pointer)
_borrowed_shape = _bind("borrowed_shape", _sizes, _pointer)
_borrowed_scale = _bind("borrowed_scale", None, _pointer, c.c_float)
_borrowed_read = _bind("borrowed_read", None, _pointer, c.POINTER(c.c_float))


class SupportsDLPack(Protocol):
    def __dlpack__(self, **options: Any) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


class Tensor:
    """The producer: a view, with strides in elements, of its own copy of `data`."""

    _handle: int | None = None

    def __init__(
        self,
        data: bytes,
        dtype: str,
        shape: Sequence[int],
        strides: Sequence[int],
        *,
        byte_offset: int = 0,
        on_gpu: bool = True,
        read_only: bool = False,
    ) -> None:
        code, bits = DTYPES[dtype]
        reaches = [(size - 1) * stride * bits // 8 for size, stride in zip(shape, strides, strict=True)]
        lowest = byte_offset + sum(reach for reach in reaches if reach < 0)
        highest = byte_offset + sum(reach for reach in reaches if reach > 0) + bits // 8
        if 0 not in shape and (lowest < 0 or highest > len(data)):
            raise ValueError(f"the view covers bytes {lowest} to {highest}, and the data has {len(data)}")
        sizes = c.c_int64 * len(shape)
        self._on_gpu = on_gpu
        self._handle = _tensor_new(
            data, len(data), on_gpu, code, bits, len(shape), sizes(*shape), sizes(*strides), byte_offset, read_only
        )

    def __del__(self) -> None:
        _tensor_delete(self._handle)

    @property
    def address(self) -> int:
        return int(_tensor_address(self._handle))

    @property
    def loans(self) -> int:
        """How many consumers have yet to call the deleter."""
        return int(_tensor_loans(self._handle))

    def __dlpack_device__(self) -> tuple[int, int]:
        return (CUDA if self._on_gpu else CPU, _tensor_device_id(self._handle))

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("this producer only lends: it never copies")
        versioned = max_version is not None and max_version[0] >= 1
        return _tensor_lend(self._handle, stream or LEGACY_DEFAULT_STREAM, versioned)


class Borrowed:
    """The consumer. Leaving its `with` block waits for its kernels, and gives the tensor back."""

    _handle: int | None = None

    def __init__(self, source: SupportsDLPack) -> None:
        # Host memory has no streams. For managed memory, None names the legacy default stream, which we then use.
        stream = _consumer_stream() if source.__dlpack_device__()[0] == CUDA else None
        try:
            capsule = source.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        except TypeError:  # a producer from before DLPack 1.0
            capsule = source.__dlpack__(stream=stream)
        self._handle = _borrowed_new(capsule, stream)
        self.address: int = _borrowed_address(self._handle)
        self.shape: tuple[int, ...] = tuple(_borrowed_shape(self._handle)[: _borrowed_dimensions(self._handle)])

    def __enter__(self) -> Borrowed:
        return self

    def __exit__(self, *_: object) -> None:
        self.give_back()

    def __del__(self) -> None:
        self.give_back()

    def give_back(self) -> None:
        handle, self._handle = self._handle, None
        _borrowed_delete(handle)

    def read(self) -> list[float]:
        values = (c.c_float * math.prod(self.shape))()
        _borrowed_read(self._held(), values)
        return list(values)

    def scale(self, factor: float) -> None:
        _borrowed_scale(self._held(), factor)

    def _held(self) -> int:
        if self._handle is None:
            raise BufferError("the tensor has been given back")
        return self._handle
