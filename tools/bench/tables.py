#!/usr/bin/env python3
"""Rewrites the marked tables of the README and docs/performance.md from shoal_bench's JSON.

A table lies between the lines <!-- table NAME --> and <!-- end -->. All of its figures come from one file: the
first that has every one of them. A table that no file can fill stays as it is.
"""

import argparse
import re
from dataclasses import dataclass, field
from pathlib import Path

import band_tables  # noqa: F401
from results import BadInput, Missing, Row, Run, Timing, exiting_on_bad_input, parse, read
from table_contents import TABLES

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs/performance.md"]
MARKED = re.compile(r"<!-- table (\w+) -->\n(?:(?!<!-- table ).)*?<!-- end -->", re.DOTALL)


def markdown(name: str, run: Run) -> str:
    heading, *rows = ("| " + " | ".join(cells) + " |" for cells in TABLES[name](run))
    rule = "|---" * (heading.count("|") - 1) + "|"
    source = f"<sub>{run.source()}</sub>"
    return "\n".join([f"<!-- table {name} -->", heading, rule, *rows, "", source, "<!-- end -->"])


def rewritten(page: Path, runs: dict[Path, Run]) -> str:
    def replacement(marked: re.Match[str]) -> str:
        name = marked[1]
        if name not in TABLES:
            raise BadInput(f"{page} marks the table '{name}', which table_contents.py does not define")
        reasons = []
        for path, run in runs.items():
            try:
                text = markdown(name, run)
            except Missing as missing:
                reasons.append(f"{path} lacks {missing}")
            else:
                print(f"{name}: written from {path}")
                return text
        print(f"{name}: left as it is, since {'; '.join(reasons)}")
        return marked[0]

    old = page.read_text(encoding="utf-8")
    new, count = MARKED.subn(replacement, old)
    if count != old.count("<!-- table "):
        raise BadInput(f"{page} has a marked table with no <!-- end --> or a malformed name")
    return new


@dataclass
class Wishes(Run):
    """Stands in for a run, to learn which problems a table needs."""

    problems: dict[str, None] = field(default_factory=dict)

    def row(self, problem: str, batch: int | None = None) -> Row:
        if batch is not None:
            raise Missing("a batch of its own size")
        self.problems[problem] = None
        solvers = ("shoal", "cublas", "cusolver", "cusparse", "magma", "cusolverdx")
        return Row(problem, 1, 1, dict.fromkeys(solvers, Timing(1, 1)))


def problems_of(names: list[str]) -> list[str]:
    wishes = Wishes(card="")
    for name in names:
        try:
            list(TABLES[name](wishes))
        except Missing as missing:
            raise BadInput(f"no list of problems fills '{name}', which needs {missing}") from missing
    return list(wishes.problems)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="*", type=Path, help="from shoal_bench --json")
    parser.add_argument(
        "--page", action="append", type=Path, help="rewrite this page instead; may be repeated"
    )
    parser.add_argument(
        "--problems",
        nargs="+",
        choices=TABLES,
        metavar="TABLE",
        help="only print the problems that shoal_bench must time to fill these tables, one a line",
    )
    arguments = parser.parse_args()
    if bool(arguments.json) == bool(arguments.problems):
        parser.error("give either JSON files or --problems")
    with exiting_on_bad_input(parser.prog):
        if arguments.problems:
            print("\n".join(problems_of(arguments.problems)))
            return
        runs = {path: read(path, parse) for path in arguments.json}
        # No page is written until all are made, so that bad input changes nothing.
        for page, text in [(page, rewritten(page, runs)) for page in arguments.page or PAGES]:
            page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
