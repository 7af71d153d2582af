"""Seeded chance."""

from __future__ import annotations

from enum import Enum, auto
from random import Random


class Theme(Enum):
    SUBQUERIES = auto()
    JOINS = auto()
    FILTERS = auto()
    GROUPS = auto()
    WINDOWS = auto()
    SET_OPERATIONS = auto()
    LIMITS = auto()


class Dice(Random):
    """Loaded towards one theme at a time, since a fault often needs much of the same thing."""

    favourite: Theme | None = None

    def chance(self, probability: float, theme: Theme | None = None) -> bool:
        tries = 4 if theme is not None and theme is self.favourite else 1
        return any(self.random() < probability for _ in range(tries))
