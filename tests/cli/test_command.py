"""The subcommands, their options and their exit statuses."""

import re
from pathlib import Path

import pytest

AXPY = "kernels.weft axpy y=[1,2] x=[10,20] a=2"
NO_DEVICE = {"WEFT_BACKEND": "nonesuch"}


@pytest.mark.parametrize("line", ["--help", "-h", "run --help", "check x.weft --help"])
def test_help(weft, line):
    assert weft.succeeds(line).startswith("usage: weft devices")


def test_version(weft):
    assert re.fullmatch(r"weft \d+\.\d+\.\d+\n", weft.succeeds("--version"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a command"),
        ("runn", "unknown command 'runn'"),
        ("check", "needs a FILE"),
        ("test", "needs a FILE"),
        ("devices cpu", "no arguments"),
        ("run kernels.weft", "kernel's name is missing"),
        ("run kernels.weft y=[1]", "kernel's name is missing"),
        ("run kernels.weft axpy y", "expected NAME=VALUE"),
        ("run kernels.weft axpy y=", "expected NAME=VALUE"),
        (f"run {AXPY} a=3", "a is given twice"),
        (f"run {AXPY} --tim", "unknown option '--tim'"),
        (f"run {AXPY} --time=1", "unknown option"),
        (f"run {AXPY} --out", "--out needs a value"),
        (f"run {AXPY} --out --time", "--out needs a value"),
        (f"run {AXPY} --ndrange 4x", "--ndrange takes"),
        (f"run {AXPY} --target cpu", "'run' has no option --target"),
        (f"emit {AXPY}", "--target"),
        ("test kernels.weft --out here", "only with --target"),
    ],
)
def test_wrong_usage(weft, line, message):
    assert message in weft.fails(line, status=2)


def test_devices_lists_every_backend(weft):
    lines = weft.succeeds("devices", env={"OMP_NUM_THREADS": "3"})
    assert re.search(r"^cpu:0 .*: 3 threads, [\d.]+ GiB", lines, re.MULTILINE)
    assert re.search(r"^cpu:0 .*\n +driver: .+\n +features: f64 8bit 16bit atomic64", lines, re.M)
    assert "GiB in a buffer; 1024 items and 1 MiB of local memory in a group" in lines
    assert re.search(r"^cuda(:0 .* GiB| +unavailable: \w+)", lines, re.MULTILINE)


def test_check_needs_no_device(weft):
    assert weft.succeeds("check kernels.weft", env=NO_DEVICE) == ""


def test_check_reports_each_file_with_a_caret(weft):
    Path("bad.weft").write_text("int f(void)\n{\n    return missing;\n}\n")
    lines = weft.fails("check bad.weft kernels.weft absent.weft").splitlines()
    assert lines[0].startswith("bad.weft:3:12: error: ")
    assert lines[1:3] == ["    return missing;", "           ^"]
    assert "absent.weft" in lines[-1]


def test_run_needs_the_backend_that_is_named(weft):
    assert "nonesuch" in weft.fails(f"run {AXPY}", env=NO_DEVICE)


def test_run_prints_only_writable_arrays(weft):
    assert weft.succeeds(f"run {AXPY}") == "y = [21, 42]\n"


def test_left_out_arrays_follow_from_the_rest(weft):
    assert weft.succeeds("run kernels.weft axpy x=[1,2] a=2") == "y = [2, 4]\n"
    expected = "x = [0, 1, 2]\nedges = [0, 1, 1, 1]\n"
    assert weft.succeeds("run kernels.weft count n=3") == expected
    assert weft.succeeds("run kernels.weft count x=[9,9,9]") == expected


@pytest.mark.parametrize("call", ["count STEP=3", "count<3>", "'count<STEP = 3>'"])
def test_generics(weft, call):
    assert weft.succeeds(f"run kernels.weft {call} n=3").startswith("x = [0, 3, 6]\n")


@pytest.mark.parametrize(
    ("call", "parts"),
    [
        ("nope", ["nope", "axpy"]),
        ("axpy y=[1] a=1", ["needs a value for x"]),
        ("axpy x=[1]", ["needs a value for a"]),
        ("axpy x=[1] a=1 b=2", ["axpy(T y[n], const T x[n], T a)", "named b"]),
        ("axpy y=[1] x=[1,2] a=1", ["n = 1 from y"]),
        ("axpy x=[1] a=[1,2]", ["a takes one T"]),
        ("axpy y=zeros:f32:2 x=zeros:f64:2 a=1", ["x"]),
        ("count", ["n"]),
        ("count n=-1", ["n is an extent"]),
        ("count n=2 x=[1,2,3]", ["n"]),
        ("mark m=2 n=2", ["range"]),
    ],
)
def test_arguments_that_do_not_fit(weft, call, parts):
    message = weft.fails(f"run kernels.weft {call}")
    assert all(part in message for part in parts), message


def test_fault_names_its_place_and_prints_no_result(weft):
    result = weft("run kernels.weft poke n=3 at=5")
    assert (result.returncode, result.stdout) == (1, "")
    assert re.match(r"kernels\.weft:\d+:\d+: error: .*5", result.stderr)


@pytest.mark.parametrize(
    "line",
    [
        "run kernels.weft mark m=2 n=3 --ndrange 1x2",
        "run --ndrange=1x2 kernels.weft mark m=2 n=3",
        "--ndrange 1x2 run -- kernels.weft mark m=2 n=3",
    ],
)
def test_ndrange_anywhere(weft, line):
    assert weft.succeeds(line) == "x = [[1, 1, 0],\n     [0, 0, 0]]\n"


@pytest.mark.parametrize("options", ["-DA=4 -DB -Iparts", "-D A=4 -D B -I parts"])
def test_defines_and_includes(weft, options):
    Path("parts").mkdir()
    Path("parts/c.h").write_text("#define C 100\n")
    Path("sum.weft").write_text(
        '#include "c.h"\n@kernel void sum(int x[]) @ndrange(1) { x[] = A + B + C; }\n'
    )
    assert weft.succeeds(f"run sum.weft {options} sum") == "x = 105\n"
    assert weft.succeeds(f"check {options} sum.weft") == ""


def test_time_repeats_from_the_same_data_and_prints_once(weft):
    lines = weft.succeeds("run kernels.weft append n=2 --time").splitlines()
    assert lines[:-1] == ["appended", "appended", "list = [7, 7]", "length = 2"]
    assert re.fullmatch(r"median \d+\.\d{3} ms", lines[-1])


def test_emit_needs_no_device_and_no_memory(weft):
    call = "emit kernels.weft axpy x=random:f64:1000000000000 a=2"
    cuda = weft.succeeds(f"{call} --target cuda", env=NO_DEVICE)
    cpu = weft.succeeds(f"{call} --target cpu", env=NO_DEVICE)
    assert "__global__" in cuda and "double" in cuda
    assert "__global__" not in cpu and "double" in cpu
    assert "nonesuch" in weft.fails(f"{call} --target nonesuch")


def test_full_output_is_an_error(weft):
    with open("/dev/full", "w") as full:
        assert "standard output" in weft.fails(f"run {AXPY}", stdout=full)


def test_a_module_cannot_hide_a_generators_scalar_type(weft):
    source = "const int i32 = 3; @kernel void k(int x[n]) @ndrange(n) { x[@index(global)] += i32; }"
    Path("hides.weft").write_text(source)
    assert weft.succeeds("run hides.weft k x=arange:i32:2") == "x = [3, 4]\n"
