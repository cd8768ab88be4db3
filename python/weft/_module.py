"""Modules and their kernels."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np

from . import _core
from ._device import Device, open, shape_of
from ._errors import ArgumentError
from ._launch import Param, launch
from ._types import SHORT_NAMES, Dtype, dtype_of, listed, short_name

Path = str | os.PathLike[str]


def generic_text(name: str, value: Any) -> str:
    if isinstance(value, int | np.integer):
        return str(int(value))
    if isinstance(value, str):
        return SHORT_NAMES.get(value, value)
    if type(value).__module__ == "torch":
        return short_name(str(value).removeprefix("torch."))
    if not isinstance(value, type | np.dtype) or np.dtype(value).names:
        raise ArgumentError(
            f"{name} is no parameter, nor ndrange; if it is a generic, give an integer, a "
            f"scalar's dtype or a type's name, not {value!r}"
        )
    return short_name(np.dtype(value).name)


class Kernel:
    """Call it to launch it. Keywords give parameters, generics, and the range as `ndrange`."""

    def __init__(self, device: Device, module: _core.Module, name: str) -> None:
        self.name = name
        self._device = device
        self._module = module  # which owns the handle
        self._handle = _core.kernel_get(module, name)
        found = listed(lambda index: _core.kernel_param(self._handle, index))
        self._params = [Param(*param) for param in found]

    def __repr__(self) -> str:
        return f"<weft.Kernel {self.name}({', '.join(param.name for param in self._params)})>"

    def __call__(
        self,
        /,
        *args: object,
        ndrange: SupportsIndex | Iterable[SupportsIndex] | None = None,
        **keywords: object,
    ) -> None:
        handle = self._handle
        extents = None if ndrange is None else shape_of(ndrange)
        if keywords or len(args) != len(self._params):
            args = self._complete(args, keywords)
            handle = self._with_generics(keywords)
        if not _core.launch(handle, extents, args):
            launch(self._device, handle, self._params, extents, args)

    def grad(self, *inputs: str) -> Kernel:
        """An @einsum function's gradient with respect to these, or to all its inputs of floats."""
        return self._derivative("grad", inputs)

    def tangent(self, *inputs: str) -> Kernel:
        """Likewise, its forward-mode derivative."""
        return self._derivative("tangent", inputs)

    def _derivative(self, kind: str, inputs: tuple[str, ...]) -> Kernel:
        if not all(isinstance(name, str) for name in inputs):
            raise ArgumentError(
                f'{kind}() takes names, and gives a kernel, as in {self.name}.{kind}("a", "b")(...)'
            )
        chosen = f"({', '.join(inputs)})" if inputs else ""
        return Kernel(self._device, self._module, f"{self.name}.{kind}{chosen}")

    def _complete(
        self, args: tuple[object, ...], keywords: dict[str, object]
    ) -> tuple[object, ...]:
        """Takes the parameters out of `keywords`."""
        names = [param.name for param in self._params]
        if twice := [name for name in names[: len(args)] if name in keywords]:
            raise ArgumentError(f"{self.name} was given {twice[0]} twice")
        args += tuple(keywords.pop(name) for name in names[len(args) :] if name in keywords)
        if len(args) != len(names):
            raise ArgumentError(
                f"{self.name} takes {len(names)} arguments ({', '.join(names)}), not {len(args)}"
            )
        return args

    def _with_generics(self, generics: Mapping[str, object]) -> _core.Kernel:
        if not generics:
            return self._handle
        given = ", ".join(
            f"{name} = {generic_text(name, value)}" for name, value in generics.items()
        )
        return _core.kernel_get(self._module, f"{self.name}<{given}>")


class Module:
    """Its kernels are its attributes. One named as another attribute is, is module["name"]."""

    def __init__(self, device: Device, handle: _core.Module) -> None:
        self.device = device
        self._handle = handle
        names = listed(lambda index: _core.kernel_name(handle, index))
        self._kernels = {name: Kernel(device, handle, name) for name in names}
        for name, kernel in self._kernels.items():
            if name not in dir(self):
                setattr(self, name, kernel)

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(self._describe_absence(name))
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(self._describe_absence(name))

    def _describe_absence(self, name: str) -> str:
        kernels = ", ".join(vars(self).get("_kernels", ())) or "none"
        return f"the module has no kernel named {name!r}; it has {kernels}"

    def dtype(self, name: str) -> Dtype:
        """NumPy's form of a type that the module can name, such as one of its structs."""
        return dtype_of(_core.type_get(self._handle, name))


def make_module(
    name: Path,
    source: str | None,
    device: Device | str | None,
    defines: Mapping[str, object] | None,
    include_dirs: Path | Iterable[Path],
) -> Module:
    chosen = device if isinstance(device, Device) else open(device)
    folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else include_dirs
    macros = (
        f"{macro}={int(value) if isinstance(value, bool) else value}".encode()
        for macro, value in (defines or {}).items()
    )
    handle = _core.compile(
        chosen._handle, os.fsencode(name), source, tuple(macros), tuple(map(os.fsencode, folders))
    )
    return Module(chosen, handle)


def compile(
    source: str,
    *,
    name: str = "<source>",
    device: Device | str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Path | Iterable[Path] = (),
) -> Module:
    """Parses and checks `source`. `name` is its file's name in messages and in profilers."""
    if not isinstance(source, str):
        raise ArgumentError("compile() takes the source as a str; for a file, use load()")
    return make_module(name, source, device, defines, include_dirs)


def load(
    path: Path,
    *,
    device: Device | str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Path | Iterable[Path] = (),
) -> Module:
    """As compile(), for a file."""
    return make_module(path, None, device, defines, include_dirs)
