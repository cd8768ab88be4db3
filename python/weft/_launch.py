"""A launch with arguments other than Python's numbers and Weft's arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._array import Array
from ._errors import ArgumentError
from ._foreign import (
    LEGACY_STREAM,
    PER_THREAD_STREAM,
    Foreign,
    OnCuda,
    OnHost,
    ThroughDlpack,
    examine,
    in_elements,
)
from ._values import bytes_of, kind_of, number_of

if TYPE_CHECKING:
    from ._device import Device

HOST_BACKENDS = ("cpu", "check")
Result = TypeVar("Result")


class Param(NamedTuple):
    name: str
    is_buffer: bool
    is_writable: bool


class Copy(NamedTuple):
    """Of a host array, on a device that cannot reach the host's memory."""

    name: str
    source: OnHost
    buffer: _core.Buffer
    is_writable: bool


def is_same_view(a: OnHost, b: OnHost) -> bool:
    return a.element == b.element and a.array.__array_interface__ == b.array.__array_interface__


class Arguments:
    """Makes buffers of a launch's arrays, and knows what must happen around the launch."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.streams: dict[int, _core.Stream] = {}
        self.copies: list[Copy] = []
        self.kept: list[Foreign] = []
        self.must_wait = False

    def __enter__(self) -> Arguments:
        return self

    def __exit__(self, *failure: object) -> None:
        for queue in self.streams:
            self.device._streams.give_back(queue)

    def use_stream(self, queue: int, owner: object) -> None:
        if queue not in self.streams:
            self.streams[queue] = self.device._streams.take(queue, owner)

    def buffer(self, value: object, name: str, is_writable: bool) -> _core.Buffer:
        if isinstance(value, Array):
            return value._weft_buffer
        found = examine(value, name, is_writable)
        if found is None:
            raise ArgumentError(
                f"{name} takes an array, but was given a {kind_of(value)}; make one with "
                "numpy.array()"
            )
        if isinstance(found, OnHost) and self.device.backend not in HOST_BACKENDS:
            return self.copy(found, name, is_writable)
        return self.borrow(found, name)

    def borrow(self, found: Foreign, name: str) -> _core.Buffer:
        if isinstance(found, OnCuda):
            return self.borrow_from_cuda(found, name)
        self.kept.append(found)
        self.must_wait = True
        if isinstance(found, ThroughDlpack):
            return self.borrow_through_dlpack(found)
        array = found.array
        return _core.buffer_wrap(
            self.device._handle,
            found.element,
            array.shape,
            array.ctypes.data,
            in_elements(array.shape, array.strides, array.itemsize),
            not array.flags.writeable,
        )

    def borrow_from_cuda(self, found: OnCuda, name: str) -> _core.Buffer:
        device = self.device
        if device.backend != "cuda":
            raise ArgumentError(
                f"{name} is on a CUDA device, but this is {device.backend}:{device.index}; use "
                'device=weft.open("cuda"), or move the array to the host'
            )
        buffer = _core.buffer_wrap(device._handle, *found[:5])
        queue = found.stream if found.stream > PER_THREAD_STREAM else LEGACY_STREAM
        self.must_wait |= found.stream_owner is None
        self.use_stream(queue, found.stream_owner)
        return buffer

    def borrow_through_dlpack(self, found: ThroughDlpack) -> _core.Buffer:
        """With no stream named, the array is made ready for CUDA's default one."""
        try:
            capsule = found.array.__dlpack__(max_version=(1, 0))
        except TypeError:
            capsule = found.array.__dlpack__()
        buffer = _core.from_dlpack(self.device._handle, capsule)
        if self.device.backend == "cuda":
            self.use_stream(LEGACY_STREAM, None)
        return buffer

    def copy(self, found: OnHost, name: str, is_writable: bool) -> _core.Buffer:
        self.must_wait = True
        if is_writable:
            check_writable(found, name)
        buffer = None
        for other in self.copies:
            if is_same_view(found, other.source):
                buffer = other.buffer
            elif (is_writable or other.is_writable) and np.shares_memory(
                found.array, other.source.array
            ):
                raise ArgumentError(
                    f"{name} overlaps {other.name}, and their copies on the device would not; "
                    "pass a copy of the one that is read"
                )
        buffer = buffer or found.upload(self.device._handle)
        self.copies.append(Copy(name, found, buffer, is_writable))
        return buffer

    def run(self, work: Callable[[_core.Stream | None], Result]) -> Result:
        """On the first array's stream, in order with the others'."""
        device = self.device._handle
        first, *others = self.streams.values() or [None]
        for other in others:
            _core.stream_follow(device, first, other)
        result = work(first)
        for other in others:
            _core.stream_follow(device, other, first)
        if self.must_wait:
            self.device.wait()
        for copy in self.copies:
            if copy.is_writable:
                download(copy)
        return result


def check_writable(found: OnHost, name: str) -> None:
    array = found.array
    if not array.flags.writeable:
        raise ArgumentError(f"{name} is written, but the array is read-only; use a writable copy")
    reach = 0
    for step, extent in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if extent > 1 and array.size and step <= reach:
            raise ArgumentError(
                f"{name} is written, but its elements share memory; use a dense copy"
            )
        reach += step * (extent - 1)


def download(copy: Copy) -> None:
    array = copy.source.array
    dense = array if array.flags.c_contiguous else np.empty(array.shape, array.dtype)
    _core.buffer_read(copy.buffer, dense.ctypes.data)
    if dense is not array:
        array[...] = dense


def launch(
    device: Device,
    kernel: _core.Kernel,
    params: list[Param],
    ndrange: tuple[int, ...] | None,
    values: tuple[object, ...],
) -> None:
    with Arguments(device) as arguments:
        args = [
            arguments.buffer(value, param.name, param.is_writable)
            if param.is_buffer
            else number_of(value)
            for param, value in zip(params, values, strict=True)
        ]
        for index, arg in enumerate(args):
            if arg is None:
                wanted = _core.resolve(kernel, tuple(args), index)
                args[index] = bytes_of(values[index], params[index].name, *wanted)
        arguments.run(
            lambda stream: _core.launch(kernel, ndrange, tuple(args), device._handle, stream)
        )
