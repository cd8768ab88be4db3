"""Batches of test matrices, in double precision, with the families that break solvers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Float = type[np.floating[Any]]


def transposed(a: Array) -> Array:
    return np.swapaxes(a, -1, -2)


class Matrices:
    """Each family gives `count` matrices, made hard for the precision of `dtype`."""

    def __init__(self, dtype: Float, count: int) -> None:
        self.count = count
        self.epsilon = float(np.finfo(dtype).eps)
        # Squares of numbers this large overflow, and those of its reciprocal vanish.
        self.huge = float(np.finfo(dtype).max) ** 0.7
        self.generator = np.random.default_rng(1)

    def random(self, m: int, n: int) -> Array:
        return self.generator.standard_normal((self.count, m, n))

    def orthonormal(self, m: int, n: int) -> Array:
        return np.stack([np.linalg.qr(a)[0] for a in self.random(m, n)])

    def with_values(self, m: int, n: int, values: Array, symmetric: bool) -> Array:
        left = self.orthonormal(m, len(values))
        right = left if symmetric else self.orthonormal(n, len(values))
        return (left * values) @ transposed(right)

    def full_rank(self, m: int, n: int, definite: bool = False) -> dict[str, Array]:
        k = min(m, n)
        plain = self.with_values(m, n, np.linspace(1, 9, k), definite)
        graded = np.geomspace(1, 300 * self.epsilon, k)
        noise = self.random(m, n) * 1e-4
        families = {
            "ill-conditioned": self.with_values(m, n, graded, definite),
            "repeated": self.with_values(m, n, 1.0 + np.arange(k) // 3, definite),
            "near identity": np.eye(m, n) + (noise + transposed(noise) if definite else noise),
            "huge": plain * self.huge,
            "tiny": plain / self.huge,
        }
        if definite:
            return {"random": plain, **families}
        shuffled = [self.generator.permutation(np.eye(m, n)) for _ in range(self.count)]
        return {"random": self.random(m, n), "permutation": np.stack(shuffled), **families}

    def deficient(self, m: int, n: int) -> dict[str, Array]:
        """Small whole numbers, so that the ranks survive rounding."""
        rank = min(m, n) // 2
        left, right = np.rint(self.random(m, rank) * 2), np.rint(self.random(rank, n) * 2)
        return {
            "half rank": left @ right,
            "ones": np.ones((self.count, m, n)),
            "zero": np.zeros((self.count, m, n)),
        }

    def any_rank(self, m: int, n: int) -> dict[str, Array]:
        return {**self.full_rank(m, n), **self.deficient(m, n)}

    def symmetric(self, n: int) -> dict[str, Array]:
        indefinite = {name: a + transposed(a) for name, a in self.any_rank(n, n).items()}
        definite = {"definite " + name: a for name, a in self.full_rank(n, n, True).items()}
        return {**indefinite, **definite}

    def singular(self, n: int) -> dict[str, Array]:
        """Those in which elimination meets a pivot of exactly zero."""
        no_column, twins = self.random(n, n), self.random(n, n)
        no_column[:, :, n // 2] = 0
        twins[:, 0] = twins[:, -1] if n > 1 else 0
        return {"zero column": no_column, "equal rows": twins}

    def not_finite(self, m: int, n: int) -> dict[str, Array]:
        one_nan = self.random(m, n)
        one_nan[:, -1, 0] = np.nan
        return {"one NaN": one_nan, "all NaN": one_nan * np.nan}
