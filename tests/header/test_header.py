"""`weft header`, and programs that use what it writes, under each compiler."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["WEFT_BUILD"])
STRICT = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"
COMPILERS = ["gcc -std=c11 -xc", "clang -std=c11 -xc", "g++ -std=c++17 -xc++"]
EXPECTED = """\
0 wrong
0 wrong
matmul: a has 301 rows, but m = 1 from c
a handle for f32 with rank 2 was given a buffer of f32 with shape (157)
0 wrong
0 wrong
2 35 b
-1 6
300
poke: at has type int, which cannot hold 3000000000
poking "100"??!
module.weft:37:10: error: index 100 is out of range for x, which has extent 100, \
in work-item 0 of poke
    x[at + @index(global)] = 1;
         ^
"""


def run(line, **variables):
    words = shlex.split(line)
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    return subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)


def succeeds(line, **variables):
    result = run(line, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def weft(line):
    return f"{shlex.quote(str(BUILD / 'tools/weft'))} header {line}"


def compiling(compiler, flags):
    return f"{compiler} -I. {shlex.quote(f'-I{HERE.parents[1]}/include')} {flags}"


def linking(compiler, flags):
    library = shlex.join([f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lweft", "-lm"])
    return compiling(compiler, f"{flags} -o program {library}")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("module.weft", "shared.h"):
        shutil.copy(HERE / name, name)
    shutil.copy(HERE / "program.c.txt", "program.c")


def generate(more=""):
    succeeds(weft(f"module.weft 'matmul=matmul<float>' -DSCALE=3 -o module.h {more}"))


def run_without_sources(**variables):
    for name in ("module.weft", "shared.h"):
        Path(name).unlink(missing_ok=True)
    return succeeds("./program", **variables)


@pytest.mark.parametrize("compiler", [*COMPILERS, "clang++ -std=c++17 -xc++"])
def test_a_program_builds_cleanly_and_needs_no_source_file(compiler):
    generate()
    succeeds(linking(compiler, f"{STRICT} program.c"))
    assert run_without_sources() == EXPECTED


RIGHT = "matmul(device, out, in, fixed)"
MISUSES = {
    "too few": "matmul(device, out, in)",
    "too many": "matmul(device, out, in, in, in)",
    "no device": "matmul(out, in, in)",
    "element of an output": "matmul(device, doubles, in, in)",
    "element of an input": "matmul(device, out, doubles, in)",
    "rank of an output": "matmul(device, row, in, in)",
    "rank of an input": "matmul(device, out, in, row)",
    "read-only output": "matmul(device, fixed, in, in)",
    "untyped buffer": "matmul(device, out, in, in.buffer)",
    "host pointer": "matmul(device, out, in, step.values)",
    "number for a buffer": "matmul(device, out, in, 0)",
    "buffer of another struct": "push(device, pairs, step, limits, 1)",
    "another struct": "push(device, particles, step, pair, 1)",
    "pointer to the struct": "push(device, particles, step, &limits, 1)",
    "bare array": "push(device, particles, step.values, limits, 1)",
    "buffer for a number": "push(device, particles, step, limits, row)",
    "pointer for a number": "push(device, particles, step, limits, row.buffer)",
    "float for an integer": "poke_over(device, WEFT_SHAPE(1), ints, 1.5)",
    "number for a range": "poke_over(device, 1, ints, 1)",
    "const made writable": "matmul(device, weft_f32_2d_from(fixed), in, in)",
}
SCOPE = """\
#include "module.h"
weft_status use(weft_device *device, weft_f32_2d out, weft_f32_2d in, weft_const_f32_2d fixed,
                weft_f64_2d doubles, weft_f32_1d row, weft_i32_1d ints, weft_Particle_1d particles,
                weft_Pair_f32_1d pairs, weft_f32_array_2 step, Limits limits, Pair_f32 pair)
{
    %s;
}
"""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_misuse_is_an_error(compiler):
    def attempt(statement, flags="-w"):
        Path("use.c").write_text(SCOPE % statement)
        return run(compiling(compiler, f"{flags} -c use.c"))

    generate()
    for right in (RIGHT, "push(device, particles, step, limits, 1)"):
        assert attempt(f"return {right}").returncode == 0
    assert attempt("return poke_over(device, WEFT_SHAPE(1), ints, 1)").returncode == 0
    assert [name for name, use in MISUSES.items() if not attempt(f"return {use}").returncode] == []
    assert "unused-result" in attempt(f"{RIGHT}; return WEFT_OK", flags="").stderr


KERNEL_STRUCT = (
    "struct In { int i; }; struct P { int id; float m[2, 3]; struct { long n; } a[2]; In in; };"
    "@kernel void k(P p) { }"
)
HOST_STRUCT = (
    "typedef enum { A } E; typedef struct { int i; } In; typedef struct { float i; } Other;\n"
    "typedef struct { E id; float m[2][3]; struct { long long n; } a[2]; In in; } P;\n"
    '#define WEFT_HAVE_P\n#define WEFT_HAVE_In\n#include "k.h"\n'
)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_hosts_struct_of_another_layout_is_an_error(compiler):
    def errors(text):
        Path("use.c").write_text(text)
        return run(compiling(compiler, f"{STRICT} -c use.c")).stderr

    Path("k.weft").write_text(KERNEL_STRUCT)
    succeeds(weft("k.weft -o k.h"))
    assert errors(HOST_STRUCT) == ""
    for right, wrong in [
        ("E id; float m[2][3];", "float m[2][3]; E id;"),
        ("E id", "float id"),
        ("E id", "short id"),
        ("m[2][3]", "m[3][2]"),
        ("float m", "int m"),
        ("long long", "double"),
        ("In in", "Other in"),
    ]:
        assert "P must have the kernels" in errors(HOST_STRUCT.replace(right, wrong)), wrong


@pytest.mark.parametrize(("member", "fits"), [("int", True), ("unsigned", False)])
def test_two_modules_meet_in_one_file(member, fits):
    for name, kind in (("a", "int"), ("b", member)):
        Path(f"{name}.weft").write_text(
            f"struct device {{ {kind} at; }};"
            f"@kernel void {name}(int y[n], int[64] t, device d) @ndrange(n)"
            "{ y[@index(global)] = t[y[@index(global)] + d.at]; }"
        )
        succeeds(weft(f"{name}.weft -o {name}.h --cpu-code {name}.c"))
    Path("all.c").write_text("".join(f'#include "{n}"\n' for n in ("a.h", "b.h", "a.c", "b.c")))
    errors = run(compiling("gcc", f"{STRICT} -c all.c")).stderr
    assert errors == "" if fits else "a different struct named device" in errors


def has_instructions(name):
    return f" {name}" in Path("/proc/cpuinfo").read_text()


@pytest.mark.parametrize(
    ("compiler", "flags", "needs"),
    [
        ("gcc", "-O2 -std=c11", ""),
        ("gcc", "-O3 -mavx2 -mfma -mf16c", "avx2"),
        ("gcc", "-O2 -march=native", "avx512vl"),
        ("clang", "-O2 -std=c11 -march=native", ""),
    ],
)
def test_cpu_code_runs_where_there_is_no_compiler(compiler, flags, needs):
    if not has_instructions(needs):
        pytest.skip(f"this processor lacks {needs}")
    generate("--cpu-code code.c")
    succeeds(linking(compiler, f"{flags} {STRICT} program.c code.c"))
    assert run_without_sources(PATH="/nowhere", WEFT_CC="") == EXPECTED
    assert run_without_sources(WEFT_CC="false") == EXPECTED


def test_without_cpu_code_the_missing_compiler_is_named():
    generate()
    succeeds(linking("cc", "program.c"))
    assert "cannot find the C compiler" in run("./program", PATH="/nowhere", WEFT_CC="").stdout


def test_cpu_code_refuses_fast_math():
    generate("--cpu-code code.c")
    assert "without it" in run(compiling("cc", "-ffast-math -E code.c")).stderr


def test_what_the_first_release_wrote_still_runs():
    """These files are never to be generated again. Only the portable code has been kept."""
    for path in (HERE / "stored").iterdir():
        shutil.copy(path, path.name.removesuffix(".txt"))
    succeeds(linking("cc", "main.c code.c"))
    expected = Path("output").read_text()
    assert succeeds("./program") == expected
    assert succeeds("./program", PATH="/nowhere", WEFT_CC="") == expected


def test_the_depfile_lists_each_source_once():
    Path("a b#$").mkdir()
    Path("shared.h").rename("a b#$/shared.h")
    generate("-I 'a b#$' --depfile module.d")
    assert Path("module.d").read_text() == "module.h: module.weft a\\ b\\#$$/shared.h\n"


def test_lines_are_kept_through_includes_however_they_were_saved():
    name = 'odd */ "name"\\?.weft'
    Path("odd *").mkdir()
    Path("inner.h").write_bytes(
        b"\xef\xbb\xbf// \xc3\xa9\r\nint get(int x[n]) { return x[n]; } // \\"
    )
    Path(name).write_text(
        '#if 0\n#include "absent.h"\n#endif\n#include \\\n"inner.h" /* a\nb */\n'
        f"// {'x' * 5000}\n"
        "@kernel void k(int x[n], int i) @ndrange(1) { x[i] = i ? 0 : get(x); }"
    )
    succeeds(weft(f"{shlex.quote(name)} -I. -o module.h"))
    Path("inner.h").unlink()
    Path("program.c").write_text(
        '#include "module.h"\n#include <stdio.h>\n'
        "int main(void) { weft_device *d = weft_open(NULL); for (int i = 0; i < 2; i++)"
        " if (k(d, weft_i32_1d_new(d, 1, NULL), i) || weft_wait(d)) puts(weft_error()); }"
    )
    succeeds(linking("cc", f"-std=c11 {STRICT} program.c"))
    lines = succeeds("./program").splitlines()
    assert lines[0].startswith("./inner.h:2:")
    assert lines[3].startswith(f"{name}:8:")


@pytest.mark.parametrize(
    ("source", "more", "words"),
    [
        ("@kernel void k(int x[n]) { y = 1; }", "", "k.weft:1:28: error: "),
        ("@kernel void k<T>(T x[n]) { x[0] %= 2; }", "'k=k<float>'", "k.weft:1:"),
        ("@kernel void k<T>(T x[n]) { }", "", "as in 'k=k<float>'"),
        ("@kernel void k<T>(T x[n]) { }", "'k<float>'", "needs a name"),
        ("@kernel void k(int x[n]) { }", "j=absent", "its kernels are: k"),
        ("@kernel void k(int x[n]) { }", "'a(b=k'", "cannot name a function"),
        ("@kernel void delete(int x[n]) { }", "", "'launch_it=delete'"),
        ("@kernel void k() { } @kernel void k_over() { }", "", "is taken"),
        ("@kernel void k() { }", "--cpu-code ./k.weft", "would be lost"),
    ],
)
def test_a_mistake_fails_the_build_and_leaves_the_old_header(source, more, words):
    Path("k.weft").write_text(source)
    Path("k.h").write_text("old")
    result = run(weft(f"k.weft {more} -o k.h"))
    assert result.returncode and words in result.stderr
    assert Path("k.h").read_text() == "old"
    assert Path("k.weft").read_text() == source
