"""The programs of examples/python, and the first example of each framework in the manual."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def run(name):
    return runpy.run_path(str(ROOT / f"examples/python/{name}.py"))["main"]()


@pytest.mark.parametrize("device", ["", pytest.param("host", marks=pytest.mark.wide)])
@pytest.mark.parametrize("name", ["gauss_newton", "kabsch", "kalman"])
def test_a_pytorch_example_checks_its_own_result(name, device, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("SHOAL_DEVICE", device)
    assert run(name) == 0


@pytest.mark.wide
@pytest.mark.usefixtures("on_host")
def test_the_diffrax_example_checks_its_own_result():
    pytest.importorskip("diffrax")
    assert run("robertson") == 0


@pytest.mark.parametrize("framework", ["torch", "jax"])
def test_the_manuals_example_gives_a_gradient(framework):
    pytest.importorskip(framework)
    page = (ROOT / "docs/frameworks.md").read_text()
    names = {}
    exec(re.search(f"```python\n(import {framework}\n.*?)```", page, re.DOTALL)[1], names)
    a, gradient = (np.array(names[name].tolist()) for name in ("a", "gradient"))
    np.testing.assert_allclose(gradient, np.linalg.inv(a).swapaxes(1, 2), atol=1e-4)
