"""`weft test`: above all, that each kind of mistake fails."""

import os
from pathlib import Path

import numpy as np
import pytest

AXPY = "//@ run axpy y=[1, 2] x=[10, 20] a=2\n"
POKE = "//@ run poke n=3 at=5\n"
GREET = "//@ run greet n=2\n"
WRONG = "int wrong(void) { return missing; }"


def write(text, path="case.weft"):
    Path(path).write_text(f'{text}\n#include "kernels.weft"\n')


def keep(element, given, expected):
    return f"//@ run keep1 T={element} x={given}\n//@ expect x={expected}"


@pytest.mark.parametrize(
    "text",
    [
        AXPY,
        AXPY + "//@ expect y=[21, 42] x=[10, 20]",
        AXPY + "//@ expect y[1]=42\n//@ expect y[0]=21",
        AXPY + "//@ expect y=[21,\n//@\n//@           42]",
        AXPY + "//@ expect y=[20, 41] --atol 1",
        AXPY + "//@ expect --rtol 0.05 y=[20, 40]",
        AXPY + "/* //@ expect y=0 */\n// //@ expect y=0\n// @print is no directive",
        "//@ run axpy n=2000 x=3 a=2\n//@ expect y=6",
        "//@ run axpy x=random:f32:9 a=1\n//@ expect y=x",
        "//@ run axpy n=0 x=[] a=1\n//@ expect y=[]",
        '//@ run "count<STEP = 2>" n=2\n//@ expect x=[0, 2]',
        "//@ run mark m=2 n=2 --ndrange 1x2\n//@ expect x[0]=[1, 1] x[1]=0 x[0, 1]=1",
        "//@ run store value=3\n//@ expect x=3 x[]=3",
        keep("f32", "[nan, inf, 0.1]", "[-nan, inf, 0.1]"),
        keep("f32", "[-0.0]", "[0] --atol 0"),
        keep("Particle", "[{1, 2, 3}]", "[{1, 2.1, [3, 3, 3]}] --atol 0.2"),
        GREET + "//@ output item 1\n//@ output item 0",
        POKE + "//@ error 5\n//@ error 3",
        "//@ run axpy y=[1] x=[1, 2] a=1\n//@ error n = 1 from y",
        POKE + "//@ expect x=7\n//@ error --on cpu index 5",
        AXPY + "//@ expect y=[21, 42]\n//@ error --on cuda anything",
        "//@ check",
        f"//@ check -DBAD\n#ifdef BAD\n{WRONG} //@ error missing\n#endif",
        '//@ check\n@kernel void url() @ndrange(1) { @print("//@ nonsense"); }',
    ],
)
def test_passes(weft, text):
    write(text)
    assert weft.succeeds("test case.weft") == "ok   case.weft\n1 passed, 0 failed\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (AXPY + "//@ expect y=[21, 43]", 2, "y[1] is 42, but 43 was expected"),
        (AXPY + "//@ expect y=0", 2, "y[0] is 21, but 0 was expected (2 of 2 elements differ)"),
        (AXPY + "//@ expect y[0]=21\n//@ expect y[1]=21", 3, "y[1] is 42"),
        (AXPY + "//@ expect y=[21]", 2, "y has shape [2], but [1] was expected"),
        (AXPY + "//@ expect y=zeros:f64:2", 2, "y holds f32, but f64 was expected"),
        (AXPY + "//@ expect y=x", 2, "y[0] is 21, but 10 was expected"),
        (AXPY + "//@ expect y[2]=0", 2, "2"),
        (AXPY + "//@ expect y[0, 0]=0", 2, "no part of y"),
        (AXPY + "//@ expect z=0", 2, "no array named z"),
        (AXPY + "//@ expect", 2, "needs NAME=VALUE"),
        (AXPY + "//@ expect y=[20, 41] --atol 0.9", 2, "y[0] is 21"),
        (AXPY + "//@ expect y=0 --atol inf", 2, "a tolerance is"),
        (AXPY + "//@ expect y=0 --tol 1", 2, "unknown option"),
        (AXPY + "//@ expect y=[21,", 2, "never closed"),
        (keep("f32", "[-0.0]", "[0]"), 2, "x[0] is -0, but 0 was expected"),
        (keep("f32", "[nan]", "[1] --atol 1e30"), 2, "x[0] is nan"),
        (keep("f32", "[1]", "[inf] --rtol 1"), 2, "x[0] is 1"),
        (keep("i64", "[9007199254740993]", "[9007199254740992]"), 2, "9007199254740993"),
        (keep("i64", "[9007199254740993]", "[9007199254740992] --atol 0.5"), 2, "993"),
        (keep("Point", "[{1, 2}]", "[{1, 3}]"), 2, "x[0] is {1, 2}, but {1, 3} was expected"),
        (GREET + "//@ output item 0", 2, "'item 1' was printed, but not expected"),
        (GREET + "//@ output item 0\n//@ output item 0", 2, "'item 0' was not printed"),
        (POKE, 1, "the case failed:\n"),
        (POKE + "//@ error something else", 2, "but it was:\n"),
        (AXPY + "//@ error anything", 2, "the case succeeded"),
        (f"//@ check\n{WRONG} //@ error only in this comment", 2, "but it was:\n"),
        (f"//@ check\n{WRONG} //@ error case.weft", 2, "but it was:\n"),
        (f"//@ check\n{WRONG}\nconst int k = 1; //@ error missing", 3, "expected on this line"),
        ("//@ run poke_unchecked n=3 at=3", 1, "wrote to the memory after x"),
        ("//@ run poke_unchecked n=3 at=-1", 1, "wrote to the memory before x"),
        ("//@ run axpy --time\n//@ error --time", 1, "'run' has no option --time"),
        ("//@ check axpy", 1, "takes only -D and -I"),
        (AXPY + "//@ expcet y=0", 2, "unknown directive 'expcet'"),
        (AXPY + "//@  expcet y=0", 1, "expcet"),
        (AXPY + "// @expect y=0", 2, "starts with exactly //@"),
        (AXPY + "///@ expect y=0", 2, "starts with exactly //@"),
        ("//@ expect y=0\n" + AXPY, 1, "needs a 'run' or 'check'"),
        (POKE + "//@ error", 2, "needs some of the message's text"),
        (POKE + "//@ error 5\n//@ expect x=0", 3, "leaves no arrays"),
        (AXPY + "//@ error --on cpu anything", 2, "the case succeeded"),
        (AXPY + "//@ expect y=0\n//@ error --on cuda anything", 2, "y[0] is 21"),
        (POKE + "//@ error --on cuda index 5", 1, "the case failed:\n"),
        (AXPY + "//@ skip --on", 2, "--on needs a backend"),
        (AXPY + "//@ skip --on 'a b", 2, "--on needs a backend"),
        (AXPY + "//@ skip --only cuda", 2, "the only option of 'skip'"),
        ("//@ check\n//@ output hello", 2, "launches nothing"),
    ],
)
def test_fails(weft, text, line, message):
    write(text)
    result = weft("test case.weft")
    assert (result.returncode, result.stdout) == (1, "FAIL case.weft\n0 passed, 1 failed\n")
    assert result.stderr.startswith(f"case.weft:{line}: error: ")
    assert message in result.stderr


