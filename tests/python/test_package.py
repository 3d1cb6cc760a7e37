"""The package as it is installed: its stubs, its manual, the GIL and NVRTC."""

import ast
import importlib.metadata
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import only

import shoal

ROOT = Path(__file__).parents[2]


def python(program, folder, **environment):
    given = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, env=given, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_version_is_the_librarys():
    assert shoal.__version__ == importlib.metadata.version("shoal")


def test_the_stubs_name_every_function_and_parameter():
    stub = Path(shoal.__file__).with_suffix(".pyi")
    assert stub.with_name("py.typed").exists()
    nodes = ast.parse(stub.read_text()).body
    options = {}
    for node in (node for node in nodes if isinstance(node, ast.ClassDef)):
        own = [line.target.id for line in node.body if isinstance(line, ast.AnnAssign)]
        options[node.name] = own + options.get(node.bases[0].id, [])
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    assert {function.name for function in functions} == set(shoal.__all__)
    for function in functions:
        real, stated = inspect.getfullargspec(getattr(shoal, function.name)), function.args
        assert [one.arg for one in stated.args] == real.args
        keywords = [one.arg for one in stated.kwonlyargs] + options[stated.kwarg.annotation.slice.id]
        assert sorted(keywords) == sorted(real.kwonlyargs)


@only("numpy_host")
def test_the_manuals_first_example_runs(side):
    example = re.search("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    names = {"shoal": side}
    exec(example.replace("import shoal\n", ""), names)
    side.check(names["a"] @ names["x"], names["b"])


def test_importing_loads_no_driver_and_no_other_array_library(tmp_path):
    program = (
        "import shoal, sys; print({'torch', 'cupy', 'jax'} & {*sys.modules}, open('/proc/self/maps').read())"
    )
    output = python(program, tmp_path)
    assert output.startswith("set()") and "libcuda" not in output and "libnvrtc" not in output


# It fails to compile either way, and says whether another thread answered it meanwhile.
WAITING_COMPILER = """#!/bin/sh
case $1 in --version | -dumpmachine) echo waiting && exit ;; esac
touch started
for _ in $(seq 600); do [ -e answered ] && echo answered && exit 1; sleep 0.05; done
exit 1
"""
ANSWERING_PROGRAM = """
import pathlib, threading, time, shoal
def answer():
    while not pathlib.Path("started").exists():
        time.sleep(0.01)
    pathlib.Path("answered").touch()
threading.Thread(target=answer, daemon=True).start()
try:
    shoal.det([[1.0]], device="host")
except RuntimeError as error:
    print(error)
"""


def test_other_threads_run_during_a_compile(tmp_path):
    compiler = tmp_path / "compiler"
    compiler.write_text(WAITING_COMPILER)
    compiler.chmod(0o700)
    assert python(ANSWERING_PROGRAM, tmp_path, SHOAL_HOST_CXX=compiler).endswith("answered")


def test_nvrtc_comes_from_nvidias_wheel(tmp_path):
    wheels = Path(shoal.__file__).parents[1].resolve() / "nvidia/cu13"
    if not ((wheels / "lib/libnvrtc.so.13").exists() and (wheels / "include/cuda.h").exists()):
        pytest.skip("nvidia-cuda-nvrtc and nvidia-cuda-runtime are not installed beside Shoal")
    source, driver = ROOT / "tests/embedding/fake_driver.cpp", tmp_path / "libcuda.so.1"
    subprocess.run(
        ["c++", "-std=c++20", "-shared", "-fPIC", "-I", wheels / "include", source, "-o", driver], check=True
    )
    program = "import numpy, shoal; shoal.det(numpy.empty((0, 2, 2))); print(open('/proc/self/maps').read())"
    maps = python(
        program, tmp_path, LD_LIBRARY_PATH=tmp_path, SHOAL_NVRTC="", SHOAL_CACHE_DIR=tmp_path / "cache"
    )
    assert {Path(path).parent for path in re.findall(r"/\S*libnvrtc\S*", maps)} == {wheels / "lib"}
    assert any(path.is_file() for path in (tmp_path / "cache").rglob("*"))
