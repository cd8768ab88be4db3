"""Write a kernel once, and run it on the CPU or a GPU.

module = weft.compile(source)
module.matmul(c, a, b)
"""

from . import _core
from ._array import Array
from ._device import Device, open
from ._einsum import einsum
from ._errors import ArgumentError, Error, KernelError, OutOfMemoryError, SourceError
from ._module import Kernel, Module, compile, load

__version__ = _core.version()
__all__ = [
    "ArgumentError",
    "Array",
    "Device",
    "Error",
    "Kernel",
    "KernelError",
    "Module",
    "OutOfMemoryError",
    "SourceError",
    "compile",
    "einsum",
    "load",
    "open",
]
