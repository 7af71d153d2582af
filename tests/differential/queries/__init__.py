"""Random relational queries, judged by SQLite, on six layouts of the same rows.

A seed names one query and the rows that it reads. A run takes seeds a stride apart, so runs from
different small seeds share nothing, and any query of a run can be the first of another.
"""

from __future__ import annotations

import multiprocessing
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from tempfile import mkdtemp

from differential.disagreement import Disagreement

from .hive_printer import hive_statements
from .tree import Query
from .trial import Trial
from .values import Row

SEED_STRIDE = 10**10
QUERIES_A_DATASET = 400


def run(seed: int, count: int, workspace: Path) -> Iterator[Disagreement]:
    seeds = range(seed, seed + count * SEED_STRIDE, SEED_STRIDE)
    batches = [list(batch) for _, batch in groupby(seeds, _dataset_seed)]
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        for found in threads.map(lambda batch: list(_run_batch(batch, workspace)), batches):
            yield from found
    finally:
        threads.shutdown(cancel_futures=True)


def _dataset_seed(seed: int) -> str:
    place, series = divmod(seed, SEED_STRIDE)
    return f"{series} {place // QUERIES_A_DATASET}"


def _run_batch(seeds: list[int], workspace: Path) -> Iterator[Disagreement]:
    """Each batch has a process of its own, so that a crash is one more disagreement."""
    waiting = seeds[::-1]
    while waiting:
        directory = Path(mkdtemp(dir=workspace))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            while waiting:
                seed = waiting.pop()
                script = process.submit(_script, seed, directory).result()
                try:
                    disagreement = process.submit(_check, seed, directory).result()
                except BrokenProcessPool:
                    yield Disagreement("crash", script, "rows", "the process died", _replay(seed))
                    break
                if disagreement is not None:
                    yield disagreement
        shutil.rmtree(directory)


@cache
def _trial(dataset_seed: str, directory: Path) -> Trial:
    return Trial(dataset_seed, directory)


@lru_cache(maxsize=1)
def _case(seed: int, directory: Path) -> tuple[Query, list[Row]]:
    return _trial(_dataset_seed(seed), directory).draw(seed)


def _script(seed: int, directory: Path) -> str:
    return "; ".join(hive_statements(_case(seed, directory)[0]))


def _check(seed: int, directory: Path) -> Disagreement | None:
    finding = _trial(_dataset_seed(seed), directory).check(*_case(seed, directory))
    if finding is None:
        return None
    script, difference = finding
    return Disagreement(
        difference.subject, script, difference.expected, difference.actual, _replay(seed)
    )


def _replay(seed: int) -> str:
    return f"queries --seed {seed} --count 1"
