"""Sets Skep's answer to a call beside Hive's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from differential.accepted import Accepted, Difference
from differential.disagreement import Disagreement
from differential.expressions.answer import Answer
from differential.expressions.calls import Call, Inner, Literal, in_queries, is_constant
from differential.expressions.domains import DOMAINS
from differential.expressions.edges import ROWS, Edges
from differential.expressions.signatures import Shape
from differential.expressions.skep_session import SkepSession

FAULTS = ("Skep crashed", "Skep hung", "Please report this")


def readable(cell: str) -> str:
    return cell.encode("latin-1").decode(errors="backslashreplace")


@dataclass
class Comparison:
    edges: Edges
    skep: SkepSession
    zone: str
    accepted: Accepted
    replay: str
    tally: Counter[str]
    agreed: list[Inner] = field(default_factory=list)

    def disagreements(self, answers: dict[Call, Answer]) -> Iterator[Disagreement]:
        """Takes Hive's answers. At most one for each call, as a query of a row that shows it."""
        ours: dict[Call, Answer] = {}
        whole = [call for call, hive in answers.items() if not hive.refusal and not hive.partial]
        for batch in in_queries(whole):
            if len(batch) > 1:
                ours.update(zip(batch, self.skep.answers(batch, self.edges)))
        for call, hive in answers.items():
            keys = hive.cells if hive.partial else None
            skep = ours.get(call) or self.skep.answer(call, self.edges, keys)
            if disagreement := self._first_not_accepted(call, hive, skep):
                yield disagreement

    def _first_not_accepted(self, call: Call, hive: Answer, skep: Answer) -> Disagreement | None:
        self.tally["calls"] += 1
        self.tally["calls that Hive answered"] += not hive.refusal
        self.tally["values"] += len(hive.cells)
        exact = True
        for key, difference in self._differences(call, hive, skep):
            exact = False
            if any(fault in difference.skep for fault in FAULTS) or difference not in self.accepted:
                return self._report(call, key, difference)
        if exact and not hive.refusal and not hive.partial and call.signature.shape is Shape.ROW:
            return self._check_as_filter(call, hive) or self._keep_for_nesting(call, hive)
        return None

    def _differences(
        self, call: Call, hive: Answer, skep: Answer
    ) -> Iterator[tuple[int | None, Difference]]:
        def differ(subject: str, expected: str, actual: str, key: int | None = None):
            return key, Difference(
                subject=subject,
                function=call.signature.function,
                call=call.sql,
                zone=self.zone,
                types=" | ".join(call.types),
                arguments=self._arguments(call, key),
                result=hive.type,
                hive=expected,
                skep=actual,
                forms=" | ".join(
                    "constant" if is_constant(a) else "column" for a in call.arguments
                ),
            )

        refusal = hive.refusal
        if hive.partial and all("NULL" in self._arguments(call, key) for key in hive.cells):
            refusal = "it fails on every row that has no NULL"
        if refusal or skep.refusal:
            if not (refusal and skep.refusal) or any(fault in skep.refusal for fault in FAULTS):
                only_nulls = set(hive.cells.values()) == {"NULL"}
                yield differ("refusal", refusal or ("NULL" if only_nulls else ""), skep.refusal)
            return
        if hive.type != skep.type:
            yield differ("type", hive.type, skep.type)
        if hive.cells != skep.cells and call.signature.repeatable:
            for key in sorted(hive.cells.keys() | skep.cells.keys()):
                expected, actual = hive.cells.get(key, "no row"), skep.cells.get(key, "no row")
                if expected != actual:
                    yield differ("value", readable(expected), readable(actual), key)

    def _arguments(self, call: Call, key: int | None) -> str:
        """Their values in a row, or in each row of its group. Without a row, the constants'."""
        shape = call.signature.shape
        if key is None or shape in (Shape.ROW, Shape.TABLE):
            rows = [key]
        else:
            group = self.edges.groups[key] if shape is Shape.WINDOW else key
            rows = [row for row in range(ROWS) if self.edges.groups[row] == group]

        def value(argument, row: int | None) -> str:
            if row is None and not is_constant(argument):
                return "?"
            if isinstance(argument, Inner):
                return argument.values[row or 0]
            is_literal = isinstance(argument, Literal)
            text = argument.value if is_literal else self.edges.values[argument][row or 0]
            return DOMAINS[argument.domain].shown(text)

        return " | ".join(" ; ".join(value(a, row) for row in rows) for a in call.arguments)

    def _check_as_filter(self, call: Call, hive: Answer) -> Disagreement | None:
        if hive.type != "boolean":
            return None
        true_rows = {key for key, cell in hive.cells.items() if cell == "true"}
        for row in true_rows ^ self.skep.kept_rows(call, self.edges):
            query = f"SELECT id FROM {self.edges.name} WHERE ({call.sql}) AND id = {row}"
            rows = ["no row", "the row"] if row not in true_rows else ["the row", "no row"]
            return Disagreement("filter", self._noted(query, call, row), *rows, self._replay(call))
        return None

    def _keep_for_nesting(self, call: Call, hive: Answer) -> None:
        # In Hive these change the call around them: it makes garbage of a VOID, runs a query with a
        # union unoptimized, and does not keep to the length that it gives a masked CHAR.
        upsets_hive = hive.type in ("void", "char(255)") or "union" in call.sql
        if call.signature.repeatable and not upsets_hive:
            values = tuple(readable(hive.cells[row]) for row in range(ROWS))
            self.agreed.append(Inner(call, hive.type, values))

    def _report(self, call: Call, key: int | None, difference: Difference) -> Disagreement:
        shape = call.signature.shape
        if key is None:
            where = ""
        elif shape is Shape.WINDOW:
            where = f"WHERE g = {self.edges.groups[key]}"
        else:
            where = f"WHERE {'g' if shape is Shape.GROUP else 'id'} = {key}"
        query = shape.value.format(calls=call.sql, table=self.edges.name, where=where).strip()
        return Disagreement(
            difference.subject,
            self._noted(query, call, key),
            difference.hive or "an answer",
            difference.skep or "an answer",
            self._replay(call),
        )

    def _noted(self, query: str, call: Call, key: int | None) -> str:
        values = f"; values: {self._arguments(call, key)!r}" if key is not None else ""
        return f"{query}  -- {self.zone}; types: {' | '.join(call.types)}{values}"

    def _replay(self, call: Call) -> str:
        return self.replay.replace("{function}", f'"{call.signature.function}"')
