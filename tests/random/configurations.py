"""The settings that a program may run under, and what comes of a run."""

import re
from dataclasses import dataclass

CONFIGURATIONS = {
    "default": {},
    "scalar": {"WEFT_OPTIMIZE": "0"},
    "forced": {"WEFT_TEST_EVERY_REWRITE": "1"},  # whatever the cost model says
    **{name: {"WEFT_CPU_ISA": name} for name in ("avx512", "avx2", "portable")},
    **{name: {"WEFT_CC": name} for name in ("gcc", "clang")},
    **{name: {"WEFT_BACKEND": name} for name in ("cpu", "cuda", "opencl", "vulkan", "check")},
}


@dataclass(frozen=True)
class Outcome:
    status: str  # passed, failed or skipped
    text: str = ""

    @property
    def symptom(self) -> str:
        """What must stay the same while a program is reduced."""
        first = self.text.partition("\n")[0].rpartition("error: ")[2]
        return self.status + re.sub(r"\w*\d\w*|'.*'", "", first)


def variables_of(configuration: str) -> dict[str, str]:
    variables = {"WEFT_BACKEND": "cpu"}
    for name in configuration.split("+"):
        variables |= CONFIGURATIONS[name]
    return variables
