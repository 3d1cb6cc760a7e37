"""One run of shoal_bench, read from its JSON."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

VERSION = 2
# A default batch has 512 MiB of matrices, and moves at least this much even if only a triangle counts.
LEAST_BYTES_OF_A_DEFAULT_BATCH = 128 << 20


class BadInput(Exception):
    pass


class Missing(Exception):
    """The run lacks a figure, and so cannot fill the table that asked for it."""


@dataclass(frozen=True)
class Timing:
    nanoseconds: float
    ratio: float


@dataclass(frozen=True)
class Row:
    problem: str
    batch: int
    floor: float
    # Shoal's, and those of the peers that were timed and were right.
    timings: dict[str, Timing]

    def timing(self, solver: str) -> Timing:
        if solver not in self.timings:
            raise Missing(f"a right result of {solver} for '{self.problem}'")
        return self.timings[solver]

    def time(self, solver: str = "shoal") -> float:
        return self.timing(solver).nanoseconds


def words(problem: str) -> frozenset[str]:
    """What two spellings of one problem have in common."""
    return frozenset(word.removesuffix("=true") for word in problem.split())


@dataclass
class Run:
    card: str
    compiler: str = ""
    bandwidth: float = 0
    peers: dict[str, str] = field(default_factory=dict)
    rows: dict[frozenset[str], list[Row]] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)

    def row(self, problem: str, batch: int | None = None) -> Row:
        """Of equal batches it takes the first, which under --candidates is the kernel that Shoal chooses."""
        rows = self.rows.get(words(problem), [])
        if batch is None:
            least = 1e9 * LEAST_BYTES_OF_A_DEFAULT_BATCH
            rows = [row for row in rows if row.batch * row.floor * self.bandwidth >= least]
        else:
            rows = [row for row in rows if row.batch == batch]
        if not rows:
            raise Missing(f"'{problem}' on " + (f"{batch:,} systems" if batch else "a default batch"))
        return max(rows, key=lambda row: row.batch)

    def figure(self, name: str) -> float:
        if name not in self.figures:
            raise Missing(f"the figure '{name}'")
        return self.figures[name]

    def source(self) -> str:
        """A sentence that says where the figures come from."""
        if not self.rows:
            return f"{self.card}."
        software = ", ".join([self.compiler, *self.peers.values()])
        return f"{self.card}, {software}. A copy moves {self.bandwidth / 1e9:.0f} GB/s."


def positive(value: Any) -> float:
    if not isinstance(value, int | float) or not 0 < value < float("inf"):
        raise BadInput(f"{value!r} is not a positive number")
    return float(value)


def parse(data: dict[str, Any]) -> Run:
    if data["version"] != VERSION:
        raise BadInput(f"its version is {data['version']!r}, but this script reads version {VERSION}")
    if "figures" in data:
        if not data["right"]:
            raise BadInput("one of Shoal's results was wrong")
        return Run(data["card"], figures={name: float(value) for name, value in data["figures"].items()})
    run = Run(data["card"], data["compiler"], positive(data["copy_bytes_per_second"]), dict(data["peers"]))
    for row in data["rows"]:
        if not row["shoal"]["right"]:
            raise BadInput(f"Shoal's result for '{row['problem']}' was wrong")
        timings = {
            solver: Timing(positive(row[solver]["ns"]), float(row[solver]["ratio"]))
            for solver in ("shoal", *run.peers)
            if row[solver] is not None and row[solver]["right"]
        }
        parsed = Row(row["problem"], int(row["batch"]), positive(row["floor_ns"]), timings)
        run.rows.setdefault(words(parsed.problem), []).append(parsed)
    return run


def read(path: Path, parser: Callable[[Any], T]) -> T:
    """Gives the file's JSON to the parser, and names the file in any complaint."""
    try:
        return parser(json.loads(path.read_bytes()))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    except KeyError as error:
        raise BadInput(f"{path} is not shoal_bench's JSON: it lacks {error}") from error
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"{path} is not shoal_bench's JSON: {error}") from error


@contextmanager
def exiting_on_bad_input(program: str) -> Iterator[None]:
    try:
        yield
    except (BadInput, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        sys.exit(2)
