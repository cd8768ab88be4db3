"""Devices. Each is opened once in a process, and stays open."""

from __future__ import annotations

import atexit
import operator
import os
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._foreign import OnHost, examine, on_host
from ._launch import Arguments
from ._streams import Streams
from ._types import type_of


def shape_of(extents: SupportsIndex | Iterable[SupportsIndex]) -> tuple[int, ...]:
    if isinstance(extents, Iterable):
        return tuple(map(operator.index, extents))
    return (operator.index(extents),)


class Device:
    """Get one from open(), or from a module."""

    def __init__(self, handle: _core.Device) -> None:
        self._handle = handle
        self.name, self.backend, self.index = _core.device_describe(handle)
        self._streams = Streams(handle)

    def __repr__(self) -> str:
        return f"<weft.Device {self.backend}:{self.index} ({self.name})>"

    def array(self, values: object) -> Array:
        """A copy, on this device, of anything that a launch or numpy.asarray() takes."""
        if isinstance(values, Array):
            return self._copy_of(values._weft_buffer)
        found = examine(values, "the array", False) or on_host(np.asarray(values))
        if isinstance(found, OnHost):
            return Array(self, found.upload(self._handle))
        with Arguments(self) as arguments:
            source = arguments.borrow(found, "the array")
            self.wait()
            copy = self._copy_of(source)
            self.wait()
        return copy

    def _copy_of(self, source: _core.Buffer) -> Array:
        copy = _core.buffer_new(self._handle, *_core.buffer_describe(source), 0)
        _core.buffer_copy(copy, source)
        return Array(self, copy)

    def zeros(self, shape: int | Iterable[int], dtype: DTypeLike = np.float64) -> Array:
        element = type_of(np.dtype(dtype))
        return Array(self, _core.buffer_new(self._handle, element, shape_of(shape), 0))

    def wait(self) -> None:
        """Waits for all launches, prints what they printed, and raises their first fault."""
        _core.wait(self._handle)


opened: dict[str, Device] = {}


def open(spec: str | None = None) -> Device:
    """The device that `spec` names, such as "cuda:1"; by default WEFT_BACKEND's, or the best."""
    key = f"WEFT_BACKEND={os.environ.get('WEFT_BACKEND', '')}" if spec is None else spec
    if key not in opened:
        device = Device(_core.open(spec))
        opened[key] = opened.setdefault(f"{device.backend}:{device.index}", device)
    return opened[key]


@atexit.register
def finish() -> None:
    """A fault that nobody has waited for is still shown."""
    for device in set(opened.values()):
        device._streams.free_all()
        device.wait()


os.register_at_fork(after_in_child=opened.clear)
