"""Times whole processes that do the same work, and checks that their answers agree."""

from __future__ import annotations

import math
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str]
    # Removed before each run, off the clock.
    output: Path | None = None
    # For work that prints nothing: prints the answer afterwards, off the clock.
    read_back: list[str] | None = None
    # Copied to `output` before each run, off the clock.
    start_from: Path | None = None
    # Its last line is the seconds that count.
    times_itself: bool = False
    # For one that takes minutes.
    runs_once: bool = False
    # How far its fractions may be from the first contender's: relatively, or absolutely below 1.
    # The last digits of a floating-point sum depend on the order of its terms.
    tolerance: float = 1e-14
    # False if it does other work than the first contender, and so has another answer.
    is_comparable: bool = True
    # For queries whose ORDER BY leaves ties, and that may rightly find no rows.
    in_any_order: bool = False
    # If it fails or has another answer, it is left out of the case, and the benchmark goes on.
    may_fail: bool = False


# Several comparisons, by name. In each, the first contender is measured against the rest.
Cases = dict[str, list[Contender]]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    answer: str


@dataclass(frozen=True)
class Result:
    name: str
    runs: list[Run]

    @property
    def median(self) -> float:
        return statistics.median(run.seconds for run in self.runs)


def execute(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as rows, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=rows, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            messages.seek(0)
            raise BenchmarkError(f"{command[0]} ended with {process.returncode}: {messages.read()}")
        rows.seek(0)
        return Run(seconds, usage.ru_maxrss * 1024, rows.read())


def _same_value(left: str, right: str, tolerance: float) -> bool:
    both = (left, right)
    if not all(map(_NUMBER.fullmatch, both)) or all("." not in value for value in both):
        return left == right
    return math.isclose(float(left), float(right), rel_tol=tolerance, abs_tol=tolerance)


def same_answer(left: str, right: str, tolerance: float) -> bool:
    """An empty answer agrees with nothing, since it shows no work."""
    lefts, rights = left.split(), right.split()
    pairs = zip(lefts, rights)
    return len(lefts) == len(rights) > 0 and all(_same_value(*pair, tolerance) for pair in pairs)


def same_rows(left: str, right: str, tolerance: float) -> bool:
    """Whether the lines agree, in any order."""
    unmatched = right.splitlines()
    for line in left.splitlines():
        agree = (one for one in unmatched if one == line or same_answer(line, one, tolerance))
        if (match := next(agree, None)) is None:
            return False
        unmatched.remove(match)
    return not unmatched


def _run(contender: Contender) -> Run:
    if contender.output is not None and contender.output.exists():
        shutil.rmtree(contender.output)
    if contender.output is not None and contender.start_from is not None:
        shutil.copytree(contender.start_from, contender.output)
    os.sync()  # Or this run's fsyncs would wait for what the previous one left unwritten.
    run = execute(contender.command)
    if contender.times_itself:
        answer, _, seconds = run.answer.rstrip().rpartition("\n")
        run = Run(float(seconds), run.peak_bytes, answer)
    if contender.read_back is None:
        return run
    return Run(run.seconds, run.peak_bytes, execute(contender.read_back).answer)


def _checked_run(contender: Contender, first: Result) -> Run:
    run = _run(contender)
    if contender.is_comparable:
        expected = first.runs[-1].answer
        agree = same_rows if contender.in_any_order else same_answer
        if not agree(expected, run.answer, contender.tolerance):
            raise BenchmarkError(
                f"the answers differ.\n{first.name}:\n{expected[:1000]}\n"
                f"{contender.name}:\n{run.answer[:1000]}"
            )
    return run


def compare(contenders: Sequence[Contender], rounds: int) -> list[Result]:
    """Runs the contenders in turn, on files that are in the page cache from being made.

    One that may fail, and did, has no runs.
    """
    results = [Result(contender.name, []) for contender in contenders]
    for number in range(rounds):
        for contender, result in zip(contenders, results):
            try:
                if result is results[0]:
                    result.runs.append(_run(contender))
                elif number == 0 or not contender.runs_once:
                    result.runs.append(_checked_run(contender, results[0]))
            except BenchmarkError:
                if not contender.may_fail:
                    raise
    return results
