"""Runs tables.py on made-up results."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from table_contents import TABLES
from tables import MARKED, PAGES, problems_of

OLD = "Before\n<!-- table {} -->\n| old |\n<!-- end -->\nAfter\n"
# The tables that need more than a list of problems.
SUITE_ONLY = {"small_batches", "run_all", "extremes"}
OF_FIGURES = {"shifted", "assembled", "mixed", "streaming", "large_product", "latency", "cold_plans"}


def result(nanoseconds: float, right: bool = True) -> dict[str, Any]:
    return {"ns": nanoseconds, "ratio": 2 if right else None, "right": right}


def row(problem: str, shoal: float = 2, batch: int = 1_000_000, **peers: float) -> dict[str, Any]:
    timed = {peer: result(time) for peer, time in {"cublas": 20, **peers}.items()}
    return {"problem": problem, "batch": batch, "floor_ns": 1, "shoal": result(shoal), **timed}


def run_of(rows: list[dict[str, Any]]) -> dict[str, Any]:
    peers = {
        peer: f"{peer} 1.0"
        for peer in ("cublas", "cusolver", "cusparse", "magma", "cusolverdx")
        if peer in rows[0]
    }
    machine = {"card": "A card", "compiler": "NVRTC 1.0", "copy_bytes_per_second": 1e12}
    return {"version": 2, **machine, "peers": peers, "rows": rows}


def solves(last: int = 128) -> list[dict[str, Any]]:
    return [row(f"gesv f64 n={n}", shoal=n / 2) for n in range(2, last + 1)]


class TablesTest(unittest.TestCase):
    def rewrite(self, page: str, *runs: object, status: int = 0) -> tuple[str, str]:
        """Returns the new page and what the script printed."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "page.md").write_text(page, encoding="utf-8")
            files = [f"{i}.json" for i in range(len(runs))]
            for file, run in zip(files, runs):
                (folder / file).write_text(json.dumps(run))
            script = Path(__file__).resolve().with_name("tables.py")
            command = [sys.executable, "-B", str(script), "--page", "page.md", *files]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stderr)
            return (folder / "page.md").read_text(encoding="utf-8"), done.stdout + done.stderr

    def assert_left(self, name: str, reason: str, *runs: object, status: int = 0) -> None:
        page, said = self.rewrite(OLD.format(name), *runs, status=status)
        self.assertEqual(page, OLD.format(name))
        self.assertIn(reason, said)

    def test_a_table_gets_its_ranges_and_its_source_and_the_prose_stays(self) -> None:
        page, _ = self.rewrite(OLD.format("headline"), run_of(solves()))
        self.assertTrue(page.startswith("Before\n<!-- table headline -->\n| Order |"))
        self.assertIn(
            "|---|---|---|\n| 2 to 8 | 25–100% | 5.0–20× |\n| 9 to 16 | 12–22% | 2.5–4.4× |\n", page
        )
        source = "<sub>A card, NVRTC 1.0, cublas 1.0. A copy moves 1000 GB/s.</sub>"
        self.assertTrue(
            page.endswith(f"| 65 to 128 | 2–3% | 0.31–0.62× |\n\n{source}\n<!-- end -->\nAfter\n")
        )
        self.assertEqual(self.rewrite(page, run_of(solves()))[0], page)

    def test_the_first_file_that_has_every_row_fills_a_table(self) -> None:
        runs = [{**run_of(solves(last)), "card": card} for last, card in ((9, "X"), (128, "Y"), (128, "Z"))]
        self.assertIn("<sub>Y, ", self.rewrite(OLD.format("headline"), *runs)[0])

    def test_two_files_are_never_mixed_in_one_table(self) -> None:
        self.assert_left(
            "headline", "0.json lacks 'gesv f64 n=65'", run_of(solves(64)), run_of(solves()[63:])
        )

    def test_a_table_stays_if_a_peer_is_absent_or_wrong(self) -> None:
        self.assert_left("gesv_peers", "lacks a right result of magma", run_of(solves()))
        rows = solves()
        rows[5]["cublas"] = result(1, right=False)
        self.assert_left("headline", "lacks a right result of cublas for 'gesv f64 n=7'", run_of(rows))

    def test_a_small_batch_does_not_pass_for_a_default_one(self) -> None:
        self.assert_left(
            "headline", "on a default batch", run_of([{**one, "batch": 256} for one in solves()])
        )

    def test_bad_input_is_named_and_changes_nothing(self) -> None:
        rows = solves()
        rows[0]["shoal"] = result(1, right=False)
        self.assert_left("headline", "'gesv f64 n=2' was wrong", run_of(rows), status=2)
        self.assert_left("headline", "its version is 3", {"version": 3}, status=2)
        self.assert_left("headline", "0.json is not shoal_bench's JSON", [], status=2)
        self.assert_left("other", "marks the table 'other'", run_of(solves()), status=2)
        unended = "<!-- table lu -->\nProse\n" + OLD.format("headline")
        self.assertEqual(self.rewrite(unended, run_of(solves()), status=2)[0], unended)

    def test_named_figures_fill_a_table(self) -> None:
        parts = {"apart ns": 0.3, "fused ns": 0.06, "assembly GB/s": 2771}
        figures = {f"assembled n={n} {part}": value for n in (6, 8) for part, value in parts.items()}
        run = {"version": 2, "card": "A card", "figures": figures, "right": True}
        self.assertIn(
            "| 6 | 0.300 | 0.0600 | 5.0× | 2,770 GB/s |", self.rewrite(OLD.format("assembled"), run)[0]
        )
        self.assert_left("assembled", "was wrong", {**run, "right": False}, status=2)

    def test_the_pages_mark_every_table_once(self) -> None:
        marked = [name for page in PAGES for name in MARKED.findall(page.read_text(encoding="utf-8"))]
        self.assertCountEqual(marked, TABLES)

    def test_the_listed_problems_and_the_suites_own_batches_fill_their_tables(self) -> None:
        names = sorted(TABLES.keys() - OF_FIGURES)
        peers = {"cusolver": 20, "cusparse": 6, "magma": 10, "cusolverdx": 4}
        cases = [(problem, 1_000_000) for problem in problems_of(sorted(set(names) - SUITE_ONLY))]
        cases += [("gesv f64 n=3", 80_000), ("gesv c128 n=6", 500_000), ("gemv f32 n=128 a=shared", 144_000)]
        cases += [(f"gesv f64 n={n}", 256) for n in (4, 16, 54)]
        rows = [row(problem, 2, batch, **peers) for problem, batch in cases]
        page, _ = self.rewrite("".join(map(OLD.format, names)), run_of(rows))
        self.assertNotIn("| old |", page)
        self.assertIn("| 24 to 32 | 5.0× |", page)
        self.assertIn("| 288 µs | 2880 µs |", page)


if __name__ == "__main__":
    unittest.main()
