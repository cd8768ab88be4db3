"""Runs the larger examples as a user would: on pictures of their own, and with mistakes."""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(os.environ["WEFT_BUILD"]) / "examples"
STB = ctypes.CDLL("libstb.so.0")
STB.stbi_load.restype = ctypes.POINTER(ctypes.c_ubyte)

# x, y, radius and contrast, with the strongest first.
SPOTS = [(14.3, 12.6, 3.5, 0.6), (35.0, 24.5, 5.5, 0.4)]
NEAR = (0.3, 0.3, 0.4, 0.05)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(program, *arguments):
    return subprocess.run([EXAMPLES / program, *arguments], capture_output=True, text=True)


def save(name, gray):
    height, width = gray.shape
    data = (255 * gray).astype(np.uint8).tobytes()
    if name.endswith(".png"):
        assert STB.stbi_write_png(name.encode(), width, height, 1, data, 0)
    else:
        assert STB.stbi_write_jpg(name.encode(), width, height, 1, data, 95)


def load(name):
    width, height = ctypes.c_int(), ctypes.c_int()
    data = STB.stbi_load(name.encode(), ctypes.byref(width), ctypes.byref(height), None, 3)
    return np.ctypeslib.as_array(data, (height.value, width.value, 3)).astype(int)


def spots_and_a_line():
    ys, xs = np.mgrid[:48, :64]
    gray = 0.2 + 0.5 * (abs(xs - 56) < 3)
    for x, y, radius, contrast in SPOTS:
        gray += contrast * np.clip(radius + 0.5 - np.hypot(xs - x, ys - y), 0, 1)
    return gray


def find_blobs(*arguments):
    result = run("blobs", "--max-radius=6", *arguments)
    assert result.returncode == 0, result.stderr
    return [[float(word) for word in line.split()] for line in result.stdout.splitlines()[3:-1]]


@pytest.mark.parametrize(("name", "is_dark"), [("in.png", False), ("in.jpg", True)])
def test_blobs_finds_and_circles_spots_but_not_lines(name, is_dark):
    save(name, 1 - spots_and_a_line() if is_dark else spots_and_a_line())
    found = find_blobs(name, *["--dark"] * is_dark)
    assert len(found) == len(SPOTS)
    assert (abs(np.array(found) - SPOTS) <= NEAR).all()

    picture = load("blobs.png")
    ys, xs = np.nonzero(picture[..., 0] > picture[..., 1] + 100)
    on_circles = np.array([abs(np.hypot(xs - x, ys - y) - r) < 1.2 for x, y, r, _ in SPOTS])
    assert on_circles.any(axis=0).all() and on_circles.any(axis=1).all()


def test_blobs_finds_nothing_in_a_plain_picture():
    save("in.png", np.full((48, 64), 0.9))
    assert find_blobs("in.png", "--threshold=0.001") == []


def test_blobs_fails_if_it_misses_a_known_disc():
    result = run("blobs", "--size=48", "--max-radius=6", "--threshold=0.9")
    assert result.returncode == 1
    assert "Found 0 of 4 discs" in result.stdout


def test_fem_draws_the_stress_that_gathers_beside_the_hole():
    assert run("fem", "--elements=1000").returncode == 0
    picture = load("fem.png")
    assert picture.shape == (800, 800, 3)
    assert not picture[400, 400].any()
    above_hole, far_away = picture[235:255, 390:410], picture[:20, :20]
    assert above_hole[..., 0].mean() > 2 * far_away[..., 0].mean() > 0


def test_subdivide_draws_the_set_in_black():
    assert run("subdivide", "--size=300", "--limit=200").returncode == 0
    is_black = ~load("subdivide.png").any(axis=2)
    # The points 0, -1 and 1/2, in a square of side 3 around -1/2. The set's area is about 1.51.
    assert is_black[150, 200] and is_black[150, 100] and not is_black[150, 250]
    assert 1.5 < 9 * is_black.mean() < 1.6


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("fem --elements=10", 2, "--elements takes a number from 800"),
        ("fem --elements=many", 2, "not 'many'"),
        ("fem plate", 2, "usage: fem"),
        ("fem --out=nowhere/fem.png", 1, "cannot write nowhere/fem.png"),
        ("subdivide --size=0", 2, "--size takes a number from 1"),
        ("blobs --threshold=nan", 2, "--threshold takes a number"),
        ("blobs --min-radius=30", 2, "more than --max-radius"),
        ("blobs --size=50", 1, "need a --size of at least 96"),
        ("blobs missing.png", 1, "cannot read missing.png: No such file"),
        ("blobs words.png", 1, "cannot read words.png as a PNG or JPEG"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_file(command, status, message):
    Path("words.png").write_text("not a picture")
    result = run(*command.split())
    assert result.returncode == status
    assert message in result.stderr
    assert os.listdir() == ["words.png"]
