"""How timings are picked from a run, and written as the cells of a table."""

import math
from collections.abc import Callable, Iterable, Sequence

from results import Row, Run

Orders = Sequence[int]


def digits(value: float, count: int) -> str:
    """Rounded to so many significant digits, with no exponent."""
    rounded = float(f"{value:.{count}g}")
    return f"{rounded:,.{max(0, count - 1 - math.floor(math.log10(rounded)))}f}"


def nanoseconds(value: float) -> str:
    return digits(value, 3 if value < 1000 else 4)


def listed(items: Iterable[object]) -> str:
    *rest, last = map(str, items)
    return f"{', '.join(rest)} and {last}" if rest else last


def to(first: int, last: int) -> range:
    return range(first, last + 1)


def named(orders: Orders) -> str:
    return f"{orders[0]} to {orders[-1]}" if isinstance(orders, range) else listed(orders)


def summary(values: Sequence[float], show: Callable[[float], str], unit: str = "") -> str:
    """Up to three values one by one, and more as their range."""
    if len(values) <= 3:
        return listed(show(value) + unit for value in values)
    return "–".join(dict.fromkeys([show(min(values)), show(max(values))])) + unit


def rows(run: Run, problem: str, orders: Orders) -> list[Row]:
    return [run.row(f"{problem} n={n}") for n in orders]


def share(timed: Sequence[Row]) -> str:
    return summary([100 * row.floor / row.time() for row in timed], "{:.0f}".format, "%")


def times(values: Sequence[float]) -> str:
    return summary(values, lambda value: digits(value, 2), "×")


def gain(timed: Sequence[Row], peers: Sequence[str] = ("cublas",)) -> str:
    """Against the fastest of the peers, and empty if there are none."""
    return times([min(map(row.time, peers)) / row.time() for row in timed]) if peers else ""


def multiples(timed: Sequence[Row], usual: Sequence[Row]) -> list[str]:
    return [f"{a.time() / b.time():.2f}" for a, b in zip(timed, usual, strict=True)]
