"""tools/gpu-check, in a small tree whose programs are scripts that record how they were called."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools/gpu-check"

# $FAULT is a line for the shell, which may end the program by what $call is.
PROLOGUE = """#!/bin/bash
call="${0##*/} $*${SHOAL_TEST_SHARD:+ $SHOAL_TEST_SHARD $SHOAL_TEST_ONE_AT_A_TIME}"
eval "$FAULT"
"""
RECORD = 'echo "$call" >>"$CALLS"\n'
DOCTEST = (
    """[[ $SHOAL_TEST_DEVICE == cuda ]] || exit 9
if [[ $* == *--list-test-cases ]]; then printf '[doctest]\\n===\\nfirst\\nsecond\\n===\\n[doctest]\\n'; exit; fi
echo "$SHOAL_CACHE_DIR"
"""
    + RECORD
)
SANITIZER = """"${@:5}" || exit
[[ $2 == memcheck ]] && echo 'ERROR SUMMARY: 0 errors' || echo 'RACECHECK SUMMARY: 0 hazards displayed'
"""


class GpuCheck(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.bin = self.root / "build/release/bin"
        for family in ("lu", "qr"):
            self.write(f"operations/{family}/team.cuh", "")
        for program in ("test_lu", "test_qr", "test_group"):
            self.write(self.bin / program, DOCTEST)
        for path in (self.bin / "shoal_bench", self.bin / "example", self.root / "tools/cmake"):
            self.write(path, RECORD)
        self.write("tools/compute-sanitizer", SANITIZER)
        shutil.copy(SCRIPT, self.root / "tools")

    def write(self, name: str | Path, body: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(PROLOGUE + body)
        path.chmod(0o755)

    def check(self, *arguments: str, fault: str = "", prebuilt: bool = True) -> tuple[int, str]:
        """The status, and all that is printed, with single spaces."""
        calls = self.root / "calls"
        calls.write_text("")
        tools = self.root / "tools"
        result = subprocess.run(
            [
                sys.executable,
                tools / "gpu-check",
                "--jobs=2",
                *[f"--programs={self.bin}"] * prebuilt,
                *arguments,
            ],
            env=os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "CALLS": str(calls), "FAULT": fault},
            capture_output=True,
            text=True,
            check=False,
        )
        self.calls = [call.strip() for call in calls.read_text().splitlines()]
        return result.returncode, " ".join((result.stdout + result.stderr).split())

    def test_a_family_gets_every_case_and_shard_once_and_then_its_benchmark(self) -> None:
        status, verdict = self.check("qr", "--kernels", str(self.root))
        self.assertEqual(status, 0)
        self.assertIn("tests memcheck racecheck benchmark qr 2 ok 2 ok 2 ok 1 ok", verdict)
        cases = [f"test_qr --first={i} --last={i}" for i in (1, 2)]
        shards = [f"test_qr --test-suite=sanitize {i}/2 1" for i in (0, 1)]
        self.assertCountEqual(self.calls[:-1], cases + 2 * shards)
        self.assertEqual(self.calls[-1], "shoal_bench --family qr --no-peers")
        self.assertEqual((self.root / "build/gpu-check/qr.tests.1.log").read_text(), f"{self.root}\n")

    def test_with_no_family_the_other_programs_run_too(self) -> None:
        status, verdict = self.check()
        self.assertEqual(status, 0)
        self.assertIn("lu 2 ok 2 ok 2 ok 1 ok qr 2 ok 2 ok 2 ok 1 ok group 2 ok - - -", verdict)
        self.assertTrue(verdict.endswith("16 passed, 0 failed, 0 skipped"))

    def test_without_programs_it_builds_and_asks_ctest(self) -> None:
        programs = {"lu.gpu": "test_lu", "example.own": "example"}
        tests = [{"name": name, "command": [str(self.bin / file)]} for name, file in programs.items()]
        self.write("tools/ctest", f"echo '{json.dumps({'tests': tests})}'")
        status, verdict = self.check("--steps=tests", prebuilt=False)
        self.assertEqual(status, 0)
        self.assertIn("lu 2 ok qr 2 ok example.own 1 ok The logs", verdict)
        self.assertEqual(self.calls[1], "cmake --build --preset release --target all")

    def test_each_kind_of_fault_fails_and_is_named(self) -> None:
        for call, action, message in [
            ("test_lu*--first=2*", "exit 1", "FAILED lu tests: second (exit status 1)"),
            ("test_lu*--first=1*", "kill -9 $$", "FAILED lu tests: first (signal 9)"),
            ("*memcheck*1/2*", "exit 1", "FAILED lu memcheck: shard 1/2"),
            ("*racecheck*0/2*", "echo 'RACECHECK SUMMARY: 1 hazard'; exit", "FAILED lu racecheck: shard 0/2"),
            ("shoal_bench*", "exit 1", "FAILED lu benchmark"),
        ]:
            with self.subTest(call):
                status, verdict = self.check("lu", fault=f"if [[ $call == {call} ]]; then {action}; fi")
                self.assertEqual(status, 1)
                self.assertIn(message, verdict)
                self.assertIn("6 passed, 1 failed", verdict)

    def test_a_program_that_hangs_is_stopped(self) -> None:
        status, verdict = self.check("lu", "--steps=benchmark", "--timeout=0.1", fault="sleep 600")
        self.assertEqual(status, 1)
        self.assertIn("stopped after 0.1 s", verdict)

    def test_a_skipped_case_is_shown(self) -> None:
        status, verdict = self.check("lu", "--steps=tests", fault="[[ $call != *--first=2* ]] || exit 77")
        self.assertEqual(status, 0)
        self.assertIn("skipped lu tests: second tests lu 1 ok, 1 skipped", verdict)

    def test_what_would_check_nothing_is_refused(self) -> None:
        (self.bin / "test_qr").unlink()
        for family, fault, message in [
            ("band", "", "there is no family 'band', only lu, qr"),
            ("qr", "", f"there is no program {self.bin}/test_qr"),
            ("lu", "echo 'skipped: no GPU'; exit 77", "cannot run here: skipped: no GPU"),
            ("lu", "if [[ $call == *sanitize* ]]; then printf '=\\n=\\n'; exit; fi", "suite 'sanitize'"),
        ]:
            with self.subTest(message):
                status, verdict = self.check(family, fault=fault)
                self.assertNotEqual(status, 0)
                self.assertIn(message, verdict)
                self.assertEqual(self.calls, [])


if __name__ == "__main__":
    unittest.main()
