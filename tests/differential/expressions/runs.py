"""The two kinds of run: every pair of argument types, and a random sample."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from differential.accepted import Accepted
from differential.disagreement import Disagreement
from differential.expressions.calls import Call, every_pair, nest, random_call
from differential.expressions.comparison import Comparison
from differential.expressions.domains import DOMAINS
from differential.expressions.edges import Edges
from differential.expressions.hive_judge import HiveJudge
from differential.expressions.signatures import SIGNATURES, Shape, Signature
from differential.expressions.skep_session import SkepSession

UTC, OTHER_ZONE = ZONES = ("UTC", "America/Los_Angeles")
MEMORY = Path(__file__).parents[3] / ".env-interop/hive-answers.db"
CALLS_AT_ONCE = 1000
ABOUT_TIME = {"date", "timestamp", "instant", "time_text", "epoch"}
# The others cost Hive a MapReduce job, and so a second, for each batch.
SHARE_OF_SCALARS = 0.97


def _is_about_time(call: Call) -> bool:
    domains = [slot.domain for slot in call.signature.slots]
    kinds = {DOMAINS[name].type for name in ("timestamp", "instant")}
    return bool(ABOUT_TIME & {*domains} or kinds & {*call.types}) or "timestamp" in call.sql


@dataclass
class Run:
    seed: int
    workspace: Path
    zones: Collection[str] = ZONES
    skip_refused: bool = False  # A call that Hive refuses can only show that Skep crashes.
    accepted: Accepted = field(default_factory=Accepted)
    tally: Counter[str] = field(default_factory=Counter)

    def pairs(self, functions: Collection[str] = ()) -> Iterator[Disagreement]:
        """Of these functions, or of all."""
        signatures = [s for s in SIGNATURES if not functions or s.function in functions]
        for zone in self.zones:
            replay = f"pairs --seed {self.seed} --zone {zone} --function {{function}}"
            with self._engines(zone, replay) as (hive, comparison):
                calls = (call for s in signatures for call in every_pair(s, self.seed))
                calls = (call for call in calls if zone == UTC or _is_about_time(call))
                for batch in itertools.batched(calls, CALLS_AT_ONCE):
                    yield from self._judge(batch, hive, comparison)
                    comparison.agreed.clear()

    def sample(self, count: int, functions: Collection[str] = ()) -> Iterator[Disagreement]:
        """`count` different calls, a fifth of them in the other zone. A quarter hold another."""
        signatures = [s for s in SIGNATURES if not functions or s.function in functions]
        chosen = "".join(f' --function "{name}"' for name in functions)
        for zone in self.zones:
            replay = f"expressions --seed {self.seed} --count {count} --zone {zone}{chosen}"
            random = Random(f"{self.seed} {zone}")
            wanted = count // 5 if zone == OTHER_ZONE else count - count // 5
            calls = _draw(signatures, wanted, zone, random)
            plain = len(calls) - len(calls) // 4
            with self._engines(zone, replay) as (hive, comparison):
                yield from self._judge(calls[:plain], hive, comparison)
                inner = list(comparison.agreed)
                nested = [nest(call, inner, random) for call in calls[plain:]]
                yield from self._judge(nested, hive, comparison)

    @contextlib.contextmanager
    def _engines(self, zone: str, replay: str) -> Iterator[tuple[HiveJudge, Comparison]]:
        edges = Edges(self.seed, self.workspace)
        hive = HiveJudge(zone, self.workspace, MEMORY)
        with hive, SkepSession(zone, self.workspace) as skep:
            yield hive, Comparison(edges, skep, zone, self.accepted, replay, self.tally)

    def _judge(
        self, calls: Iterable[Call], hive: HiveJudge, comparison: Comparison
    ) -> Iterator[Disagreement]:
        # Calls of one function tend to fail together, which spares the other batches.
        ordered = sorted(calls, key=lambda call: call.signature.function)
        for batch in itertools.batched(ordered, CALLS_AT_ONCE):
            answers = zip(batch, hive.answers(batch, comparison.edges))
            wanted = {c: a for c, a in answers if not (self.skip_refused and a.refusal)}
            yield from comparison.disagreements(wanted)


def _draw(signatures: list[Signature], count: int, zone: str, random: Random) -> list[Call]:
    """Fewer than `count` only if these signatures have too few calls."""
    scalars = [s for s in signatures if s.shape is Shape.ROW] or signatures
    others = [s for s in signatures if s.shape is not Shape.ROW] or signatures
    calls: dict[Call, None] = {}
    for _ in range(50 * count):
        if len(calls) == count:
            break
        pool = scalars if random.random() < SHARE_OF_SCALARS else others
        (signature,) = random.choices(pool, [0.2 + len(s.slots) ** 2 for s in pool])
        call = random_call(signature, random)
        if zone == UTC or _is_about_time(call):
            calls[call] = None
    return list(calls)
