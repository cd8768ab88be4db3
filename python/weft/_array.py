"""Weft's own arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._types import Dtype, dtype_of

if TYPE_CHECKING:
    from ._device import Device

DLPACK_CPU, DLPACK_CUDA, DLPACK_OPENCL, DLPACK_VULKAN = 1, 2, 4, 7
DLPACK_KINDS = {"cuda": DLPACK_CUDA, "opencl": DLPACK_OPENCL, "vulkan": DLPACK_VULKAN}


class Array:
    """A row-major array on a device. Get one from Device.array() or Device.zeros().

    Handing it to another library waits for the device, so its elements are ready on any stream.
    """

    __slots__ = ("device", "shape", "_element", "_weft_buffer", "__weakref__")

    def __init__(self, device: Device, buffer: _core.Buffer) -> None:
        self.device = device
        self._weft_buffer = buffer
        self._element, self.shape = _core.buffer_describe(buffer)

    def __repr__(self) -> str:
        element = _core.type_describe(self._element)[0]
        return f"<weft.Array of {element}, {self.shape}, on {self.device.backend}>"

    @property
    def dtype(self) -> Dtype:
        return dtype_of(self._element)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. It raises any fault of the launches that it waited for."""
        result = np.empty(self.shape, self.dtype)
        _core.buffer_read(self._weft_buffer, result.ctypes.data)
        return result

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("this takes a copy; on the CPU, numpy.from_dlpack() takes none")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_KINDS.get(self.device.backend, DLPACK_CPU), self.device.index

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if copy is False or dl_device[0] != DLPACK_CPU:
                raise BufferError(f"the array is on {self.device}; copy it with numpy()")
            return self.numpy().__dlpack__()
        # PyTorch deletes a tensor that it cannot take, and leaves it to be deleted again.
        if self.__dlpack_device__()[0] not in (DLPACK_CPU, DLPACK_CUDA):
            raise BufferError(f"an array on {self.device} cannot be shared; copy it with numpy()")
        shared = self.device.array(self) if copy else self
        self.device.wait()
        return _core.to_dlpack(shared._weft_buffer, max_version is not None and max_version[0] >= 1)

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        if self.device.backend != "cuda":
            raise AttributeError(f"the array is on {self.device}, and not on a CUDA device")
        self.device.wait()
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (_core.buffer_pointer(self._weft_buffer), False),
            "strides": None,
            "stream": None,
        }
