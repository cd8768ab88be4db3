"""Products on the emulated tensor cores: right ones against NumPy, and each with a mistake."""

import numpy as np
import pytest

PROLOGUE = r"""
typedef unsigned short u16;
#define PTX(text) asm volatile(text ::: "memory")
#define FOUR(use, x, i) use(x[i]), use(x[i + 1]), use(x[i + 2]), use(x[i + 3])
#define KERNEL extern "C" __global__ void kernel(float *c, const u16 *a, const u16 *b)
"""

# A is 16x16, and B is 16x8.
MMA = r"""
KERNEL {
    __shared__ __align__(16) u16 own_a[256];
    __shared__ __align__(16) u16 own_b[128];
    int l = threadIdx.x;
    for (int i = l; i < 256; i += 32)
        own_a[i] = a[i], own_b[i / 2] = b[i / 2];
    __syncwarp();
    unsigned x[4], y[2];
    float d[4] = {1, 1, 1, 1};
    unsigned at = __cvta_generic_to_shared(own_a + l % 16 * 16 + l / 16 * 8);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
        : FOUR("=r", x, 0) : "r"(at));
    at = __cvta_generic_to_shared(own_b + l * 8);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
        : "=r"(y[0]), "=r"(y[1]) : "r"(at));
#define MMA(k, operands) "mma.sync.aligned.m16n8k" #k ".row.col.f32." TYPES ".f32 " \
    "{%0, %1, %2, %3}, " operands ", {%0, %1, %2, %3};\n"
#if __CUDA_ARCH__ < 800
    asm(MMA(8, "{%4, %5}, {%8}") MMA(8, "{%6, %7}, {%9}")
#else
    asm(MMA(16, "{%4, %5, %6, %7}, {%8, %9}")
#endif
        : FOUR("+f", d, 0) : FOUR("r", x, 0), "r"(y[0]), "r"(y[1]));
    for (int i = 0; i < 4; i++)
        c[(i / 2 * 8 + l / 4) * 8 + l % 4 * 2 + i % 2] = d[i] - 1;
}
"""

# A is 64x64, and B is given in lines of 64 elements. Each /*name*/ is a place for a mistake.
WGMMA = r"""
__device__ unsigned long long describe(unsigned start, int step, bool is_transposed) {
    start += step * (is_transposed ? 2048 : 32);
    return start >> 4 | 8192 >> 4 << 16 | 64ull << 32 | 1ull << 62;
}
__device__ void stage(unsigned to, const u16 *from, int lines) {
    for (int i = threadIdx.x; i < lines * 8; i += 128)
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;"
            :: "r"(to + (i ^ i / 8 % 8) * 16), "l"(from + i * 8));
}
KERNEL {
    extern __shared__ __align__(1024) char memory[];
    unsigned start = __cvta_generic_to_shared(memory);
    int t = threadIdx.x, row = t / 32 * 16 + t % 32 / 4;
    stage(start, a, 64);
    stage(start + 8192, b, B_LINES);
    PTX("cp.async.commit_group; cp.async.wait_group 0; fence.proxy.async.shared::cta;");
    /*staged*/
    __syncthreads();
    float d[N / 2] = {};
    unsigned x[16];
    for (int i = 0; i < 16; i++)
        x[i] = ((const unsigned *)a)[(row + i % 2 * 8) * 32 + i / 2 * 4 + t % 4];
    PTX("wgmma.fence.sync.aligned;");
    for (int k = 0; k < 4; k++) {
        asm volatile("{ .reg .pred p; setp.eq.b32 p, 0, 0; " INSTRUCTION "; }" : OUTPUTS
            : "l"(describe(start, k, A_FLAG)), "l"(describe(start + 8192, k, B_FLAG)),
              FOUR("r", x, k * 4));
        /*issued*/
    }
    PTX("wgmma.commit_group.sync.aligned;");
    /*committed*/
    PTX("wgmma.wait_group.sync.aligned 0;");
    /*waited*/
    for (int i = 0; i < N / 2; i++) {
        asm volatile("" : "+f"(d[i]) :: "memory");
        c[(row + i / 2 % 2 * 8) * N + i / 4 * 8 + t % 4 * 2 + i % 2] = d[i];
    }
}
"""


def random_matrices(rows, depth, columns):
    values = np.random.default_rng(0).integers(-8, 9, (rows + columns, depth)).astype(np.float32)
    return values[:rows], values[rows:].T


def encode(matrix, kind):
    matrix = np.ascontiguousarray(matrix)
    return matrix.astype(np.float16) if kind == "f16" else (matrix.view("u4") >> 16).astype("u2")


def registers(first, count):
    return "{" + ", ".join(f"%{first + i}" for i in range(count)) + "}"


