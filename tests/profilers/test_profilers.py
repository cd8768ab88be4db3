"""What the overlap example shows to WEFT_TRACE and to NVTX, on WEFT_BACKEND's device."""

import json
import os
import subprocess
import time
from collections import Counter
from itertools import pairwise

import pytest

COMMANDS = 3 * 12  # of each kind: the example runs three times, on twelve chunks


def run(**variables):
    return subprocess.run(
        os.environ["WEFT_OVERLAP"], env=os.environ | variables, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp('a "folder"')
    start = time.monotonic()
    result = run(WEFT_TRACE=str(folder / "trace-%p.json"))
    seconds = time.monotonic() - start
    assert result.returncode == 0, result.stderr
    (path,) = folder.iterdir()
    events = json.loads(path.read_text())["traceEvents"]
    assert path.name == f"trace-{events[0]['pid']}.json"
    assert all(0 < event["ts"] + event["dur"] < seconds * 1e6 for event in spans(events))
    return events


def spans(events, *categories):
    found = [event for event in events if event["ph"] == "X"]
    return [event for event in found if not categories or event["cat"] in categories]


def test_every_compile_launch_and_copy_is_there(trace):
    counts = Counter((event["cat"], event["name"]) for event in spans(trace))
    assert counts["compile", "iterate"] + counts["load", "iterate"] == 1
    assert counts["launch", "iterate"] == COMMANDS
    assert counts["write", "write"] == counts["read", "read"] == COMMANDS
    assert all(event["args"]["bytes"] >= 4096 for event in spans(trace, "write", "read"))
    assert sum(event["dur"] for event in spans(trace, "launch")) > 0


def test_each_stream_is_a_named_track_in_order(trace):
    names = {event["tid"]: event["args"]["name"] for event in trace if event["ph"] == "M"}
    tracks = {event["tid"] for event in spans(trace, "launch")}
    assert sorted(names[track].split()[2] for track in tracks) == ["1", "2", "3"]
    for track in tracks:
        own = [event for event in spans(trace, "write", "launch", "read") if event["tid"] == track]
        assert [event["cat"] for event in own[:3]] == ["write", "launch", "read"]
        assert all(a["ts"] <= b["ts"] + 1000 for a, b in pairwise(own))


def test_a_copy_overlaps_a_kernel_on_cuda(trace):
    if os.environ["WEFT_BACKEND"] != "cuda":
        pytest.skip("other drivers need not run two queues at once")
    shared = sum(
        max(0, min(a["ts"] + a["dur"], b["ts"] + b["dur"]) - max(a["ts"], b["ts"]))
        for a in spans(trace, "launch")
        for b in spans(trace, "write", "read")
    )
    assert shared > 0


def test_a_file_that_cannot_be_written_is_an_error(tmp_path):
    result = run(WEFT_TRACE=str(tmp_path / "missing" / "trace.json"))
    assert result.returncode == 1
    assert "WEFT_TRACE: cannot write" in result.stderr


def test_nvtx_gets_a_range_for_each():
    if not os.environ["WEFT_NVTX_LISTENER"]:
        pytest.skip("this build found no NVTX header")
    lines = Counter(run(NVTX_INJECTION64_PATH=os.environ["WEFT_NVTX_LISTENER"]).stderr.splitlines())
    assert lines["push iterate"] == lines["push write"] == COMMANDS
    assert lines["push compile iterate"] == 1
    assert 2 * lines["pop"] == lines.total()
