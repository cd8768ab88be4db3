"""Builds, runs `meson test`, and adds up the cases of every runner into one closing line.

usage: tests/run.py BUILD_FOLDER [MESON TEST OPTION...]
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

# The closing lines of `weft test` and pytest, then of Criterion.
PLAIN_LINE = re.compile(r"^\d+ (?:passed|failed|skipped)\b.*", re.MULTILINE)
PLAIN_COUNT = re.compile(r"(\d+) (passed|failed|skipped)")
CRITERION_LINE = re.compile(r"Tested: (\d+) \| Passing: (\d+) \| Failing: (\d+)")


def count_cases(output: str) -> Counter[str]:
    if lines := PLAIN_LINE.findall(output):
        return Counter({word: int(count) for count, word in PLAIN_COUNT.findall(lines[-1])})
    if found := CRITERION_LINE.search(output):
        tested, passed, failed = map(int, found.groups())
        return Counter(passed=passed, failed=failed, skipped=tested - passed - failed)
    return Counter()


def count_test(name: str, result: str, output: str) -> Counter[str]:
    """Meson's verdict stands, whatever the test printed: it may have crashed afterwards."""
    if result == "SKIP":
        return Counter(skipped=1)
    cases = count_cases(output)
    found_no_case = bool(cases) and cases.total() == 0
    if found_no_case:
        print(f"{name} ran no case, which counts as a failure")
    if result != "OK" or found_no_case:
        cases["failed"] = max(cases["failed"], 1)
    return cases or Counter(passed=1)


def main(build: Path, options: list[str]) -> int:
    log = build / "meson-logs" / "testlog.json"
    log.unlink(missing_ok=True)
    status = subprocess.call(["ninja", "-C", str(build)]) or subprocess.call(
        ["meson", "test", "-C", str(build), "--no-rebuild", "--print-errorlogs", *options]
    )
    if not log.exists():
        return status or 1
    total: Counter[str] = Counter()
    for line in log.read_text(encoding="utf-8").splitlines():
        test = json.loads(line)
        total += count_test(test["name"], test["result"], test["stdout"] + test.get("stderr", ""))
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if status or total["failed"] else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
