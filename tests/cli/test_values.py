"""Values written as text, and arrays printed as text."""

import numpy as np
import pytest


def keep(weft, value, rank=1, options=""):
    return weft.succeeds(f"run kernels.weft keep{rank} 'x={value}' {options}")


def saved(weft, value, rank=1, options=""):
    keep(weft, value, rank, f"{options} --out out")
    return np.load("out/x.npy")


@pytest.mark.parametrize(
    ("element", "given", "printed"),
    [
        ("f32", "0.1", "0.1"),
        ("f32", "-0", "-0"),
        ("f32", "0x1p-4", "0.0625"),
        ("f32", "16777217", "16777216"),
        ("f32", "1.00000005960464478", "1.0000001"),  # would round twice by way of a double
        ("f32", "3.4028235e38", "3.4028235e+38"),
        ("f32", "NaN", "nan"),
        ("f32", "-inf", "-inf"),
        ("f64", "0.30000000000000004", "0.30000000000000004"),
        ("f64", "5e-324", "5e-324"),
        ("f16", "0.1", "0.1"),
        ("f16", "2049", "2048"),
        ("bf16", "257", "256"),
        ("bf16", "259", "260"),
        ("i8", "-128", "-128"),
        ("i32", "010", "10"),
        ("u8", "0xff", "255"),
        ("i64", "-9223372036854775808", "-9223372036854775808"),
        ("u64", "18446744073709551615", "18446744073709551615"),
        ("bool", "True", "true"),
    ],
)
def test_numbers(weft, element, given, printed):
    assert keep(weft, f"[{given}]", options=f"T={element}") == f"x = [{printed}]\n"
    by_value = weft.succeeds(f"run kernels.weft store T={element} value={given}")
    assert by_value == f"x = {printed}\n"


@pytest.mark.parametrize(
    ("element", "value", "message"),
    [
        ("u8", "[256]", "256 does not fit in u8"),
        ("u8", "[-1]", "-1 does not fit in u8"),
        ("i8", "[128]", "128 does not fit in i8"),
        ("bool", "[2]", "2 does not fit in bool"),
        ("i32", "[1.5]", "i32 takes only an integer"),
        ("u64", "[18446744073709551616]", "u64 takes only an integer that fits"),
        ("f32", "[1e39]", "1e39 does not fit in f32"),
        ("f16", "[65520]", "65520 does not fit in f16"),
        ("f32", "[1 2]", "expected ',' or ']'"),
        ("f32", "[1,,2]", "expected a number"),
        ("f32", "[1,2", "the value ends there"),
        ("f32", "[1]]", "expected nothing more"),
        ("f32", "[1,[2]]", "expected a number"),
        ("f32", "[" * 9 + "1" + "]" * 9, "at most 8 deep"),
        ("f32", "1,5", "not a number"),
        ("f32", "zeros:f32", "as in zeros:f32:4x4"),
        ("f32", "zeros:f32:-1", "as in zeros:f32:4x4"),
        ("f32", "zeros:f33:1", "f33"),
        ("f32", "random:f32:9000000000000000000", "large"),
        ("u8", "arange:u8:257", "256 does not fit in u8"),
        ("Point", "[{1}]", "Point's y"),
        ("Point", "[{1,2,3}]", "after the last member of Point"),
        ("Point", "[1]", "a Point"),
    ],
)
def test_bad_values(weft, element, value, message):
    assert message in weft.fails(f"run kernels.weft keep1 T={element} 'x={value}'")


@pytest.mark.parametrize("value", ["[[1,2],[3]]", "[[1],[2,3]]", "[[1,2],3]"])
def test_ragged_lists(weft, value):
    assert f"x={value}: " in weft.fails(f"run kernels.weft keep2 x={value}")


def test_lists_are_f32_unless_something_decides(weft):
    assert saved(weft, "[ 1, 2, ]").dtype == np.float32
    assert saved(weft, "[true, false]").dtype == np.bool_
    weft.succeeds("run kernels.weft axpy y=[1] x=zeros:f64:1 a=1 --out out")
    assert np.load("out/y.npy").dtype == np.float64


def test_a_number_fills_an_array(weft):
    assert keep(weft, "7", rank=2, options="m=1 n=3") == "x = [[7, 7, 7]]\n"
    assert keep(weft, "7", rank=0) == "x = 7\n"


def test_one_array_for_two_parameters(weft):
    assert weft.succeeds("run kernels.weft axpy y=[1,2] x=y a=2") == "y = [3, 6]\n"
    assert "value of its own" in weft.fails("run kernels.weft axpy y=x x=y a=2")


def test_structs(weft):
    call = "run kernels.weft push 'p=[{2, 1.5, [1, 2, 3]}, {-1, 4, 0}]' step=[10,20,30]"
    assert weft.succeeds(call) == "p = [  {2, 3, [11, 22, 33]}, {-1, -4, [10, 20, 30]}]\n"
    by_value = "run kernels.weft store T=Segment 'value={true, [{1, 2}, {3, 4}]}'"
    assert weft.succeeds(by_value) == "x = {true, [{1, 2}, {3, 4}]}\n"


def test_generators(weft):
    assert keep(weft, "zeros:u8:2") == "x = [0, 0]\n"
    assert keep(weft, "zeros:f32:0x3", rank=2) == "x = []\n"
    assert saved(weft, "arange:i64:2x3", rank=2).tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize(("element", "limit"), [("f16", 1), ("f32", 1), ("f64", 1), ("u8", 100)])
def test_random_is_uniform_and_repeats(weft, element, limit):
    x = saved(weft, f"random:{element}:100000").astype(np.float64)
    assert x.min() >= 0 and x.max() < limit
    assert abs(x.mean() / limit - 0.5) < 0.01
    assert np.array_equal(x, saved(weft, f"random:{element}:100000"))


def test_random_differs_between_parameters(weft):
    weft.succeeds("run kernels.weft axpy y=random:f64:50 x=random:f64:50 a=-1 --out out")
    assert np.load("out/y.npy").all()


@pytest.mark.parametrize(
    "shape", [(30,), (1000,), (1001,), (3, 40), (40, 40), (2, 2, 2), (7, 2, 99)]
)
def test_layout_is_numpys(weft, shape):
    x = np.arange(np.prod(shape)).reshape(shape)
    printed = keep(weft, "arange:i32:" + "x".join(map(str, shape)), len(shape))
    assert printed == "x = " + np.array2string(x, separator=", ", prefix="x = ") + "\n"


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_printed_floats_read_back(weft, dtype):
    x = np.frombuffer(np.random.default_rng(1).bytes(1000 * np.dtype(dtype).itemsize), dtype)
    x = x[np.isfinite(x)]
    np.save("x.npy", x)
    text = keep(weft, "x.npy").removeprefix("x = ")
    assert (
        np.array(text.strip("[]\n").split(","), np.float64).astype(dtype).tobytes() == x.tobytes()
    )
    assert saved(weft, text, options=f"T=f{8 * x.itemsize}").tobytes() == x.tobytes()


def test_text_rounds_to_f16_as_numpy_does(weft):
    halves = np.arange(0, 0x7BFF, 13, dtype=np.uint16)
    ties = (halves.view(np.float16).astype(float) + (halves + 1).view(np.float16)) / 2
    text = "[" + ",".join(tie.hex() for tie in ties) + "]"
    assert np.array_equal(saved(weft, text, options="T=f16"), ties.astype(np.float16))
