"""Turns the benchmarks' lines into one Markdown table.

A line is one repeat: measure, unit, ours, peer name, peer value and target, with tabs between them.
"""

import random
import re
import statistics
import sys
from dataclasses import dataclass, field

RESAMPLES = 2000


@dataclass
class Measure:
    unit: str
    peer_name: str
    target: str
    ours: list[float] = field(default_factory=list)
    peer: list[float] = field(default_factory=list)


def number(value: float) -> str:
    if abs(value) >= 1e6:
        return f"{value / 1e6:.3g} M"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def with_spread(values: list[float], unit: str) -> str:
    spread = f" ({number(min(values))} to {number(max(values))})" if len(values) > 1 else ""
    return f"{number(statistics.median(values))} {unit}{spread}"


def interval(ratios: list[float]) -> tuple[float, float]:
    """The 95 % confidence interval of the median, by resampling the pairs."""
    draw = random.Random(1)
    medians = sorted(
        statistics.median(draw.choices(ratios, k=len(ratios))) for _ in range(RESAMPLES)
    )
    return medians[RESAMPLES // 40], medians[-1 - RESAMPLES // 40]


def verdict(measure: Measure, ratios: list[float]) -> str:
    target = re.fullmatch(r"(ratio|value)([<>])=(.+)", measure.target)
    if not target:
        return ""
    values = ratios if target[1] == "ratio" else measure.ours
    limit, sign = float(target[3]), 1 if target[2] == "<" else -1
    low, high = interval(values)
    word = "met" if sign * statistics.median(values) <= sign * limit else "**missed**"
    doubt = ", within the noise" if low < limit < high else ""
    return f"{'≤' if sign > 0 else '≥'} {number(limit)}: {word}{doubt}"


def row(name: str, measure: Measure) -> str:
    ratios = [ours / peer for ours, peer in zip(measure.ours, measure.peer, strict=False) if peer]
    peer = ratio = ""
    if ratios:
        low, high = interval(ratios)
        digits = ".3f" if statistics.median(ratios) < 2 else ".1f"
        peer = f"{measure.peer_name}: {with_spread(measure.peer, measure.unit)}"
        ratio = f"{statistics.median(ratios):{digits}} ({low:{digits}} to {high:{digits}})"
    cells = [
        name,
        str(len(measure.ours)),
        with_spread(measure.ours, measure.unit),
        peer,
        ratio,
        verdict(measure, ratios),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    measures: dict[str, Measure] = {}
    for line in sys.stdin:
        name, unit, ours, peer_name, peer, target = line.rstrip("\n").split("\t")
        measure = measures.setdefault(name, Measure(unit, peer_name, target))
        measure.ours.append(float(ours))
        if peer != "-":
            measure.peer.append(float(peer))
    print("| Measure | Runs | proftrace: median (range) | Peer | Ratio (95 % interval) | Target |")
    print("|---|---|---|---|---|---|")
    for name, measure in measures.items():
        print(row(name, measure))


if __name__ == "__main__":
    main()
