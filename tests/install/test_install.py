"""Installs into a temporary folder, and uses what is there as a user would."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def output(*command, **variables):
    return subprocess.check_output(command, env=os.environ | variables, text=True)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    output("meson", "install", "-C", os.environ["WEFT_BUILD"], "--no-rebuild", "--destdir", root)
    return root


def find(root, name):
    (path,) = root.rglob(name)
    return path


def test_installs_only_the_library_header_and_command(root):
    names = {path.name for path in root.rglob("*") if not path.is_dir()}
    versions = {name for name in names if re.fullmatch(r"libweft\.so(\.\d+)+", name)}
    assert len(versions) == 2
    names.discard("libweft-shaderc.so")  # only where the system's shaderc cannot be loaded
    assert names - versions == {"libweft.so", "weft.h", "weft.pc", "weft"}


def test_soname_has_a_version_and_no_gpu_library_is_needed(root):
    dynamic = output("readelf", "--dynamic", find(root, "libweft.so"), LC_ALL="C")
    assert re.search(r"soname: \[libweft\.so\.\d+\]", dynamic)
    assert not re.search(r"NEEDED.*(cuda|nvrtc|OpenCL|vulkan|shaderc)", dynamic)


def test_exports_exactly_what_the_header_declares(root):
    symbols = output("nm", "--dynamic", "--defined-only", find(root, "libweft.so"))
    header = find(root, "weft.h").read_text()
    declared = re.findall(r"^WEFT_API [^(]*?(\w+)\(", header, re.MULTILINE)
    assert {line.split()[-1] for line in symbols.splitlines()} == set(declared)
    assert all(name.startswith("weft_") for name in declared)


@pytest.mark.parametrize("compiler", ["cc -std=c11", "c++ -std=c++17 -x c++"])
def test_example_builds_with_pkg_config(root, tmp_path, compiler):
    flags = output(
        *shlex.split("pkg-config --cflags --libs weft"),
        PKG_CONFIG_PATH=str(find(root, "weft.pc").parent),
        PKG_CONFIG_SYSROOT_DIR=str(root),
    )
    program = tmp_path / "axpy"
    strict = shlex.split(f"{compiler} -Wall -Wextra -Wpedantic -Werror")
    output(*strict, EXAMPLES / "axpy.c", *shlex.split(flags), "-o", program)
    printed = output(program, LD_LIBRARY_PATH=str(find(root, "libweft.so").parent))
    assert printed.endswith(": 2 4 6 8\n")


def test_command_finds_its_library(root):
    printed = output(
        find(root, "bin/weft"), "run", EXAMPLES / "matmul.weft", "matmul", "a=[[3]]", "b=[[4]]"
    )
    assert printed == "c = [[12]]\n"
