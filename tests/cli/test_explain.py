"""weft explain. Tiles' shapes are the cost models' to tune, so they are matched loosely."""

import re
from pathlib import Path

import pytest

SOURCE = """\
@kernel void matmul(float c[m, n], const float a[m, p], const float b[p, n]) @ndrange(m, n)
{
    auto [i, j] = @index(global);
    float sum = 0;
    for (long k = 0; k < p; k++)
        sum += a[i, k] * b[k, j];
    c[i, j] = sum;
}
@kernel void transpose(float y[n, m], const float x[m, n]) @ndrange(m, n)
{
    auto [i, j] = @index(global);
    y[j, i] = x[i, j];
}
@kernel void twice(float y[m, n], const float x[m, n]) @ndrange(m, n)
{
    auto [i, j] = @index(global);
    y[i, j] = 2 * x[i, j];
}
@kernel void reverse(float y[n, 3], const float x[n, 3]) @ndrange(n)
{
    long i = @index(global);
    for (int k = 0; k < 3; k++)
        y[i, k] = x[i, 2 - k];
}
@kernel void pick(float y[n], const float x[m], const int at[n]) @ndrange(n)
{
    long i = @index(global);
    y[i] = x[at[i]];
}
@kernel void tally(int bins[256], const u8 x[n]) @ndrange(n)
{
    atomic_add(bins[x[@index(global)]], 1);
}
@kernel void prefix(float y[n], const float x[n]) @ndrange(n)
{
    long i = @index(global);
    for (long k = 0; k <= i; k++)
        y[i] += x[k];
}
@kernel void follow(int next[n]) @ndrange(1)
{
    next[0] = next[next[0]];
}
@kernel void shift(float y[n], const float x[n]) @ndrange(n)
{
    long i = @index(global);
    y[i] = x[i + 1];
}
@kernel void square<T>(float c[m, n], const T a[m, n]) @ndrange(1)
{
    auto t = tile_load<64, 64>(a, 0, 0);
    tile_store(c, 0, 0, tile_matmul(t, t));
}
"""

DEFAULTS = {"WEFT_OPTIMIZE": "1", "WEFT_TEST_EVERY_REWRITE": "0"}
MATMUL = "matmul a=zeros:f32:4096x4096 b=zeros:f32:4096x4096"
TRANSPOSE = "transpose x=zeros:f32:4096x4096"
TWICE = "twice x=zeros:f32:4096x4096"
PICK = "pick x=zeros:f32:1000 at=zeros:i32:1000000"

# The target, the arguments, the source of the line, and what is said of it.
REMARKS = [
    ("cuda", MATMUL, "sum +=", r"a is staged in local memory, \d+ trips .* \d+ rows"),
    ("cuda", MATMUL, "sum +=", r"b is staged in local memory, \d+ trips .* \d+ columns"),
    ("cuda", MATMUL, "void matmul", r"each group of \d+ threads takes a tile of \d+ x \d+ items"),
    ("cuda", MATMUL, "void matmul", r"each thread runs \d+ x \d+ items together"),
    ("cuda", MATMUL, "void matmul", "no bounds check remains"),
    ("vulkan", MATMUL, "sum +=", "a is staged"),
    ("opencl", MATMUL, "sum +=", "a is staged"),
    ("cpu", MATMUL, "sum +=", "b is packed into panels"),
    ("cpu", MATMUL, "void matmul", r"items run in vectors of \d+ lanes"),
    ("check", MATMUL, "void matmul", "items are interpreted"),
    ("cuda", TRANSPOSE, "y[j, i]", "x is read against the grain"),
    ("cuda", TRANSPOSE, "void transpose", "the range is taken in another order"),
    ("cuda", TWICE, "2 * x", "x is read 16 bytes at a time"),
    ("cuda", TWICE, "2 * x", r"\d+ loads? of x serves? a tile's \d+ items"),
    ("cpu", TWICE, "2 * x", "y is written in whole vectors, past the cache"),
    ("cuda", "reverse x=zeros:f32:1000000x3", "2 - k", "each item has 3 scalars of y to itself"),
    (
        "cuda",
        "twice x=zeros:f32:4096x4097",
        "2 * x",
        "items' accesses are not merged, since x has rows",
    ),
    ("cuda", "twice x=zeros:f32:200x200", "void twice", "items are not jammed, since the range"),
    ("cuda", "twice x=zeros:f32:4x4", "void twice", "the launch is too small"),
    ("cpu", "twice x=zeros:f32:4x4", "void twice", "the code is scalar"),
    ("cpu", PICK, "x[at[i]]", ".*x (is|would have to be) gathered lane by lane"),
    ("cuda", PICK, "x[at[i]]", "the index of x is still checked$"),
    ("cuda", "shift x=zeros:f32:9", "x[i + 1]", "the index of x is still checked$"),
    ("cuda", "tally x=zeros:u8:1000000", "atomic_add", "an atomic keeps items from being jammed"),
    ("cuda", "prefix x=zeros:f32:100000", "k <= i", "items may run this loop differently"),
    ("cuda", "square a=zeros:f16:64x64", "tile_matmul", ".* on tensor cores, with wgmma"),
    ("cuda", "square a=zeros:f32:64x64", "tile_matmul", ".* in registers"),
    ("vulkan", "square a=zeros:f16:64x64", "tile_matmul", ".* as cooperative matrices"),
    ("vulkan", "square a=zeros:bf16:64x64", "tile_matmul", ".* in registers"),
    ("cpu", "follow next=zeros:i32:9 --ndrange 999", "next[next", "this depends on memory that"),
]


