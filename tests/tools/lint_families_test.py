"""The rule that only operations/ knows the operations, on a small tree with two families."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools/lint-families"
TREE = {
    "operations/all.cpp": '#include "lu/lu.hpp"',
    "operations/lu/lu.cpp": 'const Operation gesv = define<Gesv>({\n.name = "gesv", .operands = {{.name = "b"}}});\n'
    'const Operation det{.name = "det"};\nbool solves = problem.operation().name == "gesv";',
    "operations/lu/lu.hpp": "",
    "operations/lu/team.cuh": '#include "lu/panel.cuh"\n#include "base/scalar.cuh"',
    "operations/lu/include/shoal/lu.hpp": "",
    "operations/qr/qr.cpp": 'const Operation gels = define<Gels>({.name = "gels"});',
    "operations/qr/team.cuh": "",
    "runtime/include/shoal/arguments.hpp": "struct Arguments { Output det = {}; };",
}
BRANCHES = [
    'if (problem.operation().name == "gesv") f();',
    'if (problem.operation().name != "det") f();',
    'if ("later" == problem.operation().name) f();',
    'if (operation.name ==\n"gels") f();',
    'if (op->family == "band") f();',
    'if (word == "gels") f();',
    'if (operation.name.starts_with("ge")) f();',
    "if (&problem.operation() == &operations::gesv) f();",
    "if (&gels != &problem.operation()) f();",
    'if (&problem.operation() == find_operation("det")) f();',
    'if (find_operation("det") == found) f();',
    "if (std::holds_alternative<Gesv>(given)) f();",
    "if (auto* p = std::get_if<shoal::Gels>(&given)) f();",
    "if (std::holds_alternative<T>(descriptor)) f();",
    "if constexpr (std::is_same_v<T, Det>) f();",
    "if (descriptor.index() == 2) f();",
]


def lint(files: dict[str, str]) -> tuple[int, list[str]]:
    """The status, and the places that are refused."""
    with tempfile.TemporaryDirectory() as root:
        for name, text in (TREE | files).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text + "\n")
        result = subprocess.run(
            [sys.executable, SCRIPT, root], stdout=subprocess.PIPE, text=True, check=False
        )
    return result.returncode, [line.split(": ")[0] for line in result.stdout.splitlines()]


class LintFamilies(unittest.TestCase):
    def check_each_is_refused(self, folder: str, snippets: list[str], suffix: str = ".cpp") -> None:
        files = {f"{folder}/{i:02}{suffix}": "/* one\ntwo */\n" + text for i, text in enumerate(snippets)}
        places = [f"{name}:{text.count(chr(10)) + 1}" for name, text in files.items()]
        self.assertEqual(lint(files), (1, places))

    def test_code_that_serves_every_operation_passes(self) -> None:
        code = """#include <shoal/lu.hpp>
            // Such as "gesv", where operation.name == "gesv".
            log(problem.operation().name, problem.operation().family, "gesv f64 n=3");
            if (&a.operation() == &b.operation() || operation.name == word) f(find_operation(word));
            if (operand.name == "b" || operand.name == "det") f("det");
            if (std::holds_alternative<Team>(config)) f(std::get<0>(pair));"""
        self.assertEqual(lint({"runtime/plan.cpp": code, "tests/a.cpp": BRANCHES[0]}), (0, []))

    def test_a_branch_is_refused_even_in_an_adapter(self) -> None:
        self.check_each_is_refused("generator", BRANCHES)
        self.check_each_is_refused("tools/bench", BRANCHES, "_peer.cpp")

    def test_only_an_adapter_may_name_an_operation_or_a_family(self) -> None:
        names = [
            'f(find_operation("gesv"));',
            'const char* table[] = {"qr"};',
            'f(\'"\', "//", 1\'0, "gels");',
        ]
        self.check_each_is_refused("runtime", names)
        self.assertEqual(lint({"bindings/c/batched_solvers.cpp": "\n".join(names)}), (0, []))

    def test_a_private_header_is_refused_outside_its_family(self) -> None:
        includes = ['#include "lu/team.cuh"', '#include "../operations/lu/lu.hpp"', '#include "lu.hpp"']
        self.check_each_is_refused("templates/team", includes, ".cuh")
        self.check_each_is_refused("generator", ['f(R"(#include "lu/team.cuh")");'])
        self.check_each_is_refused("operations/qr", [*includes, "#include <shoal/lu.hpp>"])

    def test_a_family_whose_operations_cannot_be_read_is_refused(self) -> None:
        self.assertEqual(lint({"operations/band/team.cuh": ""}), (1, ["operations/band"]))


if __name__ == "__main__":
    unittest.main()
