"""Makes a failing query smaller. A step may break the query, which the caller then rejects."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from . import tree
from .dataset import TABLE_SIZES
from .operations import GROUP_AGGREGATES
from .values import Kind

_MOST_TRIES = 3000
_OPTIONAL = ("where", "having", "order", "frame", "limit", "offset")
# The tuples that can lose members, and how many each must keep.
_FEWEST = {"partition": 0, "order": 0, "keys": 0, "aggregates": 0, "sets": 1, "rows": 1}
_EXPRESSIONS = (tree.Literal, tree.Column, tree.Call, tree.Window, tree.Subquery)
_QUERIES = (tree.Select, tree.SetOperation)


def shrink(query: tree.Query, still_fails: Callable[[tree.Query], bool]) -> tree.Query:
    tried: set[tree.Query] = set()
    start = 0  # Going on from the last success spares most of the steps that failed before it.
    while len(tried) < _MOST_TRIES:
        for index, smaller in islice(enumerate(_steps(query)), start, None):
            if smaller not in tried:
                tried.add(smaller)
                if still_fails(smaller):
                    query, start = smaller, index
                    break
        else:
            if start == 0:
                break
            start = 0
    return query


def _steps(query: tree.Query) -> Iterator[tree.Query]:
    yield from (part for part in tree.parts(query) if isinstance(part, _QUERIES) and part != query)
    yield from _variants(query)


def _variants(node: Any) -> Iterator[Any]:
    """The node with one change, at any depth."""
    yield from _replacements(node)
    for name, member in vars(node).items():
        if name in _OPTIONAL and member is not None and not isinstance(member, tuple):
            yield replace(node, **{name: None})
        if isinstance(member, tuple) and len(member) > _FEWEST.get(name, len(member)):
            yield from (replace(node, **{name: _without(member, i)}) for i in range(len(member)))
    for name, member in vars(node).items():
        if isinstance(member, tree.Node):
            yield from (replace(node, **{name: variant}) for variant in _variants(member))
        for i, element in enumerate(member if isinstance(member, tuple) else ()):
            for variant in _variants(element) if isinstance(element, tree.Node) else ():
                yield replace(node, **{name: (*member[:i], variant, *member[i + 1 :])})


def _without(members: tuple[Any, ...], index: int) -> tuple[Any, ...]:
    return members[:index] + members[index + 1 :]


def _without_output(query: tree.Query, index: int) -> tree.Query:
    if isinstance(query, tree.Select):
        return replace(query, items=_without(query.items, index))
    left, right = (_without_output(side, index) for side in (query.left, query.right))
    return replace(query, left=left, right=right)


def _replacements(node: tree.Node) -> Iterator[tree.Node]:
    if isinstance(node, tree.SetOperation):
        yield from (node.left, node.right)
    if isinstance(node, _QUERIES) and len(tree.outputs(node)) > 1:
        yield from (_without_output(node, i) for i in range(len(tree.outputs(node))))
    if isinstance(node, tree.Select) and node.distinct:
        yield replace(node, distinct=False)
    if isinstance(node, tree.Grouping) and node.form:
        yield replace(node, form="", sets=())
    if isinstance(node, (tree.Join, tree.LateralView)):
        yield node.left
    if isinstance(node, tree.Join):
        yield node.right
    if isinstance(node, tree.Derived) and node.spelling is not tree.Spelling.INLINE:
        yield replace(node, spelling=tree.Spelling.INLINE)
    if isinstance(node, tree.Table):
        smaller = (name for name, size in TABLE_SIZES.items() if 0 < size < TABLE_SIZES[node.name])
        yield from (replace(node, name=name) for name in smaller)
    if isinstance(node, (tree.Call, tree.Window, tree.Subquery)):
        yield from _simpler_expressions(node)


def _simpler_expressions(node: tree.Call | tree.Window | tree.Subquery) -> Iterator[tree.Node]:
    if isinstance(node, tree.Call) and node.operation in GROUP_AGGREGATES:
        return  # SQLite would take a bare column in its place.
    if node.kind in (Kind.BOOLEAN, Kind.INTEGER):
        yield from (tree.Literal(node.kind, 1), tree.Literal(node.kind, 0))
    for part in islice(tree.parts(node), 1, None):
        if isinstance(part, _EXPRESSIONS) and part.kind is node.kind:
            yield replace(part, quoted=False) if isinstance(part, tree.Literal) else part
