"""Compares <weft/linalg.weft> with LAPACK, through NumPy, on the device that WEFT_BACKEND names.

Errors are counted in units of size * epsilon, and where no algorithm can do better, of the
condition number too. Each line shows the worst for one function, type and shape.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from matrices import Array, Float, Matrices, transposed

ALLOWED_UNITS = 6
KERNELS = Path(__file__).with_name("kernels.weft")
TYPES: dict[str, Float] = {"f32": np.float32, "f64": np.float64}

Errors = Iterator[tuple[str, Array]]


def size_of(a: Array) -> Array:
    """The 2-norm of each matrix, or infinity if it is not finite."""
    finite = np.isfinite(a).all(axis=(1, 2))
    sizes = np.linalg.svd(np.where(finite[:, None, None], a, 0), compute_uv=False)
    return np.where(finite, sizes[:, 0], np.inf)


def relative(error: Array, whole: Array) -> Array:
    return np.asarray(size_of(error) / np.maximum(size_of(whole), np.finfo(float).tiny))


def holds(condition: object) -> Array:
    """A property of each matrix's elements, as an error of 0 or infinity."""
    elements = np.asarray(condition)
    return np.where(elements.reshape(len(elements), -1).all(axis=1), 0, np.inf)


def skew(q: Array) -> Array:
    return size_of(transposed(q) @ q - np.eye(q.shape[2]))


def diagonal(a: Array) -> Array:
    return np.diagonal(a, axis1=1, axis2=2)


def leads_positive(vectors: Array) -> Array:
    return holds(vectors.max(axis=1) >= -vectors.min(axis=1))


def condition(a: Array) -> Array:
    """Over the singular values that are not zero."""
    values = np.linalg.svd(a, compute_uv=False)
    least = np.where(values > values[:, :1] * 1e-14, values, np.inf).min(axis=1)
    return np.asarray(np.maximum(values[:, 0] / least, 1))


class Trial:
    """One function, type and shape. All of its matrices go in one launch."""

    def __init__(self, weft: str, type_name: str, m: int, n: int, count: int) -> None:
        self.weft, self.m, self.n = weft, m, n
        self.dtype = TYPES[type_name]
        self.make = Matrices(self.dtype, count)
        self.families: list[str] = []

    def rounded(self, a: Array) -> Array:
        return a.astype(self.dtype).astype(float)

    def batch(self, families: dict[str, Array]) -> Array:
        self.families += [name for name, a in families.items() for _ in a]
        return self.rounded(np.concatenate(list(families.values())))

    def sides(self, count: int, rows: int, columns: int) -> Array:
        return self.rounded(self.make.generator.standard_normal((count, rows, columns)))

    def launch(self, kernel: str, outputs: str, **inputs: Array) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            command = [self.weft, "run", str(KERNELS), kernel, "--out", folder]
            for name, value in inputs.items():
                np.save(f"{folder}/{name}.npy", value.astype(self.dtype))
                command.append(f"{name}={folder}/{name}.npy")
            subprocess.run(command, check=True, capture_output=True, text=True, timeout=300)
            return [np.load(f"{folder}/{name}.npy").astype(float) for name in outputs.split()]

    def unsolvable(self) -> Array:
        return self.batch({**self.make.singular(self.n), **self.make.not_finite(self.n, self.n)})


def after(good: Array, errors: Array) -> Array:
    """The errors of the matrices that follow the good ones in a batch."""
    return np.concatenate([np.zeros(len(good)), errors[len(good) :]])


def check_matmul(t: Trial) -> Errors:
    a = t.batch({"random": t.make.random(t.m, t.n)})
    b = t.sides(len(a), t.n, t.m)
    (c,) = t.launch("products", "c", a=a, b=b)
    yield "value", relative(c - a @ b, np.abs(a) @ np.abs(b))


def check_inverse(t: Trial) -> Errors:
    a = t.batch(t.make.full_rank(t.n, t.n))
    (x,) = t.launch("inverses", "x", a=np.concatenate([a, t.unsolvable()]))
    wanted = np.linalg.inv(a)
    yield "value", relative(x[: len(a)] - wanted, wanted) / condition(a)
    yield "NaN", after(a, holds(np.isnan(x)))


