"""Runs CUDA source on the emulator, through the same calls that the backend makes."""

import ctypes
import os

import pytest

MAX_DYNAMIC_SHARED_SIZE_BYTES = 8


class Device:
    def __init__(self):
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.nvrtc = ctypes.CDLL("libnvrtc.so.13")

    def call(self, name, *arguments):
        if result := getattr(self.driver, name)(*arguments):
            message = ctypes.c_char_p()
            self.driver.cuGetErrorString(result, ctypes.byref(message))
            raise RuntimeError(message.value.decode())

    def compile(self, source, architecture):
        program, size = ctypes.c_void_p(), ctypes.c_size_t()
        self.nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), None, 0, None, None)
        flag = ctypes.c_char_p(f"--gpu-architecture=sm_{architecture}".encode())
        has_failed = self.nvrtc.nvrtcCompileProgram(program, 1, ctypes.byref(flag))
        getter = "nvrtcGetProgramLog" if has_failed else "nvrtcGetCUBIN"
        getattr(self.nvrtc, getter + "Size")(program, ctypes.byref(size))
        result = ctypes.create_string_buffer(size.value)
        getattr(self.nvrtc, getter)(program, result)
        self.nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
        if has_failed:
            raise RuntimeError(result.value.decode())
        return result

    def upload(self, array):
        address, size = ctypes.c_void_p(), ctypes.c_size_t(array.nbytes)
        self.call("cuMemAlloc_v2", ctypes.byref(address), size)
        self.call("cuMemcpyHtoDAsync_v2", address, array.ctypes, size, None)
        return address

    def run(self, source, arrays, threads, architecture="90a", blocks=1, shared=0, opt_in=0):
        """Launches `kernel`, and reads the first array back."""
        os.environ["WEFT_EMULATED_CAPABILITY"] = architecture[:2]
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), self.compile(source, architecture))
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"kernel")
        if opt_in:
            self.call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, opt_in)
        addresses = [self.upload(array) for array in arrays]
        parameters = (ctypes.c_void_p * len(arrays))(*map(ctypes.addressof, addresses))
        shape = (blocks, 1, 1, threads, 1, 1)
        self.call("cuLaunchKernel", kernel, *shape, shared, None, parameters, None)
        size = ctypes.c_size_t(arrays[0].nbytes)
        self.call("cuMemcpyDtoHAsync_v2", arrays[0].ctypes, addresses[0], size, None)
        return arrays[0]


@pytest.fixture(scope="module")
def device():
    return Device()
