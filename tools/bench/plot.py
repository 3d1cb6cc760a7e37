#!/usr/bin/env python3
"""Draws the time and the residual ratio of solve-only f64 gesv against n, from shoal_bench's JSON."""

import argparse
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from results import BadInput, exiting_on_bad_input, positive, read

THRESHOLD = 30
PROBLEM = re.compile(r"gesv f64 n=([1-9][0-9]*)")
# Okabe and Ito's colours, with a marker each for print.
STYLES = {
    "cublas": ("#009e73", "s"),
    "magma": ("#e69f00", "^"),
    "cusolverdx": ("#cc79a7", "D"),
    "shoal": ("#0072b2", "o"),
}


@dataclass(frozen=True)
class Point:
    batch: int
    nanoseconds: float
    ratio: float = 0


@dataclass
class Series:
    label: str
    points: dict[int, Point] = field(default_factory=dict)

    def add(self, n: int, point: Point) -> None:
        # A small batch measures the launch. Of equal ones, the first row is the kernel that Shoal chooses.
        if n not in self.points or point.batch > self.points[n].batch:
            self.points[n] = point


@dataclass
class Results:
    card: str = ""
    floor: Series = field(default_factory=lambda: Series("Floor: the same bytes, copied"))
    solvers: dict[str, Series] = field(default_factory=dict)

    def add(self, run: dict[str, Any]) -> None:
        if run["version"] != 2:
            raise BadInput(f"its version is {run['version']!r}, but this script reads version 2")
        if self.card and run["card"] != self.card:
            raise BadInput(f"it is from {run['card']}, but an earlier file is from {self.card}")
        self.card = str(run["card"])
        rows = [(int(match[1]), row) for row in run["rows"] if (match := PROBLEM.fullmatch(row["problem"]))]
        if not rows:
            raise BadInput("it has no row of the form 'gesv f64 n=N'")
        for n, row in rows:
            self.floor.add(n, Point(int(row["batch"]), positive(row["floor_ns"])))
            for key, label in {"shoal": "Shoal", **run["peers"]}.items():
                if key != "shoal" and row[key] is None:
                    continue
                series = self.solvers.setdefault(key, Series(label))
                if series.label != label:
                    raise BadInput(f"it has {label}, but an earlier file has {series.label}")
                ratio = math.inf if row[key]["ratio"] is None else float(row[key]["ratio"])
                series.add(n, Point(int(row["batch"]), positive(row[key]["ns"]), ratio))


def set_axes(axes: Axes, title: str, orders: list[int]) -> None:
    axes.set(xscale="log", yscale="log", xlabel="Order n")
    axes.set_title(title, loc="left", fontsize=10)
    powers = [2**k for k in range(orders[-1].bit_length()) if 2**k >= orders[0]]
    axes.set_xticks(powers if len(powers) > 1 else orders)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_locator(NullLocator())
    axes.grid(color="0.9")
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)


def draw(results: Results) -> Figure:
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    figure.suptitle(f"Solve-only f64 gesv, one right-hand side, on the {results.card}")
    times, ratios = figure.add_subplot(1, 5, (1, 3)), figure.add_subplot(1, 5, (4, 5))
    orders = sorted(results.floor.points)
    set_axes(times, "Nanoseconds a system (lower is better)", orders)
    set_axes(ratios, "Worst residual ratio", orders)

    # Ratios that a logarithmic axis cannot show are drawn on its edges.
    least, most = 0.1, 100
    for key, series in results.solvers.items():
        colour, marker = STYLES.get(key, ("0.3", "v"))
        style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 2.5, "linewidth": 1.2}
        style["zorder"] = 4 if key == "shoal" else 3
        ns, points = zip(*sorted(series.points.items()))
        worst = max(point.ratio for point in points)
        times.plot(ns, [point.nanoseconds for point in points], label=series.label, **style)
        clamped = [min(max(point.ratio, least), most) for point in points]
        label = f"{series.label.split()[0]}: {worst:.3g}"
        ratios.plot(ns, clamped, linestyle="none", clip_on=False, label=label, **style)

    floor = [results.floor.points[n].nanoseconds for n in orders]
    times.plot(orders, floor, color="0.35", linestyle="--", linewidth=1, label=results.floor.label)
    ratios.axhline(THRESHOLD, color="#d55e00", linestyle="--", linewidth=1)
    ratios.text(
        0.02,
        THRESHOLD * 1.1,
        f"LAPACK's threshold, {THRESHOLD}",
        color="#d55e00",
        transform=ratios.get_yaxis_transform(),
    )
    ratios.set_ylim(least, most)
    times.legend(frameon=False, loc="upper left")
    ratios.legend(frameon=False, loc="lower left", ncols=2, fontsize=9, markerscale=2)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "json", nargs="+", type=Path, help="from one card; of two equal rows, the first is drawn"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, help="the PNG to write")
    arguments = parser.parse_args()
    with exiting_on_bad_input(parser.prog):
        results = Results()
        for path in arguments.json:
            read(path, results.add)
        draw(results).savefig(arguments.output, format="png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
