"""Each query of answers.json gives the rows that Hive 3.1.3 gave in UTC, or that SQL requires."""

import json

import pytest
from shared_folder import SHARED

# From a case's name to the reason why Skep answers otherwise on purpose.
DIFFERENT = {}

ANSWERS = SHARED / "answers.json"
CASES = json.loads(ANSWERS.read_text(encoding="utf-8")) if ANSWERS.exists() else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_answer(skep, case):
    skep.environment["TZ"] = "UTC"
    skep.sql(case["setup"])
    result = skep.run("-S", input=case["query"])
    assert result.returncode in (0, 1) and "Please report this" not in result.stderr, result.stderr
    answer = result.stdout.split("\n")[:-1] if result.returncode == 0 else result.stderr
    if case["name"] in DIFFERENT:
        assert answer != case["want"], "it now agrees: take it off DIFFERENT"
    else:
        assert answer == case["want"], case["query"]


def test_the_cases_are_there():
    assert CASES, f"this test needs {ANSWERS}"
    assert DIFFERENT.keys() <= {case["name"] for case in CASES}
