"""A plugin, `pytest -p sanitized`, for a program that was built with sanitizers.

Many tests expect the program to fail, or kill it, so its status would hide a report. Each process
writes its reports to a file instead, and a test fails if one appears.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

REPORTS = Path(tempfile.mkdtemp(prefix="skep-sanitizers-"))


def pytest_configure():
    REPORTS.chmod(0o777)  # Some tests run the program as another user.
    known_leaks = REPORTS / "known_leaks"
    known_leaks.write_text("leak:libedit.so\n")  # It never frees the text of a key's macro.
    common = f"log_path={REPORTS}/report:allocator_may_return_null=1"
    os.environ |= {
        # The fault tests preload a library of their own. Only Protobuf's containers mark their
        # spare room, and libprotobuf, which is not instrumented, fills it without saying so.
        "ASAN_OPTIONS": f"{common}:verify_asan_link_order=0:handle_abort=1"
        ":detect_container_overflow=0",
        "LSAN_OPTIONS": f"suppressions={known_leaks}:print_suppressions=0",
        # Beside AddressSanitizer, UBSan writes only to stderr. Its abort reaches the file.
        "UBSAN_OPTIONS": f"{common}:halt_on_error=1:abort_on_error=1",
        "TSAN_OPTIONS": f"{common}:exitcode=0",
    }


def pytest_unconfigure():
    shutil.rmtree(REPORTS)


def pytest_collection_modifyitems(items):
    for item in items:
        if marker := item.get_closest_marker("unsanitized"):
            item.add_marker(pytest.mark.skip(*marker.args))


def is_by_duckdb(stack):
    """Whether DuckDB made an access itself, or by destroying a state that it keeps for us."""
    frames = re.findall(r"^ +#\d+ (.*)", stack, re.MULTILINE)
    runtime = r"libtsan|/include/c\+\+/|/libstdc\+\+"
    callers = [frame for frame in frames if not re.search(runtime, frame)]
    return any(
        "libduckdb" in frame and (depth == 0 or "::~" in frame)
        for depth, frame in enumerate(callers)
    )


def is_finding(report):
    """DuckDB is not instrumented, so ThreadSanitizer misses the atomics that order its tasks."""
    if "ThreadSanitizer: data race" in report:
        return not any(is_by_duckdb(stack) for stack in report.split("\n\n")[:2])
    return not re.fullmatch(r"\s*(ThreadSanitizer: reported \d+ warnings\s*)?", report)


def fail_on_reports():
    reports = []
    for path in REPORTS.glob("report.*"):
        reports += filter(is_finding, path.read_text(errors="replace").split("=" * 18 + "\n"))
        path.unlink()
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown():
    try:
        return (yield)
    finally:
        fail_on_reports()
