"""The tests run on the device that WEFT_BACKEND names."""

import pytest

import weft

SOURCE = """
struct Particle { float position[2]; char kind; double mass; };

@kernel void axpy<T>(T y[m, n], const T x[m, n], T a) @ndrange(m, n)
{
    auto [i, j] = @index(global);
    y[i, j] += a * x[i, j];
}

@kernel void fill<int VALUE = 1, T>(T x[n]) { x[@index(global)] = VALUE; }

@kernel void store<T>(T out[], T value) @ndrange(1) { out[] = value; }

@kernel void push(Particle all[n], float[2] step, Particle like) @ndrange(n)
{
    all[@index(global)].position += step;
    all[@index(global)].mass = like.mass;
}

// x = 2 x + 1, after so much other work that whatever failed to wait for it would see the old x.
@kernel void double_slowly(float x[n], int trips) @ndrange(n)
{
    u32 state = 1;
    for (int i = 0; i < trips; i++)
        state = state * state + 0x9e3779b1;
    x[@index(global)] = 2 * x[@index(global)] + (state != 7);
}
"""


@pytest.fixture(scope="session")
def module():
    return weft.compile(SOURCE, name="test.weft")


@pytest.fixture
def device(module):
    return module.device
