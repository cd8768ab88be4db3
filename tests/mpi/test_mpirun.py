"""Runs the diffusion example under Open MPI's mpirun, on this machine alone."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ["WEFT_BUILD"])
DIFFUSION = BUILD / "examples/diffusion"
EMULATOR = BUILD / "tests/cuda_emulator"
REQUIRED = os.environ.get("WEFT_TEST_REQUIRE", "").split()
# Beyond this, the ranks are taken to hang.
PATIENCE_SECONDS = 600
# For root in a container, with few cores, no network, no ssh and no right to read other processes.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "HWLOC_COMPONENTS": "-gl,-opencl",  # else each process looks for displays, and starts PoCL
    "POCL_WORK_GROUP_SPECIALIZATION": "0",
}


def need(name, is_there):
    if not is_there and name in REQUIRED:
        pytest.fail(f"{name} is missing, but WEFT_TEST_REQUIRE lists it")
    if not is_there:
        pytest.skip(f"{name} is missing")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture(scope="module", autouse=True)
def open_mpi():
    is_installed = shutil.which("mpirun") and "open-mpi" in output_of("mpirun", "--version")
    need("mpi", is_installed and DIFFUSION.exists())


@pytest.fixture(scope="module")
def devices():
    return output_of(BUILD / "tools/weft", "devices")


def need_backends(devices, *names):
    for name in names:
        need(name, re.search(rf"^{name}(:0)? (?!.*unavailable)", devices, re.MULTILINE))


def ranks(count, *arguments, program=DIFFUSION, **variables):
    settings = [f"{name}={value}" for name, value in variables.items()]
    return ["-n", str(count), "env", *settings, program, *arguments]


def mpirun(*groups, binding="none"):
    words = [word for group in groups for word in [":", *group]][1:]
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    options = ["--oversubscribe", "--bind-to", binding, "--timeout", str(PATIENCE_SECONDS)]
    return subprocess.run(
        ["mpirun", *options, *words], env=inherited | SETTINGS, capture_output=True, text=True
    )


def problem(shape, steps):
    return ["--size", "x".join(map(str, shape)), "--steps", str(steps)]


def checksum_by_numpy(shape, steps):
    i, j, k = np.indices(shape)
    pattern = (37 * i * i + 101 * j * j + 59 * k * k + i * j * k) % 1021
    u = np.pad(1 + pattern / 1024, 1, constant_values=1).astype(np.float32)
    inside = u[1:-1, 1:-1, 1:-1]
    for _ in range(steps):
        around = u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1]
        around = around + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:]
        inside += np.float32(0.15) * (around - np.float32(6) * inside)
    bits = inside.ravel().view(np.uint32).astype(np.uint64)
    return int((bits * np.arange(1, 2 * bits.size, 2, dtype=np.uint64)).sum())


def assert_right(result, shape, steps):
    assert result.returncode == 0, result.stdout + result.stderr
    assert "against one rank: the same, bit for bit" in result.stdout
    assert "against plain C: the same, bit for bit" in result.stdout
    assert f"checksum: {checksum_by_numpy(shape, steps):016x}" in result.stdout


def devices_in(result):
    return re.findall(r"^rank \d+: (\w+:\d+)", result.stdout, re.MULTILINE)


def threads_in(result):
    return [int(count) for count in re.findall(r"(\d+) compute unit", result.stdout)]


@pytest.mark.parametrize(
    ("count", "shape", "cut"),
    [
        (1, (23, 19, 17), "1x1x1 blocks, on 1 of 1"),
        (3, (23, 19, 17), "3x1x1 blocks, on 3 of 3"),
        (4, (23, 19, 17), "2x2x1 blocks, on 4 of 4"),
        (4, (97, 90, 83), "2x2x1 blocks, on 4 of 4"),
        (4, (5, 4, 51), "1x1x4 blocks, on 4 of 4"),
        (4, (3, 1, 1), "3x1x1 blocks, on 3 of 4"),
        (5, (2, 2, 2), "2x2x1 blocks, on 4 of 5"),
        (12, (13, 11, 9), "3x2x2 blocks, on 12 of 12"),
    ],
)
def test_any_number_of_ranks_agree(count, shape, cut):
    result = mpirun(ranks(count, *problem(shape, 7)))
    assert_right(result, shape, 7)
    assert cut in result.stdout


@pytest.mark.parametrize("shape", [(23, 19, 17), (4, 21, 22)])
def test_ranks_on_different_backends_agree(devices, shape):
    backends = ["cpu", "opencl", "vulkan", "check"]
    need_backends(devices, *backends)
    result = mpirun(*[ranks(1, *problem(shape, 7), WEFT_BACKEND=name) for name in backends])
    assert_right(result, shape, 7)
    assert [device.split(":")[0] for device in devices_in(result)] == backends


def test_a_rank_on_emulated_cuda_agrees():
    need("emulator", (EMULATOR / "libcuda.so.1").exists())
    shape = (4, 9, 10)
    cuda = ranks(1, *problem(shape, 3), WEFT_BACKEND="cuda", LD_LIBRARY_PATH=EMULATOR)
    result = mpirun(cuda, ranks(3))
    assert_right(result, shape, 3)
    assert devices_in(result) == ["cuda:0", "cpu:0", "cpu:0", "cpu:0"]


def test_ranks_take_devices_in_turn_unless_one_is_named(devices, tmp_path):
    need_backends(devices, "opencl")
    pocl = Path("/etc/OpenCL/vendors/pocl.icd")
    need("opencl", pocl.exists())
    three = {"OCL_ICD_VENDORS": pocl, "POCL_DEVICES": "basic basic basic", "WEFT_LOG": 1}
    # With empty caches, PoCL could abort if the ranks all compiled at once.
    three |= {"POCL_CACHE_DIR": tmp_path / "pocl", "WEFT_CACHE_DIR": tmp_path / "weft"}
    result = mpirun(
        ranks(4, *problem((20, 4, 4), 2), WEFT_BACKEND="opencl", **three),
        ranks(1, WEFT_BACKEND="opencl:2", **three),
    )
    assert_right(result, (20, 4, 4), 2)
    assert devices_in(result) == ["opencl:0", "opencl:1", "opencl:2", "opencl:0", "opencl:2"]
    assert "OMPI_COMM_WORLD_LOCAL_RANK=3 picks opencl:0, of 3 devices" in result.stderr


def test_ranks_share_the_processors_unless_told_otherwise():
    small = problem((4, 4, 4), 1)
    processors = len(os.sched_getaffinity(0))
    assert threads_in(mpirun(ranks(1, *small))) == [processors]
    assert threads_in(mpirun(ranks(1, *small), binding="hwthread")) == [1]
    shared = threads_in(mpirun(ranks(3, *small), ranks(1, OMP_NUM_THREADS=5)))
    assert shared[3] == 5
    assert all(1 <= threads <= max(1, os.cpu_count() // 4) for threads in shared[:3])


# F and B launch a face and the block; s, t and w send, test and await messages; | is weft_wait.
@pytest.mark.parametrize(
    ("backend", "options", "step"),
    [("cpu", [], "FstBtBtBtBw"), ("opencl", [], "FBsw"), ("cpu", ["--no-overlap"], "Fsw|B")],
)
def test_the_block_is_worked_on_while_its_faces_travel(devices, backend, options, step):
    need_backends(devices, backend)
    logged = ranks(1, WEFT_BACKEND=backend, LD_PRELOAD=BUILD / "tests/mpi/call-log.so")
    result = mpirun(ranks(1, *problem((20, 4, 4), 2), *options), logged)
    assert_right(result, (20, 4, 4), 2)
    assert re.search(rf"^calls: FB+\|{re.escape(2 * step)}\|$", result.stdout, re.MULTILINE)


def rank_with_edited_kernel(folder, old, new):
    source = DIFFUSION.with_suffix(".weft").read_text()
    assert old in source
    (folder / "diffusion.weft").write_text(source.replace(old, new))
    return ranks(1, program=shutil.copy(DIFFUSION, folder), LD_LIBRARY_PATH=BUILD)


def test_a_wrong_halo_is_noticed(tmp_path):
    wrong = rank_with_edited_kernel(tmp_path, "k + 1, rate)", "k + 1, 0.0f)")
    result = mpirun(ranks(1, *problem((20, 4, 4), 2)), wrong)
    assert result.returncode == 1
    assert "against one rank: WRONG in 16 of 320 cells" in result.stdout
    assert "against plain C: WRONG in 16 of 320 cells" in result.stdout


def test_a_rank_that_faults_stops_the_others(tmp_path):
    faulty = rank_with_edited_kernel(tmp_path, "u[i + 1, j, k]", "u[i + 2, j, k]")
    result = mpirun(ranks(3, *problem((20, 4, 4), 2)), faulty)
    assert result.returncode == 1
    assert "out of range" in result.stderr
    assert "rank 3 has failed" in result.stderr


def test_a_rank_with_no_device_stops_the_others():
    result = mpirun(ranks(2), ranks(1, WEFT_BACKEND="cpu:7"))
    assert result.returncode == 1
    assert "there is no cpu:7" in result.stderr
    assert "rank 2 has failed" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--size", "8x8"], "--size takes N or LxMxN, each from 1 to 32768, not '8x8'"),
        (["--steps", "2.5"], "--steps takes a whole number from 1 to 1000000000, not '2.5'"),
        (["64"], "'64' is no option"),
    ],
)
def test_wrong_usage_is_reported_once(arguments, message):
    result = mpirun(ranks(2, *arguments))
    assert result.returncode == 2
    assert result.stderr.count(message) == 1
