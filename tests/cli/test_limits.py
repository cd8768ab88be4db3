"""Each stated limit, under caps on memory, stack and processor time. Source just within a limit
gives the right result, and source far past it is refused by name."""

import resource
from pathlib import Path

import pytest

CAPS = {resource.RLIMIT_AS: 2 << 30, resource.RLIMIT_CPU: 20}


def apply_caps():
    for which, cap in CAPS.items():
        resource.setrlimit(which, (cap, cap))
    # A thread may have this little. The C compiler raises it again for itself.
    resource.setrlimit(
        resource.RLIMIT_STACK, (256 << 10, resource.getrlimit(resource.RLIMIT_STACK)[1])
    )


def kernel(body, before=""):
    """`a` starts as 1, and is the result."""
    return (
        f"{before}\n@kernel void k(int x[1]) @ndrange(1)\n"
        f"{{\nint a = x[0];\n{body}\nx[0] = a;\n}}\n"
    )


def lines(count, line):
    return "".join(f"{line(i)}\n" for i in range(count))


def includes(depth):
    for i in range(depth):
        Path(f"{i}.h").write_text(f'#include "{i + 1}.h"\n' if i + 1 < depth else "#define A 2\n")
    return kernel("a = A;", '#include "0.h"')


def doubling_includes(depth):
    for i in range(depth):
        Path(f"{i}.h").write_text(f'#include "{i + 1}.h"\n' * 2 if i + 1 < depth else "")
    return kernel("a = 2;", '#include "0.h"')


def macros(count, body):
    chain = lines(count, lambda i: f"#define M{i + 1} {body.replace('M', f'M{i}')}")
    return f"#define M0\n{chain}"


def calls(depth, body):
    chain = lines(depth, lambda i: f"int f{i + 1}(int a) {{ {body.replace('F', f'f{i}')} }}")
    return kernel(f"a = f{depth}(a);", f"int f0(int a) {{ return a + 1; }}\n{chain}")


def instances(count):
    body = lines(count, lambda i: f"a = pick<{i}>(a);")
    return kernel(body + "a++;", "int pick<int N>(int a) { return N < 0 ? N : a; }")


def structs(depth):
    chain = lines(depth, lambda i: f"struct S{i + 1} {{ S{i} s; }};")
    return kernel(
        f"S{depth} s = {{a}}; a += s{'.s' * (depth + 1)};", "struct S0 { int s; };" + chain
    )


def private(count):
    return kernel(f"int p[{count}]; for (int i = 0; i < {count}; i++) p[i] = i * a; a = p[a + 1];")


# The source for a size, a size for which the result is 2, one past the limit, and the message.
LIMITS = {
    "bytes": (lambda n: kernel("a++;" + " " * n), 15 << 20, 64 << 20, "16 MiB"),
    "tokens": (lambda n: kernel("a++;" + ";" * n), 900_000, 15_000_000, "1000000 tokens"),
    "include depth": (includes, 60, 1000, "64 deep"),
    "includes": (doubling_includes, 12, 60, "10000"),
    "macro depth": (lambda n: kernel(f"a++ M{n};", macros(n, "M")), 250, 50_000, "256"),
    "macro growth": (lambda n: kernel(f"a++ M{n};", macros(n, "M M")), 16, 200, "2000000"),
    "arguments": (
        lambda n: kernel("F(" * n + "a++" + ")" * n + ";", "#define F(x) x"),
        250,
        100_000,
        "256|2000000",
    ),
    "blocks": (lambda n: kernel("{" * n + "a++;" + "}" * n), 250, 400_000, "nested"),
    "brackets": (lambda n: kernel("(" * n + "a++" + ")" * n + ";"), 250, 400_000, "nested"),
    "prefixes": (lambda n: kernel("a += " + "- - " * n + "a;"), 120, 400_000, "nested"),
    "operators": (lambda n: kernel("a += a" + " * a" * n + ";"), 4000, 400_000, "4096"),
    "else if": (
        lambda n: kernel(lines(n, lambda i: f"if (a == {n - i}) a += {n - i}; else") + ";"),
        1900,
        50_000,
        "nested",
    ),
    "early returns": (
        lambda n: kernel(lines(n, lambda i: f"if (a == {i + 2}) return;") + "a++;"),
        1900,
        100_000,
        "nested",
    ),
    "loops": (lambda n: kernel("while (a < 2) " * n + "a++;"), 64, 200, "64 deep"),
    "call depth": (lambda n: calls(n, "return F(a);"), 90, 30_000, "nested too deeply"),
    "inlined size": (lambda n: calls(n, "return F(a) * F(a - 1);"), 0, 60, "1048576 operations"),
    "instances": (instances, 4000, 50_000, "4096"),
    "endless generic": (
        lambda n: kernel(
            "a = f<0>(a);",
            f"int f<int N>(int a) {{ if (N == {n}) return a + 1; else return f<N + 1>(a); }}",
        ),
        50,
        -1,
        "nested too deeply",
    ),
    "struct depth": (structs, 60, 1000, "64"),
    "private memory": (private, 60_000, 4_000_000, "262144"),
    "value size": (private, 3, 1 << 40, "16 MiB"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_within(weft, name):
    source, within, _, _ = LIMITS[name]
    Path("k.weft").write_text(source(within))
    output = weft.succeeds("run k.weft k x=[1]", preexec_fn=apply_caps)
    assert output == "x = [2]\n"


def test_unrolling_stops_by_itself(weft):
    loops = "".join(f"@unroll for (int {i} = 0; {i} < 1000; {i}++) " for i in "ijk")
    Path("k.weft").write_text(kernel(loops + "a = a * 3 + x[0] * k;"))
    source = weft.succeeds("emit k.weft k x=[1] --target cuda", preexec_fn=apply_caps)
    assert source.count("for (") == 2


def test_a_chain_of_operations_has_no_limit_of_its_own(weft):
    body = "int p[4] = {0}; for (int i = 0; i < 2; i++) { int j = i;" + "j = j * j + 1;" * 30_000
    Path("k.weft").write_text(kernel(body + "p[j & 3] = a; } a = p[1];"))
    weft.succeeds("emit k.weft k x=[1] --target cuda", preexec_fn=apply_caps)


@pytest.mark.parametrize("name", LIMITS)
def test_past(weft, name):
    source, _, past, words = LIMITS[name]
    Path("k.weft").write_text(source(past))
    message = weft.fails("check k.weft", preexec_fn=apply_caps).partition("\n")[0]
    assert any(word in message.partition("error: ")[2] for word in words.split("|"))
