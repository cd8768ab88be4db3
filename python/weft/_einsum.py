"""A formula in one call."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._array import Array
from ._device import Device, open
from ._launch import Arguments
from ._values import number_of


def einsum(
    formula: str, /, *, device: Device | str | None = None, **operands: object
) -> Array | NDArray[Any]:
    """Runs statements of index notation, and gives the array that the last one makes.

    That is NumPy's if all the arrays given are, and otherwise Weft's. The device is by default
    that of a Weft array among them, or else WEFT_BACKEND's.
    """
    numbers = {name: number_of(value) for name, value in operands.items()}
    arrays = {
        name: value
        for name, value in operands.items()
        if numbers[name] is None or isinstance(value, np.ndarray)
    }
    if device is None:
        device = next((x.device for x in arrays.values() if isinstance(x, Array)), None)
    chosen = device if isinstance(device, Device) else open(device)
    names = tuple(name.encode() for name in operands)
    with Arguments(chosen) as arguments:
        args = tuple(
            arguments.buffer(arrays[name], name, False) if name in arrays else number
            for name, number in numbers.items()
        )
        buffer = arguments.run(
            lambda stream: _core.einsum(chosen._handle, formula, names, args, stream)
        )
    result = Array(chosen, buffer)
    return result.numpy() if all(isinstance(x, np.ndarray) for x in arrays.values()) else result
