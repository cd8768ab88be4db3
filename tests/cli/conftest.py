"""Each test runs the built command in a folder of its own, which holds kernels.weft."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest


class Weft:
    def __init__(self, command):
        self.command = command

    def __call__(self, line, env=None, **options):
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(
            [self.command, *shlex.split(line)],
            env=os.environ | (env or {}),
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            **options,
        )

    def succeeds(self, line, **options):
        """Gives standard output."""
        result = self(line, **options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def fails(self, line, status=1, **options):
        """Gives standard error."""
        result = self(line, **options)
        assert result.returncode == status, result.stderr
        assert "error: " in result.stderr
        return result.stderr


@pytest.fixture
def weft(tmp_path, monkeypatch):
    command = os.path.abspath(os.environ["WEFT_COMMAND"])
    shutil.copy(Path(__file__).with_name("kernels.weft"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return Weft(command)
