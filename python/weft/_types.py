"""Between NumPy's dtypes and Weft's element types."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._errors import ArgumentError, SourceError

Dtype = np.dtype[Any]
Item = TypeVar("Item")

# NumPy, PyTorch and JAX agree on the names on the left.
SHORT_NAMES = {
    "bool": "bool",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    "bfloat16": "bf16",
}
LONG_NAMES = {short: name for name, short in SHORT_NAMES.items()}


def listed(item_at: Callable[[int], Item | None]) -> Iterator[Item]:
    """The library's lists end at the first index that has nothing."""
    for index in itertools.count():
        if (item := item_at(index)) is None:
            return
        yield item


def short_name(name: str) -> str:
    if name not in SHORT_NAMES:
        raise ArgumentError(
            f"Weft has no element type {name}; convert to one of {', '.join(SHORT_NAMES)}"
        )
    return SHORT_NAMES[name]


def declared_type(source: str, name: str) -> int:
    return _core.type_get(_core.compile(None, b"<dtype>", source, (), ()), name)


@functools.cache
def scalar_type(name: str) -> int:
    return declared_type("", short_name(name))


def spelling(dtype: Dtype) -> str:
    if not dtype.isnative:
        raise ArgumentError(
            f"the dtype {dtype} has the other byte order; convert with "
            "astype(array.dtype.newbyteorder('='))"
        )
    if dtype.names is None:
        return short_name(dtype.name)
    members = []
    for name in dtype.names:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ArgumentError(f"the field {name!r} needs a name that a struct's member can have")
        extents = "".join(f"[{extent}]" for extent in dtype[name].shape)
        members.append(f"{spelling(dtype[name].base)} {name}{extents};")
    return f"struct {{ {' '.join(members)} }}"


@functools.cache
def type_of(dtype: Dtype) -> int:
    """Structs match by layout, so a record's type can be declared afresh."""
    try:
        found = declared_type(f"typedef {spelling(dtype)} record;", "record")
    except SourceError as error:
        raise ArgumentError(f"the dtype {dtype} cannot be a struct: {error}") from None
    if dtype.names is not None and dtype_of(found) != dtype:
        raise ArgumentError(
            f"the dtype {dtype} is not laid out as a C struct is; make it with align=True, or "
            "take it from module.dtype()"
        )
    return found


@functools.cache
def dtype_of(element: int) -> Dtype:
    name, size = _core.type_describe(element)
    members = list(listed(lambda index: _core.type_member(element, index)))
    if members:
        layout: Any = {
            "names": [member[0] or f"f{index}" for index, member in enumerate(members)],
            "formats": [(dtype_of(inner), shape) for _, _, inner, shape in members],
            "offsets": [member[1] for member in members],
            "itemsize": size,
        }
        return np.dtype(layout, align=True)
    try:
        return np.dtype(LONG_NAMES[name])
    except TypeError:
        raise ArgumentError("NumPy knows bfloat16 only once ml_dtypes is imported") from None