def test_nothing_to_test_is_an_error(weft):
    Path("empty").mkdir()
    assert "has no test case" in weft.fails("test kernels.weft")
    assert "no .weft file in empty" in weft.fails("test empty")
    assert "cannot read absent.weft" in weft.fails("test absent.weft")


def test_counts_go_on_after_a_failure(weft):
    write(POKE + AXPY + "//@ expect y=[21, 42]\n" + POKE + "//@ skip not today")
    result = weft("test case.weft")
    assert result.returncode == 1
    assert result.stdout.endswith("\n1 passed, 1 failed, 1 skipped\n")


@pytest.mark.parametrize(
    ("skip", "is_skipped"),
    [
        ("--on cpu it's slow", True),
        ("--on=CPU slow", True),
        ("--on cuda slow", False),
        ("--on cuda slow\n//@ skip --on cpu slow too", True),
        ("--on dcuda part of the driver's name", True),
        ('--on "CC -dcuda" slow', True),
        ("--on 'cc -dcudb' slow", False),
    ],
)
def test_skip_on_one_device(weft, skip, is_skipped):
    write(f"//@ check\n//@ skip {skip}")
    printed = weft.succeeds("test case.weft", env={"WEFT_BACKEND": "cpu", "WEFT_CC": "cc -DCUDA"})
    assert printed.endswith("0 passed, 0 failed, 1 skipped\n" if is_skipped else "0 failed\n")


def test_folders_and_paths_relative_to_the_file(weft):
    Path("suite/inner/parts").mkdir(parents=True)
    Path("suite/inner/parts/one.h").write_text("#define ONE 1\n")
    Path("suite/.hidden.weft").write_text("no case")
    np.save("suite/inner/x.npy", np.float32([1, 2]))
    write("//@ check", "suite/z.weft")
    case = '//@ run axpy -I parts x=x.npy a=1\n//@ expect y=x.npy\n#include "one.h"'
    write(case, "suite/inner/a.weft")
    expected = "ok   suite/inner/a.weft\nok   suite/z.weft\n2 passed, 0 failed\n"
    assert weft.succeeds("test suite -I .") == expected


def test_target_emits_without_a_device(weft):
    write(AXPY + POKE + "//@ error 5\n//@ run axpy y=[1] x=[1, 2] a=1\n//@ error from y")
    no_device = {"WEFT_BACKEND": "nonesuch"}
    printed = weft.succeeds("test --target cuda --out sources case.weft", env=no_device)
    assert printed.endswith("\n3 passed, 0 failed\n")
    names = sorted(os.listdir("sources"))
    assert names == ["0000-case.weft-1.cuda", "0001-case.weft-2.cuda"]
    assert all("__global__" in Path("sources", name).read_text() for name in names)
    write("//@ run absent")
    assert "absent" in weft.fails("test --target cuda case.weft", env=no_device)
