"""Arguments that are passed by value: numbers, structs and arrays of a fixed shape."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import ArgumentError
from ._types import dtype_of, type_of


def kind_of(value: object) -> str:
    kind = type(value)
    return f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")


def number_of(value: Any) -> object:
    """None for what can only be a struct or an array."""
    if type(value) in (bool, int, float):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic) and value.dtype.names is None:
        return value.item(), type_of(value.dtype)
    for kind in (bool, int, float):
        if isinstance(value, kind):
            return kind(value)
    return None


def fields_of(value: Any, names: tuple[str, ...]) -> list[Any]:
    """By name if they have names, and otherwise in order."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif getattr(getattr(value, "dtype", None), "names", None):
        value = {name: value[name] for name in value.dtype.names}
    if isinstance(value, Mapping) and set(value) == set(names):
        return [value[name] for name in names]
    if isinstance(value, tuple) and len(value) == len(names):
        return list(value)
    raise ValueError(f"give {', '.join(names)}, as a record, a dict or a tuple")


def fill_with_numbers(place: NDArray[Any], value: Any) -> None:
    """By the rules for a scalar parameter: a float may be rounded, and nothing else may change."""
    given = np.array(value, object)
    if given.shape != place.shape:
        raise ValueError(f"the shape {given.shape} was given for {place.shape}")
    is_integer = place.dtype.kind in "biu"
    for at, number in np.ndenumerate(given):
        exact = number.item() if isinstance(number, np.generic) else number
        if not isinstance(exact, int if is_integer else int | float):
            raise ValueError(f"{exact!r} was given for {place.dtype}")
        with np.errstate(over="ignore"):
            place[at] = exact
        kept = place[at].item()
        if kept != exact and (is_integer or np.isinf(kept)):
            raise ValueError(f"{exact} does not fit {place.dtype}")


def fill(place: NDArray[Any], value: Any) -> None:
    names = place.dtype.names
    if names is None:
        fill_with_numbers(place, value)
    elif not place.ndim:
        for name, field in zip(names, fields_of(value, names), strict=True):
            fill(place[name], field)
    elif len(value) != len(place):
        raise ValueError(f"{len(value)} elements were given for {len(place)}")
    else:
        for index, element in enumerate(value):
            fill(place[index, ...], element)


def bytes_of(value: Any, name: str, element: int, shape: tuple[int, ...]) -> bytes:
    array = np.zeros(shape, dtype_of(element))
    wanted = f"{_core.type_describe(element)[0]}{list(shape) or ''}"
    if not shape and array.dtype.names is None:
        advice = "; pass its item()" if hasattr(value, "item") else ""
        raise ArgumentError(f"{name} takes one {wanted}, but was given a {kind_of(value)}{advice}")
    try:
        fill(array, value)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(f"{name} takes one {wanted}, by value: {error}") from None
    return array.tobytes()
