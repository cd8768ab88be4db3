"""Launches on NumPy's arrays and on Weft's own."""

import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import weft


def grid(dtype=np.float32):
    return np.arange(12).reshape(3, 4).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8, np.uint64])
def test_a_launch_on_host_arrays_has_ended_when_it_returns(module, dtype):
    y = grid(dtype)
    module.axpy(y, grid(dtype), 2)
    assert np.array_equal(y, 3 * grid(dtype))


def test_strided_reversed_and_broadcast_views(module):
    whole, expected = np.zeros((4, 6), np.float32), np.zeros((4, 6), np.float32)
    x = np.broadcast_to(np.float32([1, 2, 3, 4]), (3, 4))
    module.axpy(whole[::-1, 1::2].T, x, 10)
    expected[::-1, 1::2] = 10 * x.T
    assert np.array_equal(whole, expected)
    module.axpy(whole[:, ::2], whole[:, 1::2], 1)
    assert np.array_equal(whole[:, ::2], expected[:, 1::2])
    module.axpy(whole[:0], whole[:0], 1)


def test_one_array_twice(module):
    y = grid()
    module.axpy(y, y, 1)
    assert np.array_equal(y, 2 * grid())


def test_own_arrays_are_copies_that_stay_on_the_device(module, device):
    host = grid()
    y, x = device.array(host), device.array(host.T.copy().T)
    host[...] = -1
    before = device.array(y)
    module.axpy(y, x, 2.0)
    module.axpy(y, grid(), a=np.float32(1))
    assert (y.shape, y.dtype, y.device) == ((3, 4), np.float32, device)
    assert np.array_equal(y.numpy(), 4 * grid())
    assert np.array_equal(np.asarray(before), grid())
    assert device.array([[1, 2]]).numpy().tolist() == [[1, 2]]
    assert device.array(np.float32(3)).numpy()[()] == 3


def test_keywords_give_the_range_and_generics(module, device):
    x = device.zeros(5, np.int32)
    module.fill(x, ndrange=4)
    module["fill"](x=x, ndrange=(2,), VALUE=np.int64(7), T=np.int32)
    module.fill(x, ndrange=1, VALUE=-3, T="int")
    assert x.numpy().tolist() == [-3, 7, 1, 1, 0]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(2**64 - 1, np.uint64), (-(2**63), np.int64), (True, bool), (2**80, np.float64)],
)
def test_numbers_keep_their_values(module, device, value, dtype):
    out = device.zeros((), dtype)
    module.store(out, value)
    assert out.numpy().item() == value


def test_records_are_structs(module, device):
    mine = np.dtype([("position", "f4", 2), ("kind", "i1"), ("mass", "f8")], align=True)
    assert module.dtype("Particle") == mine
    particles = np.zeros(2, mine)
    module.push(particles, [1, 2], ((0, 0), 0, 5))
    copy = device.array(particles)
    module.push(copy, np.float32([10, 20]), {"mass": 6, "kind": 0, "position": (0, 0)})
    module.push(particles, (0, 0), copy.numpy()[0])
    assert copy.numpy()["position"].tolist() == [[11, 22], [11, 22]]
    assert particles["mass"].tolist() == [6, 6]
    reordered = np.dtype([("mass", "f8"), ("kind", "i1"), ("position", "f4", 2)])
    module.push(particles, (0, 0), np.array((7, 1, (2, 3)), reordered)[()])
    assert particles["mass"].tolist() == [7, 7]


def read_only():
    array = grid()
    array.flags.writeable = False
    return array


def repeated():
    return np.lib.stride_tricks.as_strided(grid(), strides=(0, 4))


def push(module, step, like):
    module.push(np.zeros(1, module.dtype("Particle")), step, like)


