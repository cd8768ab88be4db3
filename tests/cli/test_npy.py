"""Reads files that NumPy wrote, and writes files that NumPy reads."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest

PARTICLE = [("kind", "i1"), ("mass", "f8"), ("position", "f4", (3,))]
POINT = [("x", "f4"), ("y", "f4")]


def round_trip(weft, x, version=None, options=""):
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, x, version)
    assert weft.succeeds(f"run kernels.weft keep{x.ndim} x=in.npy {options} --out out") == ""
    return np.load("out/x.npy")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split())
def test_every_type_in_both_byte_orders(weft, code, order):
    x = np.array([0, 1, -2, 100, 30000, -(2**62) - 1]).astype(code if code != "f2" else "i2")
    x = x.astype(order + code)
    result = round_trip(weft, x)
    assert result.dtype == np.dtype(code)
    assert np.array_equal(result, x)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(), (0,), (5,), (3, 0), (2, 3), (2, 3, 4)])
def test_shapes_orders_and_versions(weft, shape, order, version):
    x = np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape).copy(order)
    result = round_trip(weft, x, version)
    assert result.shape == shape
    assert np.array_equal(result, x)


def test_written_file_is_the_one_numpy_writes(weft):
    round_trip(weft, np.arange(6.0).reshape(2, 3))
    assert Path("out/x.npy").read_bytes() == Path("in.npy").read_bytes()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("align", [False, True])
def test_records(weft, align, order):
    dtype = np.dtype(PARTICLE, align=align).newbyteorder(order)
    np.save("p.npy", np.array([(2, 1.5, (1, 2, 3)), (-1, 4, (0, 0, 0))], dtype))
    weft.succeeds("run kernels.weft push p=p.npy step=[10,20,30] --out out")
    p = np.load("out/p.npy")
    assert p.dtype == np.dtype(PARTICLE, align=True)
    assert p["mass"].tolist() == [3, -4]
    assert p["position"].tolist() == [[11, 22, 33], [10, 20, 30]]


def test_nested_records(weft):
    x = np.array([(True, [(1, 2), (3, 4)])], [("is_open", "?"), ("ends", POINT, (2,))])
    result = round_trip(weft, x, options="T=Segment")
    assert result["is_open"].tolist() == [True]
    assert result["ends"]["y"].tolist() == [[2, 4]]


@pytest.mark.parametrize("fields", ["f4,f8", "f4,f4,f4", [("x", "f4")], POINT[::-1]])
def test_records_that_do_not_match(weft, fields):
    np.save("x.npy", np.zeros(2, fields))
    message = weft.fails("run kernels.weft keep1 T=Point x=x.npy")
    assert "save it with the dtype [('x', '<f4'), ('y', '<f4')]" in message


def test_bfloat16_is_two_raw_bytes(weft):
    weft.succeeds("run kernels.weft keep1 T=bf16 x=[1,-2] --out out")
    assert np.load("out/x.npy").view("<u2").tolist() == [0x3F80, 0xC000]
    assert weft.succeeds("run kernels.weft keep1 x=out/x.npy") == "x = [ 1, -2]\n"


def test_arrays_never_convert(weft):
    np.save("x.npy", np.zeros(3, np.int64))
    message = weft.fails("run kernels.weft poke x=x.npy at=0")
    assert "i64" in message or "long" in message


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.array([{}, 1], object), "Python objects"),
        (np.zeros(2, np.complex64), "complex numbers"),
        (np.array(["a"]), "strings"),
        (np.zeros(2, "datetime64[s]"), "times"),
        (np.zeros(2, np.longdouble), "no type for"),
        (np.zeros((1,) * 9), "more than 8 axes"),
    ],
)
def test_unsupported_arrays(weft, x, message):
    np.save("x.npy", x)
    assert message in weft.fails("run kernels.weft keep1 x=x.npy")


def test_other_files(weft):
    np.savez("x.npz", x=np.zeros(2))
    np.savetxt("x.txt", np.zeros(2))
    assert ".npz archive" in weft.fails("run kernels.weft keep1 x=x.npz")
    assert "not a .npy file" in weft.fails("run kernels.weft keep1 x=x.txt")
    assert "cannot read absent.npy" in weft.fails("run kernels.weft keep1 x=absent.npy")


@pytest.mark.parametrize("length", [6, 7, 9, 40, 128, 151])
def test_truncated_files(weft, length):
    np.save("x.npy", np.zeros(3))
    os.truncate("x.npy", length)
    assert "x.npy is truncated" in weft.fails("run kernels.weft keep1 x=x.npy")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"NUMPY\1", b"NUMPY\4", "version 4"),
        (b"(3,), } ", b"(-3,), }", "damaged header"),
        (b"(3,), }" + b" " * 18, b"(9000000000000000000,), }", "damaged header"),
        (b"'shape'", b"'shope'", "damaged header"),
        (b"False", b"Maybe", "damaged header"),
        (b"}", b" ", "damaged header"),
    ],
)
def test_damaged_headers(weft, old, new, message):
    np.save("x.npy", np.zeros(3))
    Path("x.npy").write_bytes(Path("x.npy").read_bytes().replace(old, new))
    assert message in weft.fails("run kernels.weft keep1 x=x.npy")


def test_out_makes_folders_and_may_replace_its_input(weft):
    weft.succeeds("run kernels.weft axpy x=[1,2] a=1 --out 'a b/c'")
    weft.succeeds("run kernels.weft axpy 'y=a b/c/y.npy' x=[1,2] a=1 --out 'a b/c/'")
    assert np.load("a b/c/y.npy").tolist() == [2, 4]
    assert os.listdir("a b/c") == ["y.npy"]
    assert "cannot make the folder" in weft.fails("run kernels.weft count n=1 --out kernels.weft")


def test_failures_keep_the_old_file(weft):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    weft.succeeds("run kernels.weft poke n=3 at=1 --out out")
    weft.fails("run kernels.weft poke n=3 at=3 --out out")
    large = "run kernels.weft poke n=1000000 at=1 --out out"
    assert "cannot write out/x.npy" in weft.fails(large, preexec_fn=limit_file_size)
    assert np.load("out/x.npy").tolist() == [0, -1, 0]
    assert os.listdir("out") == ["x.npy"]