def check_rcond(t: Trial) -> Errors:
    a = t.batch(t.make.full_rank(t.n, t.n))
    bad = t.unsolvable()
    deficient = t.batch({"half rank": t.make.deficient(t.n, t.n)["half rank"]})
    (r,) = t.launch("conditions", "r", a=np.concatenate([a, bad, deficient]))
    wanted = np.concatenate([1 / np.linalg.cond(a, 1), np.zeros(len(bad) + len(deficient))])
    yield "value", abs(r - wanted)
    yield "zero", after(a, holds(r[: -len(deficient)] == 0))
    yield "below epsilon", after(a, holds(r < t.make.epsilon))


def check_det(t: Trial) -> Errors:
    a = t.batch(t.make.full_rank(t.n, t.n))
    (d,) = t.launch("determinants", "d", a=np.concatenate([a, t.batch(t.make.singular(t.n))]))
    wanted, got = t.rounded(np.linalg.det(a)), d[: len(a)]
    floor = np.finfo(t.dtype).tiny / t.make.epsilon
    error = np.where(got == wanted, 0, abs(got - wanted) / (abs(wanted) + floor))
    # NumPy goes through the logarithm, and loses that many units.
    yield "value", error / (condition(a) + abs(np.linalg.slogdet(a)[1]) * (t.dtype == np.float64))
    yield "zero", after(a, holds(d == 0))


def check_solve(t: Trial) -> Errors:
    a = t.batch(t.make.full_rank(t.n, t.n))
    every = np.concatenate([a, t.unsolvable()])
    b = t.sides(len(every), t.n, 1 if t.n % 2 else 3)
    (x,) = t.launch("solutions", "x", a=every, b=b)
    yield "NaN", after(a, holds(np.isnan(x)))
    x, b = x[: len(a)], b[: len(a)]
    yield "residual", relative(a @ x - b, a) / size_of(x)
    yield "value", relative(x - np.linalg.solve(a, b), x) / condition(a)


def check_lu(t: Trial) -> Errors:
    a = t.batch(t.make.any_rank(t.n, t.n))
    lower, upper, order = t.launch("lus", "l u order", a=a)
    yield "permutation", holds(np.sort(order) == np.arange(t.n))
    permuted = np.take_along_axis(a, order.astype(int)[:, :, None], axis=1)
    yield "residual", relative(lower @ upper - permuted, a)
    yield "shape", holds((np.triu(lower) == np.eye(t.n)) & (np.tril(upper, -1) == 0))
    yield "pivoting", holds(abs(lower) <= 1)


def check_cholesky(t: Trial) -> Errors:
    a = t.batch(t.make.full_rank(t.n, t.n, definite=True))
    indefinite = t.make.with_values(t.n, t.n, np.arange(t.n) - 0.5, symmetric=True)
    bad = {"indefinite": indefinite, "zero": indefinite * 0, **t.make.not_finite(t.n, t.n)}
    (factor,) = t.launch("choleskys", "l", a=np.tril(np.concatenate([a, t.batch(bad)])))
    yield "NaN", after(a, holds(np.isnan(factor)))
    factor = factor[: len(a)]
    yield "residual", relative(factor @ transposed(factor) - a, a)
    yield "value", relative(factor - np.linalg.cholesky(a), factor) / condition(a)


def check_qr(t: Trial) -> Errors:
    a = t.batch(t.make.any_rank(t.m, t.n))
    q, r = t.launch("qrs", "q r", a=a)
    yield "residual", relative(q @ r - a, a)
    yield "orthogonality", skew(q)
    yield "shape", holds(np.tril(r, -1) == 0) + holds(diagonal(r) >= 0)


