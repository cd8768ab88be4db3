"""Launches on the arrays of PyTorch, CuPy, JAX and Numba, where those are installed."""

import numpy as np
import pytest

import weft

SLOW = 20_000_000


@pytest.fixture
def on_cuda(device):
    if device.backend != "cuda":
        pytest.skip("needs the cuda backend")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(on_cuda):
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int16"])
def test_a_tensor_changes_in_place(module, device, torch, dtype):
    for place in {"cpu", "cuda" if device.backend == "cuda" else "cpu"}:
        x = torch.arange(12, device=place).reshape(4, 3).to(getattr(torch, dtype))
        whole = torch.zeros((3, 8), dtype=x.dtype, device=place)
        module.axpy(whole[:, 1::2], x.T, 2)
        assert torch.equal(whole[:, 1::2], 2 * x.T)
        assert not whole[:, ::2].any()


def test_autograd_is_not_deceived(module, torch):
    weights, x = torch.ones((2, 2), requires_grad=True), torch.ones((2, 2))
    with pytest.raises(weft.ArgumentError, match="detach"):
        module.axpy(weights, x, 1)
    loss = (weights * x).sum()
    module.axpy(x, weights, 1)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()


def test_a_tensor_on_the_wrong_device_is_refused(on_cuda, torch):
    kernel = weft.compile("@kernel void k(float x[n]) @ndrange(n) { }", device="cpu").k
    with pytest.raises(weft.ArgumentError, match=r'weft\.open\("cuda"\)'):
        kernel(torch.zeros(1, device="cuda"))


def test_torchs_side_stream_is_respected(module, on_cuda, torch):
    x = torch.zeros(64, device="cuda")
    module.double_slowly(x, 1)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        x += 2
        module.double_slowly(x, SLOW)
        x *= 10
        assert x.tolist() == [70] * 64


@pytest.mark.parametrize("stream", ["null", "ptds", "side"])
def test_cupys_stream_is_respected(module, cupy, stream):
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() { long long t = clock64();'
        " while (clock64() - t < 200000000); }",
        "spin",
    )
    streams = cupy.cuda.Stream
    with streams(non_blocking=True) if stream == "side" else getattr(streams, stream):
        whole = cupy.zeros(128, cupy.float32)
        x = whole[::-2]
        for expected in (50, 1050):
            spin((1,), (1,), ())
            x += 2
            module.double_slowly(x, SLOW)
            x *= 10
            assert whole.get().tolist() == [0, expected] * 64


def test_two_libraries_and_two_streams_in_one_launch(module, device, cupy, torch):
    own = device.array(np.ones(4, np.float32))
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        y, x = cupy.zeros((1, 4), cupy.float32), torch.ones((1, 4), device="cuda")
        for _ in range(2):
            module.double_slowly(x[0], SLOW)
            module.axpy(y, x, 1)
            x.zero_()
        assert y.get().tolist() == [[4] * 4]
        module.double_slowly(own, SLOW)
        assert device.array(y).numpy().tolist() == [[4] * 4]
        assert torch.from_dlpack(own).tolist() == [3] * 4


def test_many_streams_come_and_go(module, cupy):
    x = cupy.zeros(1, cupy.float32)
    cupy.cuda.Stream.null.synchronize()
    for _ in range(100):
        with cupy.cuda.Stream() as stream:
            module.fill(x, ndrange=1)
        stream.synchronize()
    assert x.get().tolist() == [1]


def test_own_arrays_are_shared_without_a_copy(module, device, cupy, torch):
    x = device.zeros(4, np.float32)
    module.double_slowly(x, SLOW)
    views = [cupy.asarray(x), cupy.from_dlpack(x), torch.from_dlpack(x), torch.as_tensor(x)]
    for view in views:
        view += 1
    assert x.numpy().tolist() == [5] * 4


def test_jax_arrays_are_read_only(module, device):
    jax = pytest.importorskip("jax")
    for place in {"cpu", "cuda" if device.backend == "cuda" else "cpu"}:
        x = jax.device_put(np.float32([[1, 2], [3, 4]]), jax.devices(place)[0]) * 2
        y = device.array(x)
        module.axpy(y, x, 1)
        assert y.numpy().tolist() == [[4, 8], [12, 16]]
        with pytest.raises(weft.ArgumentError, match="read-only"):
            module.axpy(x, x, 1)
    if device.backend in ("cpu", "cuda"):
        assert jax.numpy.from_dlpack(y).tolist() == [[4, 8], [12, 16]]


def test_any_array_with_the_cuda_interface(module, cupy):
    class Bare:
        def __init__(self, array):
            self.__cuda_array_interface__ = array.__cuda_array_interface__

    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.ones(4, cupy.float32)
        module.double_slowly(x, SLOW)
        bare = Bare(x)
    module.double_slowly(bare, 1)
    assert x.get().tolist() == [7] * 4
