"""Names, text and nesting that mean something to a backend's language, a shell or JSON. These run
on the device that WEFT_BACKEND names."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

NAMES = f"""
    kernel global local constant private read_only image2d_t sampler_t float4 uchar16 ulong event_t
    get_global_id barrier fma as_float cl_khr_fp64 CLK_LOCAL_MEM_FENCE __kernel __attribute__
    gl_Position gl_GlobalInvocationID gl_ GL_core_profile main in out inout uniform buffer shared
    layout vec3 mat4 precise input output filter common texture mix a__b __LINE
    threadIdx blockDim __global__ __shared__ dim3 class new this template namespace operator and
    asm linux unix errno NULL EOF stdin _ __ _0 v v_1 x_a0 args arguments skipping resume wait
    log_counts buffer0 f32x16 mask16 returned broke else_1 end_1 {"n" * 2000}
""".split()

TEXTS = [
    'quote"d',
    "back\\slash\\",
    "%s %n %d",
    "new\nline",
    "return\r#error",
    "*/ /*",
    "??/",
    "$(touch ran) `touch ran`; touch ran",
    "größe 行列 \u2028",
    "\x01\x1b\x7f",
    os.fsdecode(b"latin \xe9"),
]


def test_names_of_variables_arrays_members_and_functions(weft):
    members = "".join(f"int {name};" for name in NAMES)
    functions = "".join(f"int {name}(int {name}) {{ return {name} + 1; }}\n" for name in NAMES)
    uses = "".join(
        f"""{{ int {name} = sum * 3 % 7; sum += {name} * {name}; }}
            {{ int {name}[2] = {{0}}; {name}[sum & 1] = 1; sum += {name}[total[0] & 1]; }}
            sum = {name}(sum) + all.{name};\n"""
        for name in NAMES
    )
    Path("k.weft").write_text(
        f"struct All {{ {members} }};\n{functions}"
        "@kernel void k(int total[1]) @ndrange(1) {"
        f"All all = {{0}}; int sum = total[0]; {uses} total[0] = sum; }}"
    )
    total = 1
    for _ in NAMES:
        total += (total * 3 % 7) ** 2
        total += (total & 1) + 1
    assert weft.succeeds("run k.weft k total=[1]") == f"total = [{total}]\n"


@pytest.mark.parametrize("first", range(0, len(NAMES), 8))
def test_names_of_kernels_and_parameters(weft, first):
    kernel, result, extent, table, local, *numbers = (NAMES + NAMES)[first : first + 8]
    Path("k.weft").write_text(
        f"""const int {table}[2] = {{10, 20}};
        @kernel void {kernel}(int {result}[{extent}], int {", int ".join(numbers)})
            @ndrange({extent}) @groupsize(2)
        {{
            @localmem int {local}[2];
            long i = @index(local);
            {local}[i] = {table}[i] + {" + ".join(numbers)};
            @synchronize();
            {result}[i] = {local}[1 - i];
        }}"""
    )
    values = " ".join(f"{name}=1" for name in numbers)
    output = weft.succeeds(f"run k.weft {kernel} {extent}=2 {values}")
    assert output.split() == [result, "=", "[23,", "13]"]


def literal(text):
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def as_shown(text):
    return os.fsencode(text).decode(errors="replace").replace("\r", "\n")


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_paths_and_messages(weft, text):
    path = Path(text, f"{text.replace('/', '')}.weft")
    path.parent.mkdir(parents=True)
    path.write_text(
        f"""@kernel void k(int x[1]) @ndrange(1) {{
            @print({literal(text.replace("%", "%%") + " %d")}, x[0]);
            @assert(x[0] != 1, {literal(text)});
        }}"""
    )
    folder = str(path.parent.resolve())
    env = {"WEFT_TRACE": f"{folder}/trace.json", "TMPDIR": folder}
    if os.environ["WEFT_BACKEND"] == "cpu":
        env["WEFT_CACHE_DIR"] = f"{folder}/cache"
    result = weft(f"run -- {shlex.quote(str(path))} k x=[1]", env=env)
    assert (result.returncode, result.stdout) == (1, f"{as_shown(text)} 1")
    assert result.stderr.count(as_shown(text)) >= 2, "in the path, and as the message"
    assert f"{as_shown(path.name)}:3:" in result.stderr
    events = json.loads(Path(folder, "trace.json").read_text(encoding="utf-8"))
    assert "k" in [event["name"] for event in events["traceEvents"]]
    assert not Path("ran").exists()


def test_a_long_path(weft):
    path = Path(*["é" * 100] * 10, "k.weft")
    path.parent.mkdir(parents=True)
    path.write_text("@kernel void k(int x[1]) @ndrange(1) { x[0] = 1; }")
    assert weft.succeeds(f"run {path} k") == "x = [1]\n"


@pytest.mark.skipif(os.environ["WEFT_BACKEND"] == "check", reason="it runs the portable body")
def test_a_mistake_in_a_native_body_is_shown_at_its_line(weft):
    Path("native.weft").write_text(
        f"""int same(int x) {{ return x; }}
        @native({os.environ["WEFT_BACKEND"].partition(":")[0]})
        {{
            return nothing;
        }}
        @kernel void k(int y[1]) @ndrange(1) {{ y[0] = same(5); }}"""
    )
    assert re.search(r"native\.weft[:(]4\b", weft.fails("run native.weft k"))


@pytest.mark.skipif(os.environ["WEFT_BACKEND"] != "cpu", reason="one backend is enough")
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_paths_reach_nvrtc(weft, text):
    path = Path(f"{text.replace('/', '')}.weft")
    path.write_text("@kernel void k(int x[1]) @ndrange(1) { x[0] = 1; }")
    Path("k.cu").write_text(weft.succeeds(f"emit --target cuda -- {shlex.quote(str(path))} k"))
    result = subprocess.run([os.environ["WEFT_NVRTC"], "k.cu"], capture_output=True)
    if result.returncode == 77:
        pytest.skip("there is no NVRTC")
    assert result.returncode == 0, result.stdout


def test_branches_deeper_than_a_compiler_nests(weft):
    depth = 280
    chain = "".join(
        f"if (a == {i}) {{ for (int j = 0; j < a; j++) if (j % 2) b += 2; else b++; }} else "
        if i % 40 == 39
        else f"if (a == {i}) b = -{i}; else "
        for i in range(depth)
    )
    Path("k.weft").write_text(
        "@kernel void k(int x[n]) @ndrange(n) { long i = @index(global); int a = x[i], b = 0;"
        f"for (int trip = 0; trip < n / 3; trip++, a++) {{ {chain} return; x[i] = b; }} }}"
    )
    # The second trip has the next number; one that no branch takes leaves the first trip's result.
    output = weft.succeeds("run k.weft k x=[5,100,238,278,279,400]")
    assert output.split("=")[1].replace(" ", "") == "[-6,-101,120,140,418,400]\n"
