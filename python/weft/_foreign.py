"""Finds out where another library's array lies. It imports none of them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._array import DLPACK_CPU
from ._errors import ArgumentError
from ._types import scalar_type, type_of

# CUDA's numbers for its default streams. Work on the first is in order with that on the second.
LEGACY_STREAM, PER_THREAD_STREAM = 1, 2


class OnHost(NamedTuple):
    array: NDArray[Any]
    element: int

    def upload(self, device: _core.Device) -> _core.Buffer:
        dense = np.asarray(self.array, order="C")
        return _core.buffer_new(device, self.element, dense.shape, dense.ctypes.data)


class OnCuda(NamedTuple):
    element: int
    shape: tuple[int, ...]
    address: int
    strides: tuple[int, ...]  # in elements; empty for row-major
    is_read_only: bool
    stream: int
    # If there is none, nothing says how long the stream or the memory lasts.
    stream_owner: object


class ThroughDlpack(NamedTuple):
    array: Any


Foreign = OnHost | OnCuda | ThroughDlpack


def on_host(array: NDArray[Any]) -> OnHost:
    return OnHost(array, type_of(array.dtype))


def in_elements(shape: tuple[int, ...], strides: tuple[int, ...], size: int) -> tuple[int, ...]:
    if any(stride % size for stride, extent in zip(strides, shape, strict=True) if extent > 1):
        raise ArgumentError(
            f"the strides {strides} are not whole elements of {size} bytes; pass a copy"
        )
    return tuple(stride // size for stride in strides)


def examine_tensor(tensor: Any, name: str, is_writable: bool) -> Foreign:
    torch = sys.modules["torch"]
    if is_writable and tensor.requires_grad and torch.is_grad_enabled():
        raise ArgumentError(
            f"{name} is written, which autograd cannot follow; pass tensor.detach(), or launch "
            "under torch.no_grad()"
        )
    if tensor.layout != torch.strided or tensor.is_neg():
        raise ArgumentError(f"{name} is not a plain tensor; use to_dense() or resolve_neg()")
    element = scalar_type(str(tensor.dtype).removeprefix("torch."))
    if is_writable and not tensor.is_inference():
        torch.autograd.graph.increment_version(tensor)
    if tensor.is_cuda:
        stream = torch.cuda.current_stream(tensor.device)
        layout = tuple(tensor.shape), tensor.data_ptr(), tensor.stride()
        # PyTorch keeps its own streams for good, and numbers any other by its address.
        is_external = stream.stream_id == stream.cuda_stream != 0
        return OnCuda(element, *layout, False, stream.cuda_stream, None if is_external else stream)
    if tensor.device.type != "cpu":
        raise ArgumentError(f"{name} is on {tensor.device}; move it with cpu() or cuda()")
    plain = tensor.detach()
    return OnHost((plain.view(torch.int16) if plain.itemsize == 2 else plain).numpy(), element)


def examine_cupy(array: Any, name: str, is_writable: bool) -> Foreign:
    stream = sys.modules["cupy"].cuda.get_current_stream()
    shape, dtype = array.shape, array.dtype
    strides = () if array.flags.c_contiguous else in_elements(shape, array.strides, dtype.itemsize)
    owner = None if type(stream).__name__ == "ExternalStream" else stream
    return OnCuda(type_of(dtype), shape, array.data.ptr, strides, False, stream.ptr, owner)


def examine_jax(array: Any, name: str, is_writable: bool) -> Foreign:
    if is_writable:
        raise ArgumentError(
            f"{name} is written, but a JAX array is read-only; pass device.array() of it, and "
            "take the result with jax.numpy.from_dlpack()"
        )
    if array.__dlpack_device__()[0] == DLPACK_CPU:
        return on_host(np.asarray(array))
    return ThroughDlpack(array.block_until_ready())


def examine_numpy(array: Any, name: str, is_writable: bool) -> Foreign:
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        raise ArgumentError(f"a kernel would not see the mask of {name}; pass its filled()")
    return on_host(array)


def examine_cuda_interface(interface: dict[str, Any], name: str) -> Foreign:
    if interface.get("mask") is not None:
        raise ArgumentError(f"a kernel would not see the mask of {name}; pass its data alone")
    dtype, shape = np.dtype(interface["typestr"]), tuple(interface["shape"])
    strides = interface.get("strides")
    address, is_read_only = interface["data"]
    return OnCuda(
        type_of(dtype),
        shape,
        address or 0,
        in_elements(shape, tuple(strides), dtype.itemsize) if strides else (),
        is_read_only,
        interface.get("stream") or LEGACY_STREAM,
        None,
    )


def examine_by_protocol(value: Any, name: str, is_writable: bool) -> Foreign | None:
    if interface := getattr(value, "__cuda_array_interface__", None):
        return examine_cuda_interface(interface, name)
    if is_writable and isinstance(value, np.generic):
        raise ArgumentError(
            f"{name} is written, but a NumPy scalar is read-only; pass an array of rank 0, such "
            "as numpy.zeros(()) or array[i, ...]"
        )
    if hasattr(value, "__array_interface__"):
        return on_host(np.asarray(value))
    if not hasattr(value, "__dlpack_device__"):
        return None
    is_on_host = value.__dlpack_device__()[0] == DLPACK_CPU
    return on_host(np.from_dlpack(value)) if is_on_host else ThroughDlpack(value)


Examiner = Callable[[Any, str, bool], Foreign | None]


@functools.lru_cache(64)
def examiner_for(kind: type) -> Examiner:
    classes: list[tuple[str, str, Examiner]] = [
        ("numpy", "ndarray", examine_numpy),
        ("torch", "Tensor", examine_tensor),
        ("cupy", "ndarray", examine_cupy),
        ("jax", "Array", examine_jax),
    ]
    for library, name, examiner in classes:
        if library in sys.modules and issubclass(kind, getattr(sys.modules[library], name)):
            return examiner
    return examine_by_protocol


def examine(value: Any, name: str, is_writable: bool) -> Foreign | None:
    """None if it is no array."""
    return examiner_for(value.__class__)(value, name, is_writable)