PACKED = np.dtype([("position", "f4", 2), ("kind", "i1"), ("mass", "f8")])
MISTAKES = [
    (lambda m: m.axpy(grid(), grid(np.float64), 1), "astype"),
    (lambda m: m.axpy(grid(), grid(complex), 1), "no element type complex128"),
    (lambda m: m.axpy(grid(), grid(">f4"), 1), "byte order"),
    (lambda m: m.axpy(read_only(), grid(), 1), "read-only; use a writable copy"),
    (lambda m: m.axpy(repeated(), grid(), 1), "share memory"),
    (lambda m: m.axpy(grid(), grid().T, 1), "has 4 rows"),
    (lambda m: m.axpy(grid(), grid().tolist(), 1), "numpy.array"),
    (lambda m: m.axpy(grid(), np.ma.array(grid()), 1), "mask"),
    (lambda m: m.axpy(grid(), grid(), "1"), "a takes one f32"),
    (lambda m: m.axpy(grid(), grid(), None), "a takes one f32"),
    (lambda m: m.axpy(grid(), grid()), r"takes 3 arguments \(y, x, a\)"),
    (lambda m: m.axpy(grid(), grid(), 1, a=1), "a twice"),
    (lambda m: m.axpy(grid(), grid(), 1, U=1), "'U'"),
    (lambda m: m.axpy(grid(np.int8), grid(np.int8), 300), "cannot hold 300"),
    (lambda m: m.axpy(grid(np.int8), grid(np.int8), 1.5), "only an integer"),
    (lambda m: m.fill(grid()[0]), "ndrange="),
    (lambda m: m.push(np.zeros(1, PACKED), [1, 2], ((0, 0), 0, 5)), "align=True"),
    (lambda m: push(m, [1], ((0, 0), 0, 5)), r"f32\[2\]"),
    (lambda m: push(m, [1, "2"], ((0, 0), 0, 5)), "'2' was given for float32"),
    (lambda m: push(m, [1, 1e99], ((0, 0), 0, 5)), "does not fit"),
    (lambda m: push(m, [1, 2], (0, 0, 5)), "the shape"),
    (lambda m: push(m, [1, 2], ((0, 0), 1.5, 5)), "1.5 was given for int8"),
    (lambda m: push(m, [1, 2], ((0, 0), 300, 5)), "300"),
    (lambda m: push(m, [1, 2], ((0, 0), 0, None)), "None was given"),
    (lambda m: push(m, [1, 2], {"mass": 1}), "give position, kind, mass"),
    (lambda m: m.store(np.float32(0), 1), "scalar is read-only"),
    (lambda m: m.fill(grid()[0], ndrang=(1, 2)), "ndrang is no parameter"),
    (lambda m: m.device.zeros((1,) * 9), "rank 0 to 8"),
]


@pytest.mark.parametrize(("mistake", "words"), MISTAKES)
def test_a_mistake_says_what_to_do(module, mistake, words):
    with pytest.raises(weft.ArgumentError, match=words):
        mistake(module)


def test_an_array_of_another_device_is_refused(module, device):
    other = weft.open("cpu" if device.backend == "check" else "check").array(grid())
    with pytest.raises(weft.ArgumentError, match=r"device\.array\(\)"):
        module.axpy(other, other, 1)
    assert np.array_equal(device.array(other).numpy(), grid())


def test_overlapping_copies_are_refused(module, device):
    if device.backend in ("cpu", "check"):
        pytest.skip("nothing is copied")
    whole = grid()
    with pytest.raises(weft.ArgumentError, match="x overlaps y"):
        module.axpy(whole[:2], whole[1:], 1)


def test_faults_and_mistakes_in_source_have_their_own_classes(module, device):
    with pytest.raises(weft.KernelError, match=r"test\.weft:10:.* index 4 is out of range"):
        module.fill(np.zeros(4), ndrange=5)
    x = device.zeros(4)
    module.fill(x, ndrange=5)
    with pytest.raises(weft.KernelError):
        x.numpy()
    with pytest.raises(weft.SourceError, match="<source>:1:"):
        weft.compile("@kernel void k() { y = 1; }")
    with pytest.raises(AttributeError, match="it has axpy, fill"):
        module.absent()
    with pytest.raises(MemoryError):
        device.zeros(1 << 50)


def test_a_fault_that_nobody_waited_for_is_shown_at_exit():
    script = (
        "import weft; m = weft.compile('@kernel void k(double x[n]) @ndrange(1) { x[n] = 1; }');"
        "m.k(m.device.zeros(1))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "index 1 is out of range" in result.stderr


def test_load_takes_paths_and_defines(tmp_path, device):
    (tmp_path / "é").mkdir()
    (tmp_path / "é/value.h").write_text("#define VALUE (BASE + IS_ODD)")
    (tmp_path / "k.weft").write_text(
        "#include <value.h>\n@kernel void device(long x[]) @ndrange(1) { x[] = VALUE; }"
    )
    defines = {"BASE": 40, "IS_ODD": True}
    module = weft.load(tmp_path / "k.weft", defines=defines, include_dirs=tmp_path / "é")
    assert module.device is device is weft.open(os.environ["WEFT_BACKEND"])
    kernel, x = module["device"], np.array(0)
    del module
    gc.collect()
    kernel(x)
    assert x == 41


class Old:
    """An array that knows only DLPack, and only as it was before version 1."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def test_dlpack_shares_memory_both_ways(module, device):
    x = device.array(grid())
    if device.backend in ("opencl", "vulkan"):
        with pytest.raises(BufferError, match="copy it with numpy"):
            x.__dlpack__()
        return
    y = device.zeros((3, 4), np.float32)
    module.axpy(y, Old(x), 2)
    assert np.array_equal(y.numpy(), 2 * grid())
    with pytest.raises(weft.ArgumentError, match="read-only"):
        module.axpy(Old(y), x, 1)
    x.__dlpack__(max_version=(1, 0))  # never taken
    if device.backend in ("cpu", "check"):
        shared = np.from_dlpack(x)
        module.axpy(x, y, 1)
        del x
        gc.collect()
        assert np.array_equal(shared, 3 * grid())


def test_threads_launch_side_by_side(module):
    def work(scale):
        y = np.zeros((3, 4), np.float32)
        for _ in range(20):
            module.axpy(y, grid(), scale)
        return np.array_equal(y, 20 * scale * grid())

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))
