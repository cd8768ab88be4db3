"""Times a small launch from Python: Weft beside CuPy's RawKernel and Numba, in turns.

usage: python_launch.py

Each side adds to a thousand floats, through three arrays and a number. Without the cuda backend and
those packages, only Weft is timed.
"""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import weft

COUNT, LAUNCHES, ROUNDS = 1024, 500, 15
BLOCK = 256

WEFT = """
@kernel void triad(float a[n], const float b[n], const float c[n], float s) @ndrange(n)
{
    long i = @index(global);
    a[i] += b[i] + s * c[i];
}
"""
CUDA_C = """
extern "C" __global__ void triad(float *a, const float *b, const float *c, float s)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] += b[i] + s * c[i];
}
"""


class Side(NamedTuple):
    name: str
    launch: Callable[[], object]
    wait: Callable[[], object]
    result: Callable[[], Any]


def weft_side(name: str, convert: Callable[[Any], Any], read: Callable[[Any], Any]) -> Side:
    module = weft.compile(WEFT)
    a, b, c = (convert(np.full(COUNT, value, np.float32)) for value in range(3))
    return Side(name, lambda: module.triad(a, b, c, 2.0), module.device.wait, lambda: read(a))


def cupy_side(name: str, cupy: Any, make_launch: Callable[..., Callable[[], object]]) -> Side:
    a, b, c = (cupy.full(COUNT, value, np.float32) for value in range(3))
    return Side(name, make_launch(a, b, c, np.float32(2)), cupy.cuda.Device().synchronize, a.get)


def raw_kernel(cupy: Any) -> Side:
    kernel, grid, block = cupy.RawKernel(CUDA_C, "triad"), (COUNT // BLOCK,), (BLOCK,)
    return cupy_side("CuPy's RawKernel", cupy, lambda *args: lambda: kernel(grid, block, args))


def numba_kernel(cupy: Any, cuda: Any) -> Side:
    def triad(a: Any, b: Any, c: Any, s: float) -> None:
        i = cuda.grid(1)
        a[i] += b[i] + s * c[i]

    kernel = cuda.jit(triad)[COUNT // BLOCK, BLOCK]
    return cupy_side("Numba, on CuPy's arrays", cupy, lambda *args: lambda: kernel(*args))


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"Left out: {error}")
        return None


def list_sides() -> list[Side]:
    device = weft.open()
    sides = [
        weft_side("Weft, on its own arrays", device.array, np.asarray),
        weft_side("Weft, on NumPy's arrays", np.asarray, np.asarray),
    ]
    if device.backend != "cuda":
        return sides
    if torch := optional("torch"):
        sides.append(
            weft_side(
                "Weft, on PyTorch's tensors",
                lambda array: torch.tensor(array, device="cuda"),
                lambda tensor: tensor.cpu().numpy(),
            )
        )
    if cupy := optional("cupy"):
        sides += [weft_side("Weft, on CuPy's arrays", cupy.asarray, cupy.asnumpy), raw_kernel(cupy)]
        # Some releases of Numba still use this name, which NumPy has dropped.
        vars(np).setdefault("row_stack", np.vstack)
        if cuda := optional("numba.cuda"):
            sides.append(numba_kernel(cupy, cuda))
    return sides


def time_round(side: Side) -> float:
    launch = side.launch
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    side.wait()
    return (time.perf_counter() - start) / LAUNCHES


def warms_up(side: Side) -> bool:
    try:
        return time_round(side) > 0
    except Exception as error:
        print(f"Failed: {side.name}: {error!r}")
        return False


def main() -> None:
    sides = [side for side in list_sides() if warms_up(side)]
    rounds = [[time_round(side) for side in sides] for _ in range(ROUNDS)]
    print(f"{weft.open()}\n\n| Launch | Time |\n|---|--:|")
    for side, times in zip(sides, zip(*rounds, strict=True), strict=True):
        if not np.all(side.result() == 5 * LAUNCHES * (1 + ROUNDS)):
            raise SystemExit(f"{side.name}: the result is wrong")
        print(f"| {side.name} | {statistics.median(times) * 1e6:.2f} µs |")


if __name__ == "__main__":
    main()
