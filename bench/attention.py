"""Times the attention of examples/tiles.weft beside PyTorch's, in turns, on CUDA.

usage: attention.py [TOKENS]

Both sides get the same random halves: 32 heads of 64, and by default 4,096 tokens. PyTorch chooses
its own way to compute scaled_dot_product_attention.
"""

import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import weft

HEADS, WIDTH = 32, 64
LAUNCHES, ROUNDS = 50, 9
GOAL = 0.5
# As a share of the largest result. Both sides round the weights and the result to halves.
TOLERANCE = 4e-3
SOURCE = Path(__file__).resolve().parent.parent / "examples" / "tiles.weft"

torch: Any = importlib.import_module("torch")


def time_round(launch: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / LAUNCHES


def check(ours: Any, theirs: Any) -> None:
    difference = (ours.float() - theirs.float()).abs().max().item()
    largest = theirs.float().abs().max().item()
    if not difference <= TOLERANCE * largest:
        raise SystemExit(f"the results differ by {difference:g}, and the largest is {largest:g}")


def compare(module: weft.Module, tokens: int, keys: int) -> str:
    """Gives a row of the table."""
    # PyTorch's fused kernels need an axis for the batch.
    q, k, v = torch.randn(3, 1, HEADS, tokens, WIDTH, dtype=torch.float16, device="cuda")
    out = torch.full_like(q[0], float("nan"))
    ours = functools.partial(module.attention, out, q[0], k[0], v[0], KEYS=keys)
    theirs = functools.partial(torch.nn.functional.scaled_dot_product_attention, q, k, v)

    # The first round compiles and warms up.
    rounds = [(time_round(ours), time_round(theirs)) for _ in range(1 + ROUNDS)][1:]
    module.device.wait()
    check(out, theirs()[0])

    our_time, their_time = (statistics.median(times) for times in zip(*rounds, strict=True))
    speed = statistics.median(peer / own for own, peer in rounds)
    teraflops = 4e-12 * HEADS * tokens * tokens * WIDTH / our_time
    return (
        f"| {keys} | {our_time * 1e6:.0f} µs | {teraflops:.0f} TFLOP/s | {their_time * 1e6:.0f} µs "
        f"| {speed:.2f}x speed | at least {GOAL}x | {'met' if speed >= GOAL else 'MISSED'} |"
    )


def main() -> None:
    tokens = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
    module = weft.load(SOURCE, device=weft.open("cuda"))
    torch.manual_seed(0)
    print(f"{module.device}, PyTorch {torch.__version__}, {tokens} tokens\n")
    print("| Keys a step | Weft | Rate | PyTorch | Ratio | Goal | Result |")
    print("|--:|--:|--:|--:|--:|---|---|")
    for keys in 64, 128:
        print(compare(module, tokens, keys), flush=True)


if __name__ == "__main__":
    main()