def check_eigh(t: Trial) -> Errors:
    a = t.batch(t.make.symmetric(t.n))
    every = np.concatenate([a, t.batch(t.make.not_finite(t.n, t.n))])
    w, v = t.launch("eighs", "w v", a=np.tril(every))
    yield "NaN", after(a, holds(np.isnan(w)))
    w, v = w[: len(a), None], v[: len(a)]
    yield "residual", relative((v * w) @ transposed(v) - a, a)
    yield "values", relative(w - np.linalg.eigvalsh(a)[:, None], w)
    yield "orthogonality", skew(v)
    yield "order and signs", holds(np.diff(w) >= 0) + leads_positive(v)


def check_svd(t: Trial) -> Errors:
    a = t.batch(t.make.any_rank(t.m, t.n))
    every = np.concatenate([a, t.batch(t.make.not_finite(t.m, t.n))])
    u, s, v = t.launch("svds", "u s v", a=every)
    yield "NaN", after(a, holds(np.isnan(s)))
    u, s, v = u[: len(a)], s[: len(a), None], v[: len(a)]
    yield "residual", relative((u * s) @ transposed(v) - a, a)
    yield "values", relative(s - np.linalg.svd(a, compute_uv=False)[:, None], s)
    yield "orthogonality", np.maximum(skew(u), skew(v))
    yield "order and signs", holds(np.diff(s) <= 0) + holds(s >= 0) + leads_positive(v)


def check_lstsq(t: Trial) -> Errors:
    a = t.batch(t.make.any_rank(t.m, t.n))
    b = t.sides(len(a), t.m, 1 if t.n % 2 else 3)
    (x,) = t.launch("fits", "x", a=a, b=b)
    inverse = np.linalg.pinv(a, max(t.m, t.n) * t.make.epsilon)
    # LAPACK stops some 50 epsilon short on close singular values, so refine its answer once.
    inverse += inverse @ (np.eye(t.m) - a @ inverse)
    scale = np.maximum(size_of(inverse) * size_of(b), np.finfo(float).tiny)
    yield "value", size_of(x - inverse @ b) / scale / condition(a)


Check = Callable[[Trial], Errors]
SQUARE: list[Check] = [
    check_inverse,
    check_rcond,
    check_det,
    check_solve,
    check_lu,
    check_cholesky,
    check_eigh,
]
ANY_SHAPE: list[Check] = [check_matmul, check_qr, check_svd, check_lstsq]
FULL_SHAPES = "1,2,3,4,6,8,9,12,13,16,17,32,1x5,5x1,3x2,4x7,12x5,3x20,32x9"


def passes(check: Check, trial: Trial, title: str) -> bool:
    unit = max(trial.m, trial.n) * trial.make.epsilon
    found = []
    try:
        for name, errors in check(trial):
            units = np.where(np.isnan(errors), np.inf, errors / unit)
            found.append((units.max(), name, trial.families[units.argmax()]))
    except subprocess.CalledProcessError as failure:
        print(f"FAIL {title}: {failure.stderr.strip()}", flush=True)
        return False
    worst, name, family = max(found)
    verdict = "ok  " if worst <= ALLOWED_UNITS else "FAIL"
    print(f"{verdict} {title}: {worst:.2f} ({name}, {family})", flush=True)
    return bool(worst <= ALLOWED_UNITS)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", nargs="?", default="weft", help="the command")
    parser.add_argument("--full", action="store_true", help="more matrices, of sizes up to 32")
    parser.add_argument("--shapes", help="such as 3,4x7")
    parser.add_argument("--types", default="f32,f64")
    parser.add_argument("--only", help="functions, such as svd,qr")
    options = parser.parse_args(arguments)
    np.seterr(all="ignore")  # NaN and overflow are among the inputs
    results = []
    for shape in (options.shapes or (FULL_SHAPES if options.full else "3,2x4")).split(","):
        sizes = [int(size) for size in shape.split("x")]
        m, n = sizes[0], sizes[-1]
        for check in (SQUARE if m == n else []) + ANY_SHAPE:
            name = check.__name__.removeprefix("check_")
            if options.only and name not in options.only.split(","):
                continue
            for type_name in options.types.split(","):
                trial = Trial(options.weft, type_name, m, n, 100 if options.full else 2)
                results.append(passes(check, trial, f"{name} {type_name} {m}x{n}"))
    print(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
