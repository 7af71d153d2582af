"""Hive's own query tests: none may crash, and no area may pass fewer than it has before."""

import json
import subprocess
import sys

import pytest

# Raise these as more cases pass.
FLOORS = {
    "acid": 56,
    "bucket": 84,
    "ddl": 46,
    "format": 68,
    "function": 187,
    "negative": 168,
    "partition": 113,
    "query": 397,
}


def is_crash(result):
    messages = "\n".join(result["detail"])
    cause = result["cause"]
    return cause.startswith(("crashed", "timed out", "exited")) or "Please report this" in messages


@pytest.mark.parametrize("area", FLOORS)
def test_conformance(shared, skep, area):
    report = skep.directory / "results.json"
    options = ["--skep", skep.program, "--area", area, "--json", report, "--at-least", "0"]
    subprocess.run([sys.executable, shared / "conformance/run", *options], check=True)
    results = json.loads(report.read_text())
    assert [result["name"] for result in results if is_crash(result)] == []
    assert sum(result["passed"] for result in results) >= FLOORS[area]
