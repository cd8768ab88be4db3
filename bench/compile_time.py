"""Times the first launch of kernels of 500 and 5,000 lines, to show how compiling scales.

usage: compile_time.py WEFT [BACKEND...]

WEFT is the built command. Each time is the processor time of the command and its children, less
that for a kernel of one line, with every cache off. "Weft" is `weft emit`; "In all" is `weft run`,
which includes the backend's compiler. Each result is checked against the `check` backend's.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

LENGTHS = 500, 5000
NO_CACHES = {
    "WEFT_CACHE_SIZE": "0",
    "CUDA_CACHE_DISABLE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "POCL_KERNEL_CACHE": "0",
    "__GL_SHADER_DISK_CACHE": "0",
}
KERNEL = """\
@kernel void long_kernel(float out[n], const float x[n], const float rates[64]) @ndrange(n)
{{
    long i = @index(global);
    float a = x[i], b = 1, c = 0.5f, d = 0;
{lines}
    out[i] = a + b + c + d;
}}
"""


def arithmetic(line: int) -> str:
    p, q, r = ("abcd"[(line + i) % 4] for i in range(3))
    return f"{p} = {p} * 0.5f + {q} * {0.25 + line * 1e-6:.6f}f + {r} * rates[{line % 64}] / 8 + 1;"


def branches(line: int) -> str:
    p, q = ("abcd"[(line + i) % 4] for i in range(2))
    return f"if ({p} > {line % 97 / 97:.3f}f) {q} = 0.5f * ({p} + {q}); else out[i] = {p} += 0.25f;"


def loads(line: int) -> str:
    return f"{'abcd'[line % 4]} += x[min(i + {line}, n - 1)];"


def loops(line: int) -> str:
    if line % 5:
        return arithmetic(line)
    return f"for (long k = 0; k < (n + {line}) % 7; k++) a = 0.5f * a + 0.25f * x[k];"


def math_calls(line: int) -> str:
    if line % 5:
        return arithmetic(line)
    return f"a = {('exp', 'sin', 'tanh', 'atan')[line // 5 % 4]}(-fabs(b));"


KINDS: list[Callable[[int], str]] = [arithmetic, branches, loads, loops, math_calls]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(weft: str, backend: str, words: list[str]) -> tuple[float, str]:
    variables = os.environ | NO_CACHES | {"WEFT_BACKEND": backend, "OMP_WAIT_POLICY": "passive"}
    before = processor_seconds()
    output = subprocess.check_output([weft, *words], env=variables, text=True)
    return processor_seconds() - before, output


def first_number(output: str) -> float:
    return float(output.partition("[")[2].partition(",")[0])


def measure(weft: str, backend: str, kind: Callable[[int], str], length: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.weft")
        lines = "\n".join(f"    {kind(line)}" for line in range(length))
        path.write_text(KERNEL.format(lines=lines), encoding="utf-8")
        call = [str(path), "long_kernel", "x=random:f32:4096", "rates=random:f32:64"]
        own, _ = run(weft, backend, ["emit", *call, "--target", backend.partition(":")[0]])
        whole, output = run(weft, backend, ["run", *call])
        got, expected = first_number(output), first_number(run(weft, "check", ["run", *call])[1])
    if not abs(got - expected) <= 1e-3 * abs(expected):
        raise SystemExit(f"{kind.__name__} on {backend} gave {got}, not {expected}")
    return [own, whole]


def main(weft: str, backends: list[str]) -> None:
    print("| Backend | Lines of | Weft, 500 | 5,000 | Growth | In all, 500 | 5,000 | Growth |")
    print("|---|---|" + "--:|" * 6)
    for backend in backends:
        fixed = measure(weft, backend, arithmetic, 1)
        for kind in KINDS:
            short, long = (measure(weft, backend, kind, length) for length in LENGTHS)
            cells = [backend, kind.__name__.replace("_", " ")]
            for base, less, more in zip(fixed, short, long, strict=True):
                growth = (more - base) / (less - base)
                cells += [f"{less - base:.3f} s", f"{more - base:.2f} s", f"{growth:.0f}x"]
            print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:] or ["cpu"])
