"""Edits the public headers, builds empty functions from them, and compares their ABI."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAME, BROKEN, FAILED, EXTENDED = range(4)
VERSION = "WEFT_API const char *weft_version(void);"
LAST_OPTION = "const char *const *include_dirs;"
GROWN_OPTIONS = (LAST_OPTION, LAST_OPTION + " int level;")


@pytest.fixture(autouse=True)
def baseline(tmp_path, monkeypatch):
    if not shutil.which("abidiff"):
        assert "abi" not in os.environ.get("WEFT_TEST_REQUIRE", "").split(), "abidiff is missing"
        pytest.skip("abidiff is missing")
    monkeypatch.chdir(tmp_path)
    Path("weft").mkdir()
    for name in ["libweft.xml", "constants.txt"]:
        shutil.copy(ROOT / ".ci/abi" / name, name)


def build(*edits, soname="libweft.so.0", debug="-g"):
    texts = {path.name: path.read_text() for path in (ROOT / "include/weft").glob("*.h")}
    for old, new in edits:
        assert sum(text.count(old) for text in texts.values()) == 1, old
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    for name, text in texts.items():
        defined = re.sub(r"^(WEFT_API [^;]*);", r"\1 { __builtin_trap(); }", text, flags=re.M)
        Path("weft", name).write_text(defined)
    Path("all.c").write_text("#include <weft/typed.h>\n")
    flags = [debug, "-O1", "-fno-ipa-icf", "-shared", "-fPIC", f"-Wl,-soname,{soname}", "-I."]
    subprocess.run(["gcc", *flags, "all.c", "-o", "libweft.so"], check=True)


def compare(*options):
    command = [sys.executable, "-B", ROOT / ".ci/abi/compare.py", "libweft.so", *options]
    result = subprocess.run(
        [*command, "--headers=weft", "--baseline=."], capture_output=True, text=True
    )
    return result.returncode, result.stdout + result.stderr


def test_the_baseline_is_the_headers_and_nothing_behind_them():
    build(("weft_open(const char *spec)", "weft_open(const char *text)"))
    assert compare() == (SAME, "The ABI is the baseline's.\n")


@pytest.mark.parametrize(
    ("edits", "culprit"),
    [
        ([(VERSION, "")], "weft_version"),
        ([(VERSION, "WEFT_API int weft_version(void);")], "weft_version"),
        ([("weft_backend_name(int index)", "weft_backend_name(long index)")], "weft_backend_name"),
        ([("weft_close(weft_device *device)", "weft_close(weft_module *device)")], "weft_close"),
        ([("weft_open(const char *spec)", "weft_open(const char *spec, int n)")], "weft_open"),
        ([("weft_open(const char *spec)", "weft_open(char *spec)")], "weft_open"),
        ([("WEFT_OK = 0,", "WEFT_OK = 0, WEFT_ERROR_NEW,")], "WEFT_ERROR_SOURCE"),
        ([("WEFT_ERROR_SYSTEM,", "WEFT_ERROR_OTHER,")], "WEFT_ERROR_SYSTEM"),
        ([("define WEFT_MAX_RANK 8", "define WEFT_MAX_RANK 9")], "weft_shape"),
        ([("} weft_extent;", "int more; } weft_extent;")], "weft_extent"),
        ([("} weft_embedded_;", "int more; } weft_embedded_;")], "weft_embedded_"),
        ([("double f64;", "float f64;")], "f64"),
        ([("bool is_gpu;", "bool is_fast;")], "is_gpu"),
        ([("void (*release)(void *context);", "int (*release)(void *context);")], "release"),
        ([(LAST_OPTION, "long level; " + LAST_OPTION)], "weft_options"),
        ([(LAST_OPTION, "")], "include_dirs"),
        ([("int max_group_items;", "int max_group_items, in_padding;")], "in_padding"),
        ([GROWN_OPTIONS, ("const char *const *defines; ", "double defines; ")], "defines"),
        ([("WEFT_SCALAR_(12)", "WEFT_SCALAR_(14)")], "WEFT_F32"),
        ([("#define WEFT_ARGMAX WEFT_OPERATOR_(5)", "")], "WEFT_ARGMAX"),
        ([("define WEFT_MAX_ARGS 32", "define WEFT_MAX_ARGS 16")], "WEFT_MAX_ARGS"),
    ],
)
def test_a_break_fails(edits, culprit):
    build(*edits)
    status, output = compare()
    assert status == BROKEN, output
    assert culprit in output


def test_additions_ask_for_renewal_and_are_then_kept():
    build(
        (VERSION, VERSION + "\nWEFT_API int weft_new(float x);\n#define WEFT_NEW 3"),
        ("} weft_status;", "WEFT_ERROR_NEW } weft_status;"),
        GROWN_OPTIONS,
    )
    status, output = compare()
    assert status == EXTENDED, output
    for name in ["weft_new", "WEFT_NEW", "WEFT_ERROR_NEW", "weft_options.level"]:
        assert name in output
    assert [compare("--renew")[0], compare()[0]] == [SAME, SAME]
    build()
    assert compare()[0] == BROKEN


def test_only_a_new_soname_renews_a_break():
    build((VERSION, ""))
    assert [compare("--renew")[0], compare()[0]] == [BROKEN, BROKEN]
    build((VERSION, ""), soname="libweft.so.1")
    assert [compare()[0], compare("--renew")[0], compare()[0]] == [BROKEN, SAME, SAME]


def test_a_library_without_debug_information_is_refused():
    build(debug="-g0")
    status, output = compare()
    assert status == FAILED
    assert "debug information" in output
