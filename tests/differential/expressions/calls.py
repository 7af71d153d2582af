"""Makes the calls to try: all pairs of argument types, or a random sample."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from differential.expressions.domains import DOMAINS, GENERAL
from differential.expressions.edges import Column
from differential.expressions.signatures import SAME, Shape, Signature

CALLS_IN_QUERY = 48


@dataclass(frozen=True)
class Literal:
    domain: str
    value: str | None


@dataclass(frozen=True)
class Inner:
    """A call on which both engines agree, as an argument of another."""

    call: Call
    type: str
    values: tuple[str, ...]  # For each row.


@dataclass(frozen=True)
class Call:
    signature: Signature
    arguments: tuple[Column | Literal | Inner, ...]

    @cached_property
    def sql(self) -> str:
        return self.signature.call([_spell(argument) for argument in self.arguments])

    @property
    def types(self) -> list[str]:
        return [a.type if isinstance(a, Inner) else DOMAINS[a.domain].type for a in self.arguments]

    @property
    def columns(self) -> list[Column]:
        inner = [c for a in self.arguments if isinstance(a, Inner) for c in a.call.columns]
        return [a for a in self.arguments if isinstance(a, Column)] + inner


def is_constant(argument: Column | Literal | Inner) -> bool:
    if isinstance(argument, Inner):
        return all(map(is_constant, argument.call.arguments))
    return isinstance(argument, Literal) or argument.domain == "void"


def _spell(argument: Column | Literal | Inner) -> str:
    if isinstance(argument, Inner):
        return f"({argument.call.sql})"
    domain = DOMAINS[argument.domain]
    if isinstance(argument, Literal):
        return domain.literal(argument.value)
    return domain.reader.format(argument.name)


def _literal(name: str, modest: bool, random: Random, null_share: float) -> Literal:
    domain = DOMAINS[name]
    drawn = [domain.draw(random) for _ in range(4)] if domain.draw else []
    values = [value for value in [*domain.edges, *drawn] if not modest or domain.is_modest(value)]
    is_null = not values or random.random() < null_share
    return Literal(name, None if is_null else random.choice(values))


def _call(signature: Signature, domains: Sequence[str], random: Random, literals: float) -> Call:
    """`literals` is the share of the arguments that need not be constants, but are."""
    slots = signature.slots
    domains = [domains[i - (slot.domain == SAME)] for i, slot in enumerate(slots)]
    return Call(
        signature,
        tuple(
            _literal(domain, slot.modest, random, null_share=literals / 8)
            if slot.constant or random.random() < literals
            else Column(domain, Column.role_of(position, len(slots), slot.modest))
            for position, (slot, domain) in enumerate(zip(slots, domains))
        ),
    )


def every_pair(signature: Signature, seed: int) -> Iterator[Call]:
    """Any two arguments take every pair of types, while the others keep their own."""
    own = [slot.domain for slot in signature.slots]
    free = [position for position, domain in enumerate(own) if domain != SAME]
    choices = {}
    for positions in itertools.combinations(free, min(len(free), 1 if signature.is_alias else 2)):
        for domains in itertools.product(*([own[position], *GENERAL] for position in positions)):
            replaced = dict(zip(positions, domains))
            choices[tuple(replaced.get(i, domain) for i, domain in enumerate(own))] = None
    for domains in choices:
        yield _call(signature, domains, Random(f"{seed} {signature.template} {domains}"), 0)


def random_call(signature: Signature, random: Random) -> Call:
    """Mostly of types that the function takes, since a refusal teaches little."""
    same = random.choice(list(GENERAL)) if random.random() < 0.15 else None
    domains = [
        same or (slot.domain if random.random() < 0.55 else random.choice(list(GENERAL)))
        for slot in signature.slots
    ]
    return _call(signature, domains, random, 0.35 if signature.shape is Shape.ROW else 0)


def nest(call: Call, inner: Sequence[Inner], random: Random) -> Call:
    """Gives the call, in place of one column, another call whose type is of the same family."""
    places = [
        i
        for i, (argument, slot) in enumerate(zip(call.arguments, call.signature.slots))
        if isinstance(argument, Column) and not slot.modest
    ]
    # In a job Hive runs the inner call with other, vectorized code, which has answers of its own.
    if not places or call.signature.shape is not Shape.ROW:
        return call
    place = random.choice(places)
    family = call.types[place].split("(")[0]
    fitting = [candidate for candidate in inner if candidate.type.split("(")[0] == family]
    arguments = list(call.arguments)
    arguments[place] = random.choice(fitting or [arguments[place]])
    return Call(call.signature, tuple(arguments))


def in_queries(calls: Sequence[Call]) -> Iterator[Sequence[Call]]:
    """Parts the calls into batches that can share a select list."""
    together: dict[tuple[Shape, bool], list[Call]] = defaultdict(list)
    for call in calls:
        # Hive plans several DISTINCTs in a way that changes what each gives, and it sorts a
        # constant array in place, for the other calls that have it too.
        upsets_others = "DISTINCT" in call.sql or "sort_array" in call.sql
        if call.signature.shape is Shape.TABLE or upsets_others:
            yield [call]
        else:
            # The type of a mean depends on whether its sum is in the same query.
            together[call.signature.shape, call.signature.function == "sum"].append(call)
    for shaped in together.values():
        yield from itertools.batched(shaped, CALLS_IN_QUERY)
