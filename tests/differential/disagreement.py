from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Disagreement:
    """Skep and its judge gave different answers."""

    subject: str  # What differs, such as "rows", "type" or "error".
    query: str  # Shrunken, as far as the disagreement survives.
    expected: str
    actual: str
    replay: str  # Arguments for `python -m differential` that show it again, the seed among them.

    def __str__(self) -> str:
        return (
            f"{self.subject} of: {self.query}\n"
            f"  expected: {self.expected}\n"
            f"  Skep:     {self.actual}\n"
            f"  replay:   make differential ARGS='{self.replay}'"
        )
