"""A plugin, `pytest -p sanitized`, for a program that was built with sanitizers.

Many tests expect the program to fail, or kill it, so its status would hide a report. Each process
writes its reports to a file instead, and a test fails if one appears.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

REPORTS = Path(tempfile.mkdtemp(prefix="skep-sanitizers-"))
SUPPRESSIONS = Path(__file__).with_name("thread_suppressions.txt")


def pytest_configure():
    REPORTS.chmod(0o777)  # Some tests run the program as another user.
    common = f"log_path={REPORTS}/report:allocator_may_return_null=1"
    os.environ |= {
        # The fault tests preload a library of their own.
        "ASAN_OPTIONS": f"{common}:verify_asan_link_order=0",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:suppressions={shutil.copy(SUPPRESSIONS, REPORTS)}:exitcode=0",
    }


def pytest_unconfigure():
    shutil.rmtree(REPORTS)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("unsanitized"):
            item.add_marker(pytest.mark.skip(reason="sanitizers need more memory than it allows"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown():
    yield
    reports = []
    for path in REPORTS.glob("report.*"):
        reports.append(path.read_text(errors="replace"))
        path.unlink()
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)
