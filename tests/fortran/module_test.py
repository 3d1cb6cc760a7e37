"""Holds the Fortran module's types, constants and functions to the C headers'.

Usage: module_test.py C_COMPILER FORTRAN_COMPILER MODULE
"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BINDINGS = Path(__file__).resolve().parents[2] / "bindings"
HEADERS = sorted((BINDINGS / "c/include/shoal").glob("*.h"))
CC, FC, MODULE = sys.argv[1:]
C = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in HEADERS), flags=re.DOTALL)
FORTRAN = re.sub(r"&\n\s*", "", re.sub(r"!.*", "", Path(MODULE).read_text()))
# They serve renamed C programs.
ONLY_IN_C = re.compile(r".*_v2|shoalSetPointerMode")
TYPES = {
    "int": "integer(c_int)",
    "int32_t": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "long long": "integer(c_long_long)",
    "shoalStream_t": "type(c_ptr)",
    "void": "type(*)",
    "char": "character(kind=c_char)",
    "float": "real(c_float)",
    "double": "real(c_double)",
    "struct float2": "complex(c_float_complex)",
    "struct double2": "complex(c_double_complex)",
} | {name: "integer(c_int)" for name in re.findall(r"typedef int (\w+);", C)}


def fortran_type(c_type: str) -> str:
    return "type(c_ptr)" if "*" in c_type else TYPES.get(c_type, f"type({c_type})")


def c_fields(body: str) -> list[tuple[str, str]]:
    fields = []
    for line in body.split(";")[:-1]:
        if callback := re.search(r"\(\*(\w+)\)", line):
            fields.append((callback[1], "type(c_funptr)"))
        else:
            kind, names = re.findall(r"((?:const )?\w+\*?) (.*)", line)[0]
            fields += [(name, fortran_type(kind)) for name in names.split(", ")]
    return fields


def declarations(body: str) -> dict[str, str]:
    """The type and attributes of each name, in order."""
    lines = re.findall(r"^\s*(.*) :: (.*)", body, flags=re.MULTILINE)
    return {re.findall(r"\w+", item)[0]: kind for kind, items in lines for item in items.split(", ")}


def fortran_functions() -> dict[str, list[tuple[str, str]]]:
    """The parameters of each function that is bound to a name in C."""
    found = {}
    pattern = r'function \w+\(([^)]*)\) bind\(c, name="(\w+)"\)(.*?)end function'
    for parameters, label, body in re.findall(pattern, FORTRAN, flags=re.DOTALL):
        found[label] = [(each, declarations(body)[each]) for each in re.findall(r"\w+", parameters)]
    return found


def output_of(compiler: list[str], name: str, source: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(source)
        subprocess.run([*compiler, name, "-o", "program"], cwd=folder, check=True)
        return subprocess.check_output([Path(folder, "program")], text=True).split()


STRUCTS = {name: c_fields(body) for body, name in re.findall(r"typedef struct \{([^}]*)\} (\w+);", C)}


class Module(unittest.TestCase):
    def test_each_struct_has_the_same_fields_in_the_same_order(self) -> None:
        types = re.findall(r"type, bind\(c\) :: (\w+)\n(.*?)end type", FORTRAN, flags=re.DOTALL)
        handles = re.findall(r"typedef struct shoal\w+\* (\w+);", C)
        self.assertIn(("mask", "type(shoalOperand_t)"), STRUCTS["shoalArguments_t"])
        self.assertEqual(
            {name: list(declarations(body).items()) for name, body in types},
            STRUCTS | {name: [("address", "type(c_ptr)")] for name in handles},
        )

    def test_the_compilers_agree_on_constants_and_sizes(self) -> None:
        constants = re.findall(r"(SHOAL_\w+) =", C)
        sized = [name for name, fields in STRUCTS.items() if fields[0][0] == "size"]
        in_c = constants + [f"sizeof({name})" for name in [*STRUCTS, *sized]]
        in_fortran = constants + [f"c_sizeof(a_{name})" for name in STRUCTS] + [f"a_{n}%size" for n in sized]
        c_source = "".join(f"#include <{path}>\n" for path in [*HEADERS, "stdio.h"]) + "int main(void) {\n"
        c_source += "".join(f'printf("%lld\\n", (long long){each});\n' for each in in_c) + "}\n"
        lines = ["use shoal", "implicit none", *(f"type({name}) :: a_{name}" for name in STRUCTS)]
        lines += [*(f"print *, {each}" for each in in_fortran), "end"]
        c_values = output_of([CC, f"-I{BINDINGS}/c/include"], "values.c", c_source)
        # The module's own functions are not called.
        flags = ["-std=f2018", "-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-Wl,--gc-sections"]
        fortran_values = output_of([FC, *flags, MODULE], "values.f90", "\n".join(lines))
        self.assertEqual(list(zip(in_c, fortran_values, strict=True)), list(zip(in_c, c_values, strict=True)))

    def test_each_function_passes_its_parameters_as_c_takes_them(self) -> None:
        bound = fortran_functions()
        prototypes = re.findall(r"\b(shoal\w+)\(([^)]*)\);", C)
        self.assertGreater(len(prototypes), 80)
        for name, text in prototypes:
            if ONLY_IN_C.fullmatch(name):
                continue
            with self.subTest(name):
                parameters = re.findall(r"\s*([^,]+) (\w+)(\[\])?(?:,|$)", text)
                self.assertEqual([each for each, _ in bound[name]], [each for _, each, _ in parameters])
                for (_, declared), (c_type, _, _) in zip(bound[name], parameters, strict=True):
                    if "value" in declared:
                        self.assertEqual(declared, f"{fortran_type(c_type)}, value")
                        continue
                    pointee = re.findall(r"(?:const )?(.*)\*$", c_type)[0]
                    self.assertEqual(declared.split(", ")[0], fortran_type(pointee))
                    if "intent(in)" in declared and pointee in STRUCTS:
                        self.assertIn("target", declared)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