@pytest.fixture
def explain(weft):
    Path("k.weft").write_text(SOURCE)
    return lambda line, **env: weft.succeeds(f"explain k.weft {line}", env=DEFAULTS | env)


def line_of(code):
    (number,) = (n for n, line in enumerate(SOURCE.splitlines(), 1) if code in line)
    return number


@pytest.mark.parametrize(("target", "arguments", "code", "remark"), REMARKS)
def test_remarks(explain, target, arguments, code, remark):
    text = explain(f"{arguments} --target {target}")
    assert re.search(rf"^k\.weft:{line_of(code)}: {remark}", text, re.MULTILINE), text


def test_lines_are_in_order_and_say_nothing_twice(explain):
    lines = explain(f"{MATMUL} --target cuda").splitlines()
    numbers = [int(line.split(":")[1]) for line in lines]
    assert numbers == sorted(numbers)
    assert len(set(numbers)) > 1
    assert len(set(lines)) == len(lines)


def test_only_the_checks_that_remain_are_named(explain):
    text = explain(f"{PICK} --target cuda")
    assert re.findall(r"the index of (\w+)", text) == ["x"]
    assert "no bounds check" not in text


def test_without_optimization(explain):
    text = explain(f"{MATMUL} --target cuda", WEFT_OPTIMIZE="0")
    assert "WEFT_OPTIMIZE=0 turns tiles and vectors off" in text
    assert "staged" not in text


def test_a_target_needs_no_device_and_no_memory(explain):
    line = "transpose x=zeros:f32:1000000x1000000 --target cuda"
    assert "staged" in explain(line, WEFT_BACKEND="cpu:99")


def test_the_device_is_named_and_nothing_runs(explain):
    text = explain("shift x=[1,2,3]", WEFT_BACKEND="cpu")  # a launch would fault
    assert text.startswith("On cpu (")
    assert "the code is scalar" in text


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "needs a FILE"),
        ("k.weft", 2, "the kernel's name is missing"),
        ("k.weft twice x=[[1]] --time", 2, "no option --time"),
        ("none.weft twice", 1, "cannot read none.weft"),
        ("k.weft thrice", 1, "no kernel named 'thrice'"),
        ("k.weft twice --target cuda", 1, "needs a value for x"),
        ("k.weft twice x=[[1]] y=[[1,2]] --target cuda", 1, "n = "),
        ("k.weft twice x=[[1]] --target tpu", 1, 'no backend "tpu"'),
    ],
)
def test_bad_input(weft, line, status, message):
    Path("k.weft").write_text(SOURCE)
    assert message in weft.fails(f"explain {line}", status)


def test_a_mistake_in_the_source_has_its_place(weft):
    Path("k.weft").write_text(SOURCE.replace("2 * x", "2 * z"))
    message = weft.fails(f"explain k.weft {TWICE} --target cuda")
    assert message.startswith(f"k.weft:{line_of('2 * x')}:")


def test_a_shared_array_needs_a_device(weft):
    Path("k.weft").write_text(SOURCE)
    line = "explain k.weft twice y=zeros:f32:300x300 x=y"
    assert "overlaps another" in weft.succeeds(line)
    assert "drop --target" in weft.fails(f"{line} --target cuda", 2)
