"""Multiplies two NumPy matrices with the kernel in matmul.weft, and checks the product."""

from pathlib import Path

import numpy as np

import weft

module = weft.load(Path(__file__).with_name("matmul.weft"))
a = np.arange(300 * 200, dtype=np.float32).reshape(300, 200) % 7
c = np.empty((300, 300), np.float32)
module.matmul(c, a, a.T)
print(f"{module.device.name}: {'correct' if np.array_equal(c, a @ a.T) else 'WRONG'}")