def wgmma_source(n, kind, a_form, b_form):
    count = n // 2
    a_flag, b_flag = int(a_form == "transposed"), int(b_form == "transposed")
    a, flags = f"%{count}", f"{a_flag}, {b_flag}"
    if a_form == "registers":
        a, flags = registers(count + 2, 4), b_flag
    name = f"wgmma.mma_async.sync.aligned.m64n{n}k16.f32.{kind}.{kind}"
    macros = {
        "N": n,
        "A_FLAG": a_flag,
        "B_FLAG": b_flag,
        "B_LINES": -(-n // 64) * 64 if b_flag else n,
        "INSTRUCTION": f'"{name} {registers(0, count)}, {a}, %{count + 1}, p, 1, 1, {flags}"',
        "OUTPUTS": ", ".join(f'"+f"(d[{i}])' for i in range(count)),
    }
    return "".join(f"#define {k} {v}\n" for k, v in macros.items()) + PROLOGUE + WGMMA


def check_wgmma(device, n=64, kind="f16", a_form="plain", b_form="plain", mistake=("", "")):
    a, b = random_matrices(64, 64, n)
    a_lines, b_lines = a.T if a_form == "transposed" else a, b.T
    if b_form == "transposed":
        b_lines = np.pad(b, ((0, 0), (0, -n % 64))).reshape(64, -1, 64).swapaxes(0, 1)
    arrays = [np.zeros((64, n), np.float32), encode(a_lines, kind), encode(b_lines, kind)]
    source = wgmma_source(n, kind, a_form, b_form).replace(*mistake)
    result = device.run(source, arrays, 128, shared=8192 + b_lines.size * 2)
    np.testing.assert_array_equal(result, a @ b)


@pytest.mark.parametrize(("architecture", "kind"), [("75", "f16"), ("80", "f16"), ("86", "bf16")])
def test_mma(device, architecture, kind):
    a, b = random_matrices(16, 16, 8)
    source = f'#define TYPES "{kind}.{kind}"' + PROLOGUE + MMA
    arrays = [np.zeros((16, 8), np.float32), encode(a, kind), encode(b, kind)]
    np.testing.assert_array_equal(device.run(source, arrays, 32, architecture), a @ b)


@pytest.mark.parametrize(
    "variant",
    [
        (8, "f16", "plain", "plain"),
        (24, "bf16", "transposed", "transposed"),
        (72, "bf16", "registers", "plain"),
        (136, "f16", "registers", "transposed"),
        (256, "f16", "plain", "transposed"),
    ],
)
def test_wgmma(device, variant):
    check_wgmma(device, *variant)


WGMMA_MISTAKES = [
    ("fence.proxy.async.shared::cta;", "", "has not run fence.proxy.async"),
    ("/*staged*/", "__syncthreads(); memory[t] = 0;", "has not run fence.proxy.async"),
    ("__syncthreads();", "", "and then __syncthreads"),
    ("cp.async.wait_group 0", "cp.async.wait_group 1", "has waited for its cp.async"),
    ('PTX("wgmma.fence.sync.aligned;");', "", "needs a wgmma.fence"),
    ("/*issued*/", 'PTX("wgmma.wait_group.sync.aligned 1;");', "needs a wgmma.fence"),
    ("wait_group.sync.aligned 0", "wait_group.sync.aligned 1", "no wait_group has covered"),
    ('PTX("wgmma.commit_group.sync.aligned;");', "", "no wait_group has covered"),
    ("/*committed*/", "__syncthreads(); memory[t] = 1;", "while a wgmma was reading it"),
    ("/*waited*/", "memory[8192 + t] = 1;", "which another warp read"),
    ("/*committed*/", "if (t < 96)", "not all 128 threads reach this wgmma.wait_group"),
    ("1ull << 62", "2ull << 62", "must have the 128-byte swizzle"),
    ("describe(start, k", "describe(start + 128, k", "a descriptor starts at"),
    ("describe(start, k", "describe(start + t / 64 * 1024, k", "different descriptors"),
    ("describe(start + 8192, k", "describe(start + 9216, k", "outside every array"),
    ("__align__(1024)", "__align__(16)", "a descriptor starts at"),
    ("64ull << 32", "32ull << 32", "stride .* not a multiple of 1024"),
    ("m64n64", "m64n56", "cannot have 32 accumulators"),
    ("p, 1, 1,", "p, -1, 1,", "only by 1"),
    ("p, 1, 1, 0", "p, 1, 1, 2", "must be 0 or 1"),
]


@pytest.mark.parametrize(("right", "wrong", "message"), WGMMA_MISTAKES)
def test_wgmma_mistake(device, right, wrong, message):
    with pytest.raises(RuntimeError, match=message):
        check_wgmma(device, mistake=(right, wrong))


def test_leading_offset_is_aligned(device):
    with pytest.raises(RuntimeError, match="leading offset"):
        check_wgmma(device, 128, b_form="transposed", mistake=("8192 >> 4", "8064 >> 4"))
