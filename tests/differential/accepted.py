"""Reads accepted.toml, the list of differences from Hive that Skep keeps on purpose."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:E[-+]?\d+)?")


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
    forms: str = ""  # For each argument "constant" or "column", if any column is part of it.


@dataclass
class Rule:
    reason: str
    patterns: dict[str, re.Pattern[str]]
    tolerance: float | None
    degree: int | None
    margin: float | None

    def covers(self, difference: Difference) -> bool:
        if not all(p.fullmatch(getattr(difference, name)) for name, p in self.patterns.items()):
            return False
        if self.tolerance is None and self.margin is None:
            return True
        share, margin = self.tolerance or 0.0, self.margin or 0.0
        if self.degree is not None:  # Where large terms cancel, the error follows their size.
            margin += share * _largest(difference.arguments) ** self.degree
        pairs = zip(NUMBER.findall(difference.hive), NUMBER.findall(difference.skep))
        return NUMBER.sub("", difference.hive) == NUMBER.sub("", difference.skep) and all(
            math.isclose(float(a), float(b), rel_tol=share, abs_tol=margin) for a, b in pairs
        )


def _largest(arguments: str) -> float:
    """A time counts as its seconds since 1970, which are fewer than 1e12."""
    sizes = [abs(float(number)) for number in NUMBER.findall(arguments.upper())]
    return min(max([*sizes, 1e12 if ":" in arguments else 0.0]), 1e150)


def _rule(entry: dict[str, Any]) -> Rule:
    reason, *limits = (entry.pop(key, None) for key in ("reason", "tolerance", "degree", "margin"))
    if not reason or not entry.keys() <= Difference.__dataclass_fields__.keys():
        raise ValueError(f"this accepted difference has an unknown key, or no reason: {entry}")
    patterns = {name: re.compile(text, re.DOTALL) for name, text in entry.items()}
    return Rule(reason, patterns, *limits)


class Accepted:
    def __init__(self) -> None:
        entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[
            "difference"
        ]
        self.rules = [_rule(entry) for entry in entries]
        self._last = self.rules[0]

    def __contains__(self, difference: Difference) -> bool:
        # The rows of one call mostly differ for one reason.
        for rule in (self._last, *self.rules):
            if rule.covers(difference):
                self._last = rule
                return True
        return False
