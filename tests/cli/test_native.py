"""That a native body is the one that runs, and what is said of a wrong one."""

from pathlib import Path

import pytest

KERNEL = "@kernel void k(int y[1]) @ndrange(1) { y[0] = which(5); }\n"


def write(function):
    Path("native.weft").write_text(f"{function}\n{KERNEL}")


@pytest.mark.parametrize("backend", ["cpu", "cuda", "opencl", "vulkan"])
def test_only_its_own_backend_gets_it(weft, backend):
    write(f"int which(int x) {{ return x; }}\n@native({backend}) {{ return x + 1234; }}")
    for target in ("cpu", "cuda", "opencl", "vulkan"):
        source = weft.succeeds(f"emit native.weft k --target {target}")
        assert ("x + 1234" in source) == (target == backend)


def test_the_interpreter_runs_the_portable_one(weft):
    write("int which(int x) { return x; }\n@native(cpu) { return -x; }")
    assert weft.succeeds("run native.weft k") == "y = [-5]\n"
    assert weft.succeeds("run native.weft k", env={"WEFT_BACKEND": "check"}) == "y = [5]\n"


@pytest.mark.parametrize(
    ("function", "words"),
    [
        ("int which(int x) { return x; } @native(cdua) { }", "cuda, vulkan, opencl, cpu"),
        ("int which(int x) { return x; } @native(check) { }", "no backend named 'check'"),
        ("int which(int x) { return x; } @native(cpu) { } @native(cpu) { }", "already has"),
        ("int which(int x) @native(cpu) { return x; }", "after a function's portable"),
        ("int which(int x) { return x; } @native cpu { }", "'@native(cuda) {"),
        ("int which(int x) { return x; } @native(cpu) { {", "no closing }"),
        ("int which(half x) { return 1; } @native(cpu) { }", "only bool, integers"),
        ("int f(int x[n]) { return 1; } @native(cpu) { }", "only bool, integers"),
        ("@kernel void f() @ndrange(1) { } @native(cpu) { }", "a kernel has no native body"),
    ],
)
def test_a_wrong_one_is_refused(weft, function, words):
    write(function)
    assert words in weft.fails("check native.weft")
