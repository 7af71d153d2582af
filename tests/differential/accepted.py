"""Reads accepted.toml, the list of differences from Hive that Skep keeps on purpose."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import tomllib

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:E-?\d+)?")


@dataclass(frozen=True)
class Difference:
    """How Hive and Skep differ on one call, or on one row of it."""

    subject: str  # "refusal", "type" or "value"
    function: str
    call: str
    zone: str
    types: str  # The arguments', with " | " between them.
    arguments: str  # Their values, likewise. Empty unless the difference is in one row or group.
    result: str  # Hive's result type.
    hive: str
    skep: str


@dataclass
class Rule:
    reason: str
    patterns: dict[str, re.Pattern[str]] = field(default_factory=dict)
    tolerance: float | None = None
    uses: int = 0

    def covers(self, difference: Difference) -> bool:
        if not all(p.fullmatch(getattr(difference, name)) for name, p in self.patterns.items()):
            return False
        return self.tolerance is None or _close(difference.hive, difference.skep, self.tolerance)


def _close(left: str, right: str, tolerance: float) -> bool:
    pairs = zip(NUMBER.findall(left), NUMBER.findall(right))
    return NUMBER.sub("", left) == NUMBER.sub("", right) and all(
        math.isclose(float(a), float(b), rel_tol=tolerance) for a, b in pairs
    )


def _rule(entry: dict[str, str | float]) -> Rule:
    reason, tolerance = str(entry.pop("reason")), entry.pop("tolerance", None)
    unknown = entry.keys() - Difference.__dataclass_fields__.keys()
    if unknown:
        raise ValueError(f"an accepted difference has the unknown keys {unknown}: {reason}")
    patterns = {name: re.compile(str(text), re.DOTALL) for name, text in entry.items()}
    return Rule(reason, patterns, None if tolerance is None else float(tolerance))


class Accepted:
    def __init__(self, files: Iterable[Path] = ()) -> None:
        files = files or sorted(Path(__file__).parent.glob("accepted*.toml"))
        entries = [e for file in files for e in tomllib.loads(file.read_text())["difference"]]
        self.rules = [_rule(entry) for entry in entries]
        self._last = self.rules[0]

    def __contains__(self, difference: Difference) -> bool:
        # The rows of one call mostly differ for one reason.
        for rule in (self._last, *self.rules):
            if rule.covers(difference):
                rule.uses += 1
                self._last = rule
                return True
        return False
