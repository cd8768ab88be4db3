"""Installs into a temporary folder, and uses what is there as a user would."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
EXAMPLES = SOURCE / "examples"
PRODUCT = ": 58 64 139 154\n"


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
    assert names - versions == {
        *("libweft.so", "weft.h", "typed.h", "weft"),
        *("weft.pc", "WeftConfig.cmake", "WeftConfigVersion.cmake"),
    }


def test_soname_has_a_version_and_no_gpu_library_is_needed(root):
    dynamic = output("readelf", "--dynamic", find(root, "libweft.so"), LC_ALL="C")
    assert re.search(r"soname: \[libweft\.so\.\d+\]", dynamic)
    assert not re.search(r"NEEDED.*(cuda|nvrtc|OpenCL|vulkan|shaderc)", dynamic)


def test_exports_exactly_what_the_header_declares(root):
    symbols = output("nm", "--dynamic", "--defined-only", find(root, "libweft.so"))
    header = find(root, "weft.h").read_text() + find(root, "typed.h").read_text()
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


@pytest.fixture
def project(tmp_path):
    """The example, with its kernel in an included file."""
    project = shutil.copytree(EXAMPLES / "project", tmp_path / "a project")
    (project / "matmul.weft").rename(project / "inner.weft")
    (project / "matmul.weft").write_text('#include "inner.weft"\n')
    return project


def check_builds_and_follows_edits(project, build):
    output(*build)
    assert output(project / "build/matmul").endswith(PRODUCT)
    assert output(project / "build/matmul", PATH="/nowhere").endswith(PRODUCT)
    inner = project / "inner.weft"
    inner.write_text(inner.read_text().replace("+=", "-="))
    output(*build)
    assert output(project / "build/matmul").endswith(": -58 -64 -139 -154\n")
    inner.write_text(inner.read_text().replace("-=", "=-="))
    failed = subprocess.run(build, capture_output=True, text=True)
    assert failed.returncode and "inner.weft:7:" in failed.stdout + failed.stderr


def test_meson_finds_it(root, project):
    output(
        *("meson", "setup", project / "build", project),
        PATH=f"{find(root, 'bin/weft').parent}:{os.environ['PATH']}",
        PKG_CONFIG_PATH=str(find(root, "weft.pc").parent),
        PKG_CONFIG_SYSROOT_DIR=str(root),
    )
    check_builds_and_follows_edits(project, ["ninja", "-C", project / "build"])


def test_cmake_finds_it(root, project):
    if not shutil.which("cmake"):
        pytest.skip("CMake is not installed")
    prefix = find(root, "bin/weft").parents[1]
    (project / "inc").mkdir()
    (project / "inc/more.h").write_text("@kernel void more() { }")
    (project / "more.weft").write_text('#include "more.h"')
    with (project / "CMakeLists.txt").open("a") as lists:
        lists.write("target_link_libraries(matmul m)\n")
        lists.write("weft_add_header(matmul more.weft OPTIONS -I inc)\n")
    output(
        "cmake", "-GNinja", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    check_builds_and_follows_edits(project, ["cmake", "--build", project / "build"])


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Of a repository that holds the source as it is now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", f"--git-dir={folder}", f"--work-tree={SOURCE}"]
    output("git", "init", "--quiet", "--bare", folder)
    output(*git, "add", "--all")
    output(*git, "-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-qmAll")
    return folder.as_uri()


def test_meson_builds_it_as_a_subproject(url, project):
    (project / "subprojects").mkdir()
    (project / "subprojects/weft.wrap").write_text(
        f"[wrap-git]\nurl = {url}\nrevision = HEAD\n\n"
        "[provide]\ndependency_names = weft\nprogram_names = weft\n"
    )
    output("meson", "setup", "--wrap-mode=forcefallback", project / "build", project)
    check_builds_and_follows_edits(project, ["ninja", "-C", project / "build"])


def test_pip_installs_it_from_a_git_url_and_as_a_wheel(url, tmp_path):
    """pip builds the wheel just as it would to install from the URL."""
    python = tmp_path / "environment/bin/python"
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    output(sys.executable, "-m", "venv", python.parents[1])
    if subprocess.call([*pip, "download", "--retries=0", "-d", tmp_path / "probe", "meson-python"]):
        pytest.skip("pip reaches no index of packages")
    output(*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{url}")
    (wheel,) = tmp_path.glob("weft-*.whl")
    output(*pip, "install", wheel)
    script = EXAMPLES / "matmul.py"
    for backend in {"cpu", "vulkan"} & {"cpu", *os.environ.get("WEFT_TEST_REQUIRE", "").split()}:
        assert output(python, "-I", script, WEFT_BACKEND=backend).endswith(": correct\n")
    assert find(tmp_path / "environment/lib", "weft/py.typed")
