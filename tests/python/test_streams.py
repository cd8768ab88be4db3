"""Other libraries' CUDA streams are let go of, whoever still refers to their wrappers."""

import ctypes
import weakref

import numpy as np
import pytest

import weft

MANY = 100  # more than a device has at a time


class Stream:
    def __init__(self):
        self.cuda, self.handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        assert self.cuda.cuStreamCreate(ctypes.byref(self.handle), 0) == 0

    def __del__(self):
        self.cuda.cuStreamDestroy_v2(self.handle)


class OnStream:
    def __init__(self, array, stream):
        interface = array.__cuda_array_interface__
        self.__cuda_array_interface__ = interface | {"stream": stream.handle.value}


@pytest.fixture(autouse=True)
def context(device):
    if device.backend != "cuda":
        pytest.skip("needs the cuda backend")
    cuda, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(handle), device.index) == 0
    assert cuda.cuCtxPushCurrent_v2(handle) == 0
    yield
    assert cuda.cuCtxPopCurrent_v2(ctypes.byref(handle)) == 0


def test_a_traceback_keeps_no_stream(module, device):
    x = device.zeros(1, np.float32)
    streams, failures = [Stream() for _ in range(MANY)], []
    for stream in streams:
        with pytest.raises(weft.ArgumentError, match="takes an array") as failure:
            module.axpy(OnStream(x, stream), None, 1)
        failures.append(failure)
    module.fill(OnStream(x, streams[0]), ndrange=1)
    streams.clear()
    assert x.numpy().tolist() == [1]


def test_owners_are_kept_for_a_while_and_those_in_use_for_longer(device):
    wrappers, owners = [], []
    for turn in range(MANY):
        stream = Stream()
        owners.append(weakref.ref(stream))
        wrappers.append(device._streams.take(stream.handle.value, stream))
        if turn:
            device._streams.give_back(stream.handle.value)
    del stream
    assert owners[0]() and not owners[1]() and owners[-1]()
    device._streams.give_back(owners[0]().handle.value)
    device.wait()
