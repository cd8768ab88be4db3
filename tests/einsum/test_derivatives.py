"""Values against NumPy, and both derivatives against finite differences, on WEFT_BACKEND."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import weft

SOURCE = Path(__file__).with_name("functions.weft")
COMMAND = Path(os.environ["WEFT_BUILD"]) / "tools/weft"
STEP = 1e-6


def floats(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape)


def picks(count, below):
    return np.random.default_rng(count).integers(0, below, count, np.int32)


def windows(x, w, mode):
    padded = np.pad(x, ((1, len(w) - 2), (2, w.shape[1] - 3)), mode)
    return np.einsum("ijuv,uv->ij", np.lib.stride_tricks.sliding_window_view(padded, w.shape), w)


def summed_at(size, places, values):
    out = np.zeros((size, *values.shape[1:]))
    np.add.at(out, places, values)
    return out


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def network(x, w, bias, labels, decay):
    hidden = np.tanh(x @ w + bias)
    return hidden, np.array(((hidden - labels) ** 2).sum() / len(x) + decay * (w**2).sum())


def rewritten(x):
    y = x**2
    y[1:] = y[:-1] * x[1:]
    y[0] = 3 * x[1]
    return (y - np.sin(x),)


def series(x, scale):
    terms = [x**k / (k + 1) * (scale if k % 2 else 1) for k in range(4)]
    return (np.where(x < -0.5, -x * scale, sum(terms)),)


def with_zeros():
    x = floats(3, 4)
    x[1, 2] = x[2, 0] = x[2, 3] = 0
    return x


def sparse(values, columns, starts, x):
    return (np.add.reduceat(values * x[columns], starts[:-1]),)


def small_matrices(a, b):
    solved = np.linalg.solve(a + 3 * np.eye(4), b[..., None])[..., 0]
    return solved, np.linalg.det(a) + np.linalg.norm(b, axis=1)


def factored(a, tall, b):
    values, vectors = np.linalg.eigh(a)
    u, s, vt = np.linalg.svd(tall, full_matrices=False)
    return (
        vectors**2 * values + vectors * vectors[0],
        *(s, u * np.diag(vt), vt.T * np.diag(vt)),
        *(np.linalg.pinv(tall) @ b, np.linalg.pinv(tall.T) @ b[:2]),
        np.array(np.linalg.det(a)),
    )


def odd_edges(x, w, step):
    y = np.r_[0, x[:-1]] + np.sqrt(np.maximum(x, 0))
    return y, x[step * np.arange(len(x)) % len(x)], x[:2] * x.sum() * w


def repelled(x):
    return (np.array(sum(1 / abs(a - b) for a in x for b in x if a != b)),)


IMAGE = {"x": floats(6, 5), "w": floats(3, 4)}
# A function's inputs, and what gives its outputs.
CASES = {
    "matmul": ({"a": floats(5, 9), "b": floats(9, 4)}, lambda a, b: (a @ b,)),
    "batched": (
        {"a": floats(3, 2, 5), "b": floats(4, 5, 2)},
        lambda a, b: (np.einsum("iek,jke->jie", a, b),),
    ),
    "dot": ({"x": floats(40_001), "y": floats(40_001) ** 2}, lambda x, y: (np.array(x @ y),)),
    "tall": ({"a": floats(3001, 3), "b": floats(3001, 7)}, lambda a, b: (a.T @ b,)),
    "diagonal": ({"a": floats(4, 4)}, lambda a: (np.diag(a) * a[0] * a[::-1, 1],)),
    "inside": (
        {"x": floats(11), "w": floats(3)},
        lambda x, w: (np.convolve(x, w, "valid"), np.correlate(x, w)[::2]),
    ),
    "dilated": (
        {"x": floats(14), "w": floats(3), "step": 3, "gap": 2},
        lambda x, w, step, gap: (np.correlate(x, np.kron(w, [1, 0])[:-1])[::step],),
    ),
    "wrapped": (IMAGE, lambda x, w: (windows(x, w, "wrap"),)),
    "clamped": (IMAGE, lambda x, w: (windows(x, w, "edge"),)),
    "padded": (IMAGE, lambda x, w: (windows(x, w, "constant"),)),
    "tiled": ({"x": floats(3)}, lambda x: (x[(2 * np.arange(7) - 4) % 3],)),
    "held": (
        {"x": floats(5)},
        lambda x: (np.r_[x[1:], x[-1]] * np.r_[x[0], x[0], x[:-2]] + np.r_[0, x[:-1]],),
    ),
    "log_sum_exp": ({"x": 9 * floats(4, 13)}, lambda x: (np.log(np.exp(x).sum(1)),)),
    "softmax": ({"x": floats(3, 5)}, lambda x: (softmax(x),)),
    "max_pool": ({"x": floats(6, 8)}, lambda x: (x.reshape(3, 2, 4, 2).max((1, 3)),)),
    "nearest": (
        {"a": floats(4, 2), "b": floats(1500, 2)},
        lambda a, b: (np.sqrt(((a[:, None] - b) ** 2).sum(2).min(1)),),
    ),
    "product": ({"x": with_zeros()}, lambda x: (x.prod(1),)),
    "gather": ({"x": floats(4, 3), "at": picks(9, 4)}, lambda x, at: (x[at] ** 2,)),
    "scatter": ({"x": floats(9, 3), "at": picks(9, 4)}, lambda x, at: (summed_at(5, at, x**2),)),
    "polynomials": ({"a": floats(4), "b": floats(3)}, lambda a, b: (np.convolve(a, b),)),
    "cumulative": (
        {"x": floats(6)},
        lambda x: (np.cumsum(x**2), np.convolve(x, np.ones(3), "valid")),
    ),
    "sparse": (
        {
            "values": floats(6),
            "columns": picks(6, 4),
            "starts": np.int32([0, 1, 4, 6]),
            "x": floats(4),
        },
        sparse,
    ),
    "network": (
        {"x": floats(7, 3), "w": floats(3, 2), "bias": floats(2), "labels": floats(7, 2)}
        | {"decay": 0.25},
        network,
    ),
    "rewritten": ({"x": floats(5)}, rewritten),
    "bell": (
        {"x": floats(7), "width": 1.5},
        lambda x, width: (np.convolve(x, np.exp(-(np.arange(-2, 3) ** 2) / width), "valid"),),
    ),
    "series": ({"x": floats(12), "scale": 0.75}, series),
    "rotated": (
        {"points": floats(4, 2), "angle": 0.3, "shift": floats(2)},
        lambda points, angle, shift: (
            np.abs((points @ [1, 1j]) * np.exp(1j * angle) + shift @ [1, 1j]),
        ),
    ),
    "small_matrices": ({"a": floats(2, 4, 4), "b": floats(2, 4)}, small_matrices),
    "factored": ({"a": floats(3, 3), "tall": floats(3, 2), "b": floats(3)}, factored),
    "causal": (
        {"x": floats(5), "w": floats(2)},
        lambda x, w: (np.convolve(x, w)[:5], np.r_[np.cumsum(w), np.cumsum(x)[2:]]),
    ),
    "odd_edges": ({"x": np.array([0.5, -1, 2]), "w": floats(2), "step": -1}, odd_edges),
    "repelled": ({"x": np.array([0, 1, 2.5])}, repelled),
}


@pytest.fixture(scope="module")
def module():
    return weft.load(SOURCE)


def parameters(kernel):
    return repr(kernel).rsplit("(", 1)[1][:-2].split(", ")


def launch(kernel, known, results):
    """Results start as NaN, so that one which is left unwritten shows."""
    made = {name: np.full(np.shape(like), np.nan) for name, like in results.items()}
    kernel(**{name: made[name] if name in made else known[name] for name in parameters(kernel)})
    return list(made.values())


class Case:
    def __init__(self, kernel, inputs, reference):
        self.inputs, self.reference = inputs, reference
        names = [name for name in parameters(kernel) if name not in inputs]
        self.outputs = dict(zip(names, reference(**inputs), strict=True))
        self.varying = {n: x for n, x in inputs.items() if np.asarray(x).dtype.kind == "f"}
        self.known = inputs | {name: np.zeros_like(y) for name, y in self.outputs.items()}

    def differences(self, changes):
        def moved(by):
            return self.reference(
                **self.inputs | {n: self.inputs[n] + by * d for n, d in changes.items()}
            )

        return [(b - a) / (2 * STEP) for a, b in zip(moved(-STEP), moved(STEP), strict=True)]

    def check_tangent(self, kernel):
        changes = {name: np.cos(7 * x + 1) for name, x in self.varying.items()}
        given = {f"d_{name}": change for name, change in changes.items()}
        got = launch(kernel, self.known | given, {f"d_{n}": y for n, y in self.outputs.items()})
        for mine, wanted in zip(got, self.differences(changes), strict=True):
            np.testing.assert_allclose(mine, wanted, rtol=1e-6, atol=1e-6)

    def check_gradient(self, kernel):
        seeds = {f"d_{name}": np.array(np.cos(5 * y + 2)) for name, y in self.outputs.items()}
        got = launch(kernel, self.known | seeds, {f"d_{n}": x for n, x in self.varying.items()})
        for (name, x), mine in zip(self.varying.items(), got, strict=True):
            assert np.isfinite(mine).all(), name
            for at in range(0, np.size(x), 1 + np.size(x) // 60):
                change = (np.arange(np.size(x)) == at).reshape(np.shape(x))
                slopes = zip(seeds.values(), self.differences({name: change}), strict=True)
                wanted = sum(np.sum(seed * slope) for seed, slope in slopes)
                assert mine.flat[at] == pytest.approx(wanted, rel=1e-6, abs=1e-6), (name, at)


@pytest.mark.parametrize("name", CASES)
def test_a_function_and_its_derivatives(module, name):
    kernel = module[name]
    case = Case(kernel, *CASES[name])
    got = launch(kernel, case.inputs, case.outputs)
    for mine, wanted in zip(got, case.outputs.values(), strict=True):
        np.testing.assert_allclose(mine, wanted, rtol=1e-11, atol=1e-12)
    case.check_gradient(kernel.grad())
    case.check_tangent(kernel.tangent())


def test_factors_have_derivatives_where_they_take_no_work(module):
    inputs = {"a": np.diag([2.0, 0, 1]), "tall": np.eye(3, 2) * [2, 1], "b": floats(3)}
    case = Case(module.factored, inputs, factored)
    case.check_gradient(module.factored.grad())
    case.check_tangent(module.factored.tangent())


def emitted(*words):
    return subprocess.run(
        [COMMAND, "emit", SOURCE, *words, "T=f64"], capture_output=True, text=True, check=True
    ).stdout


on_check = pytest.mark.skipif(os.environ["WEFT_BACKEND"] != "check", reason="one backend is enough")


@on_check
@pytest.mark.parametrize("name", CASES)
def test_what_is_printed_compiles_by_itself(module, name):
    case = Case(module[name], *CASES[name])
    case.check_gradient(weft.compile(emitted(f"{name}.grad"))[f"{name}_grad"])
    case.check_tangent(weft.compile(emitted(f"{name}.tangent"))[f"{name}_tangent"])


@on_check
def test_a_gradient_has_atomics_only_where_it_must():
    def has_atomics(name):
        inputs, reference = CASES[name]
        case = Case(weft.load(SOURCE)[name], inputs, reference)
        arrays = case.known | {f"d_{output}": y for output, y in case.outputs.items()}
        wanted = parameters(weft.load(SOURCE)[name].grad())
        words = [f"{n}={np.asarray(x).tolist()}" for n, x in arrays.items() if n in wanted]
        return "atomic d_" in emitted(f"{name}.grad", "--target", "check", *words)

    small = [name for name in CASES if name not in ("dot", "tall", "nearest")]
    assert [name for name in small if has_atomics(name)] == ["gather", "sparse", "odd_edges"]


UNARY = """-x abs(x) sqrt(x) rsqrt(x) cbrt(x) exp(x) exp2(x) exp10(x) expm1(x) log(x) log2(x)
    log10(x) log1p(x) sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) sinh(x) cosh(x) tanh(x) asinh(x)
    acosh(x+1) atanh(x) erf(x) erfc(x) lgamma(20*x-9.9) tgamma(7*x-3.2) floor(9*x) ceil(9*x)
    trunc(9*x) rint(9*x) round(9*x) logb(x) ldexp(x,3) abs(-x) pow(-x,3)""".split()
BINARY = """x/y min(x,y) max(x,y) clamp(x,y,0.7) clamp(0.5,x-0.3,y) mod(-5*x,y) fmod(5*x,y)
    remainder(5*x,y) fma(x,y,x) copysign(x,y-0.5) fdim(x,y) nextafter(x,y) pow(x,y) hypot(x,y)
    atan2(x,y)""".split()


@pytest.mark.parametrize("expressions", [UNARY[:19], UNARY[19:], BINARY], ids=["a", "b", "c"])
def test_each_function_of_math_h(expressions):
    choices = "".join(f"k == {k} ? {text} : " for k, text in enumerate(expressions))
    kernel = weft.compile(
        f"double pick(double x, double y, long k) {{ return {choices} 0; }}"
        "@einsum void each(double z[m, n], const double x[m, n], const double y[m, n])"
        "{ z[k, i] = pick(x[k, i], y[k, i], k); }"
    ).each
    x = np.tile([0.13, 0.37, 0.58, 0.86], (len(expressions), 1))
    y = np.tile([0.41, 0.23, 0.77, 0.63], (len(expressions), 1))

    def values(x, y):
        return launch(kernel, {"x": x, "y": y}, {"z": x})[0]

    d_x, d_y = launch(kernel.grad(), {"x": x, "y": y, "d_z": x * 0 + 1}, {"d_x": x, "d_y": y})
    by_x = (values(x + STEP, y) - values(x - STEP, y)) / (2 * STEP)
    by_y = (values(x, y + STEP) - values(x, y - STEP)) / (2 * STEP)
    for k, text in enumerate(expressions):
        np.testing.assert_allclose([d_x[k], d_y[k]], [by_x[k], by_y[k]], 1e-6, 1e-8, err_msg=text)


def test_an_output_has_a_derivative_by_what_it_held(module):
    y, x, seed = floats(4), floats(5)[:4], floats(6)[:4]
    d_y_before, d_x = np.zeros(4), np.zeros(4)
    module.updated.grad("y", "x")(d_y_before, d_x, seed, y, x)
    np.testing.assert_allclose(d_y_before, seed * np.r_[1, x[1:]])
    np.testing.assert_allclose(d_x, seed * np.r_[0, y[1:]] + seed)
    d_y = np.zeros(4)
    module.updated.tangent("y")(d_y, seed, y, x)
    np.testing.assert_allclose(d_y, d_y_before)


def test_a_formula_makes_its_result(module):
    a, b = floats(5, 9).astype(np.float32), floats(4, 9).astype(np.float32)
    c = weft.einsum("c[i,j] = scale * a[i,k] * b[k,j]", a=a, b=b.T, scale=0.5)
    assert c.dtype == np.float32
    np.testing.assert_allclose(c, a @ b.T / 2, atol=1e-6)
    kept = weft.einsum("top = @max(a[i, j]); y[j] = a[0, j] - top", a=module.device.array(a))
    np.testing.assert_array_equal(kept.numpy(), a[0] - a.max())
    with pytest.raises(weft.ArgumentError, match="the index k runs over axis 1 of a, whose extent"):
        weft.einsum("c[i,j] = a[i,k] * b[k,j]", a=a, b=b)
    with pytest.raises(weft.SourceError, match="<formula>:1:8: error: 'q' is undeclared"):
        weft.einsum("c[i] = q[i] * a[i, 0]", a=a)
