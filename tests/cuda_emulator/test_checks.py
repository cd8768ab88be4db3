"""The emulator's checks can each fail, and its scalar instructions are right."""

import os
import subprocess

import numpy as np
import pytest

KERNEL = r"""
#define COPY(to, from, size) asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" \
    :: "r"(to), "l"(from), "r"(size))
#define COMMIT_AND_WAIT(n) asm volatile("cp.async.commit_group; cp.async.wait_group %0;" :: "n"(n))
#define LOAD(at) asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" \
    : "=r"(t), "=r"(t) : "r"(at))
struct __align__(16) Quad { float v[4]; };
__device__ void vote() {
    unsigned r;
    asm volatile("{ .reg .pred p; setp.eq.b32 p, 0, 0; vote.sync.ballot.b32 %0, p, -1; }"
        : "=r"(r));
}
extern "C" __global__ void __launch_bounds__(64) kernel(float *x) {
    __shared__ __align__(16) float own[256];
    unsigned t = threadIdx.x, start = __cvta_generic_to_shared(own);
    BODY
}
"""


def run(device, body, x=None, threads=64, **options):
    x = np.arange(256, dtype=np.float32) if x is None else x
    return device.run(KERNEL.replace("BODY", body), [x], threads, **options)


MISTAKES = [
    ("x[256] = 0;", "outside every allocation"),
    ("x[0] = own[256];", "outside every array"),
    ("*(Quad *)(x + 2) = Quad{{1, 2, 3, x[0]}};", "misaligned"),
    ("Quad q = *(Quad *)(own + 2);", "misaligned"),
    ("__cvta_generic_to_shared(x);", "does not point to shared memory"),
    ("COPY(start + 8, x, 16);", "shared address .* not a multiple of 16"),
    ("COPY(start, x + 2, 16);", "global address .* not a multiple of 16"),
    ("COPY(start + 1024, x, 16);", "outside every array"),
    ("COPY(start, x + 256, 1);", "outside every allocation"),
    ("COPY(start, x, 17);", "from at most 16"),
    ("COPY(start + t * 16, x, 16); COMMIT_AND_WAIT(1); x[t] = own[t * 4];", "has waited for"),
    ("COPY(start + t * 16, x, 16); COMMIT_AND_WAIT(0); x[t] = own[t];", "no __syncthreads"),
    ("LOAD(start + 8);", "not a multiple of 16"),
    ("LOAD(start + t % 32 * 128);", "outside every array"),
    ("if (t != 5) LOAD(start);", r"kernel.cu:\d+: thread 0 .* not all 32 threads reach"),
    ("if (t % 2) vote(); else vote();", "is elsewhere"),
    ("if (t < 32) __syncthreads(); else __syncthreads();", "reach this __syncthreads"),
    ("own[t] = 1; if (t == 63) x[0] = own[0];", "reads .* another warp wrote"),
    ("own[t] = 1; if (t == 0) x[0] = own[63];", "writes .* another warp read"),
    ('asm("sin.approx.f32 %0, %0;" : "+f"(x[0]));', "has no instruction"),
    ('asm("brev.b32 %0, %0;" :: "r"(t));', "not an output"),
    ('asm("brev.b32 %0, %1;" : "=r"(t) : "r"(x));', "does not match its constraint"),
    ("__shared__ char more[48 << 10];", "over 48 KiB"),
]


@pytest.mark.parametrize(("body", "message"), MISTAKES)
def test_mistake(device, body, message):
    with pytest.raises(RuntimeError, match=message):
        run(device, body)


@pytest.mark.parametrize(
    ("architecture", "instruction", "needed"),
    [
        ("75", "cp.async.commit_group", "sm_80"),
        ("86", "fence.proxy.async.shared::cta", "sm_90"),
        ("90", "wgmma.fence.sync.aligned", "sm_90a"),
    ],
)
def test_instruction_needs_architecture(device, architecture, instruction, needed):
    with pytest.raises(RuntimeError, match=f"needs {needed},"):
        run(device, f'asm("{instruction};");', architecture=architecture)


@pytest.mark.parametrize(
    ("architecture", "kib"), [("75", 64), ("80", 163), ("86", 99), ("90", 227)]
)
def test_shared_memory_limit(device, architecture, kib):
    most = (kib - 1) << 10
    body = f"extern __shared__ char more[]; more[{most - 1}] = 0;"
    run(device, body, architecture=architecture, shared=most, opt_in=most)
    with pytest.raises(RuntimeError, match="the card allows"):
        run(device, body, architecture=architecture, opt_in=most + 1)


def test_launch_limits(device):
    with pytest.raises(RuntimeError, match="has not opted in"):
        run(device, "", shared=(47 << 10) + 1)
    with pytest.raises(RuntimeError, match="__launch_bounds__"):
        run(device, "", threads=65)


def test_shared_memory_starts_as_garbage_in_each_block(device):
    result = run(device, "x[blockIdx.x * 64 + t] = own[t]; own[t] = 0;", blocks=4)
    assert np.isnan(result).all()


def test_warps_run_ahead_in_both_orders(device):
    body = "for (int i = 0; i < 2; i++) { vote(); x[i] = t / 32; vote(); __syncthreads(); }"
    assert list(run(device, body)[:2]) == [1, 0]


def test_short_copy_is_padded_with_zeros(device):
    body = """if (t == 0) { COPY(start, x + 4, 8); COPY(start + 16, x + 256, 0); }
              COMMIT_AND_WAIT(0); __syncthreads(); x[t] = own[t];"""
    assert list(run(device, body)[:8]) == [4, 5, 0, 0, 0, 0, 0, 0]


def test_half_conversion(device):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    x = np.concatenate([halves, -(halves[1:] + halves[:-1]) / 2, [65519, 65520, 1e9]], dtype="f4")
    with np.errstate(over="ignore"):
        expected = x.astype(np.float16).view(np.uint16).astype(np.uint32) << 16 | 0x3C00
    body = f"""for (; t < {x.size}; t += 64)
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(((int *)x)[t]) : "f"(x[t]), "f"(1.0f));"""
    np.testing.assert_array_equal(run(device, body, x).view(np.uint32), expected)


def test_bfloat_conversion_and_ex2(device):
    body = """asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(*(int *)x) : "f"(257.0f), "f"(259.0f));
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(((short *)x)[2]) : "f"(-1.0f));
        asm("ex2.approx.ftz.f32 %0, %2; ex2.approx.ftz.f32 %1, %3;"
            : "=f"(x[2]), "=f"(x[3]) : "f"(3.0f), "f"(-127.0f));"""
    result = run(device, body)
    assert list(result.view(np.uint16)[:3]) == [0x4382, 0x4380, 0xBF80]
    assert list(result[2:4]) == [8, 0]


def test_overrun_is_reported_through_weft(tmp_path):
    path = tmp_path / "overrun.weft"
    path.write_text("@kernel void f(int x[n], int i) @ndrange(1) @inbounds { x[i] = 1; }")
    command = [os.environ["WEFT_COMMAND"], "run", path, "f", "x=[0]", "i=64"]
    assert (
        "outside every allocation" in subprocess.run(command, capture_output=True).stderr.decode()
    )
