"""Other libraries' CUDA streams, wrapped for as long as they are known to exist.

A wrapper is freed by a call, and not when its last reference goes: a traceback, a debugger or a
profiler may keep one for good, and the device's next wait would then meet a destroyed stream.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass

from . import _core
from ._foreign import LEGACY_STREAM

MOST_KEPT = 32


@dataclass
class Wrapper:
    handle: _core.Stream
    owner: object = None  # kept, so that it does not destroy the stream meanwhile
    users: int = 0


class Streams:
    """Of one device, by CUDA's handle, with the least recently used first."""

    def __init__(self, device: _core.Device) -> None:
        self._device = device
        self._wrappers: dict[int, Wrapper] = {}
        self._lock = threading.Lock()

    def take(self, queue: int, owner: object) -> _core.Stream:
        """Until give_back(). With no owner, nothing says that the stream lasts beyond that."""
        with self._lock:
            known = self._wrappers.pop(queue, None)
            wrapper = known or Wrapper(_core.stream_wrap(self._device, queue), owner)
            wrapper.users += 1
            self._wrappers[queue] = wrapper
            return wrapper.handle

    def give_back(self, queue: int) -> None:
        with self._lock:
            wrapper = self._wrappers[queue]
            wrapper.users -= 1
            if not wrapper.users and wrapper.owner is None and queue != LEGACY_STREAM:
                self._free(queue)
            if len(self._wrappers) > MOST_KEPT:
                self._free_idle(len(self._wrappers) - MOST_KEPT)

    def free_all(self) -> None:
        with self._lock:
            self._free_idle(len(self._wrappers))

    def _free_idle(self, most: int) -> None:
        idle = [queue for queue, wrapper in self._wrappers.items() if not wrapper.users]
        for queue in idle[:most]:
            self._free(queue)

    def _free(self, queue: int) -> None:
        wrapper = self._wrappers.pop(queue)
        _core.stream_free(wrapper.handle)
