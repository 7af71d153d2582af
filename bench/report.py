"""Results as text, and ratios as a chart."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench.harness import Result

_JVM_PEERS = ("Spark", "Hive")
_SECOND_PEERS = (*_JVM_PEERS, "ClickHouse")
_LEFT, _WIDTH, _ROW, _TOP = 230, 480, 20, 46
_TICKS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Figure:
    name: str
    ratio: float
    target: float


def _baseline(results: list[Result]) -> float:
    peers = [one for one in results[1:] if not one.name.startswith(_SECOND_PEERS)]
    return min(one.median for one in peers or results[1:])


def print_summary(cases: dict[str, list[Result]]) -> dict[str, float]:
    """Returns the ratios that sum up many cases."""
    ratios = {case: results[0].median / _baseline(results) for case, results in cases.items()}
    worst = max(ratios, key=ratios.__getitem__)
    total = sum(results[0].median for results in cases.values())
    summary = {
        "geometric mean": geometric_mean(ratios.values()),
        "total": total / sum(map(_baseline, cases.values())),
        "worst": ratios[worst],
    }
    print(", ".join(f"{name}: {ratio:.2f}" for name, ratio in summary.items()), f"({worst})")
    tried = [(one[0], one[-1]) for one in cases.values() if one[-1].name == "ClickHouse"]
    if answered := [(ours.median, theirs.median) for ours, theirs in tried if theirs.runs]:
        mean = geometric_mean(ours / theirs for ours, theirs in answered)
        whole = sum(ours for ours, _ in answered) / sum(theirs for _, theirs in answered)
        print(
            f"Against ClickHouse, on the {len(answered)} of {len(tried)} where its answer agrees:"
            f" geometric mean: {mean:.2f}, total: {whole:.2f}"
        )
    return summary


def print_results(case: str, results: list[Result]) -> float:
    """Returns the first's ratio to the best of the others. Second peers count only if alone."""
    first = results[0]
    for result in results:
        name = f"{case} {result.name}".strip()
        if not result.runs:
            print(f"  {name:<32}failed, took too long or gave another answer", flush=True)
            continue
        seconds = [run.seconds for run in result.runs]
        spread = f"{min(seconds):.3f}-{max(seconds):.3f}"
        peak = max(run.peak_bytes for run in result.runs) / 2**20
        # A JVM is not the process that is watched.
        memory = "" if result.name.startswith(_JVM_PEERS) else f"{peak:.0f} MiB"
        ratio = "" if result is first else f"   ratio {first.median / result.median:.3f}"
        print(f"  {name:<32}{result.median:>8.3f} s{spread:>17}{memory:>11}{ratio}", flush=True)
    return first.median / _baseline(results)


def _x(ratio: float) -> float:
    share = math.log(ratio / _TICKS[0]) / math.log(_TICKS[-1] / _TICKS[0])
    return round(_LEFT + _WIDTH * min(max(share, 0), 1), 1)


def _bar(figure: Figure, y: int) -> list[str]:
    start, end = sorted((_x(1), _x(figure.ratio)))
    colour = "#2a7f62" if figure.ratio <= figure.target else "#c8553d"
    return [
        f'<text x="{_LEFT - 10}" y="{y + 12}" text-anchor="end">{figure.name}</text>',
        f'<path d="M{start} {y + 8}H{end + 1:.1f}" stroke="{colour}" stroke-width="12"/>',
        f'<rect x="{_x(figure.target) - 1}" y="{y}" width="2" height="16"/>',
        f'<text x="{_LEFT + _WIDTH + 14}" y="{y + 12}">{figure.ratio:.2f}</text>',
    ]


def draw_chart(folder: Path, figures: list[Figure]) -> None:
    """Adds the figures to those that earlier runs left in the folder."""
    record = folder / "ratios.json"
    known = json.loads(record.read_text()) if record.exists() else {}
    known |= {figure.name: [figure.ratio, figure.target] for figure in figures}
    record.write_text(json.dumps(known))
    bottom = _TOP + _ROW * len(known)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_LEFT}" y="16">Time as a ratio to the peer. Left is better;'
        " the black mark is the target.</text>",
    ]
    for tick in _TICKS:
        lines.append(f'<path d="M{_x(tick)} {_TOP - 4}V{bottom}" stroke="#ddd"/>')
        lines.append(f'<text x="{_x(tick)}" y="{_TOP - 8}" text-anchor="middle">{tick}</text>')
    for row, (name, (ratio, target)) in enumerate(known.items()):
        lines += _bar(Figure(name, ratio, target), _TOP + _ROW * row)
    (folder / "ratios.svg").write_text("\n".join([*lines, "</svg>\n"]))
