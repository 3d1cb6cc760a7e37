"""A test that takes `side` runs for each array library, on the host back end and on a GPU."""

import os

import pytest
from cases import selection
from support import SIDES, has_gpu

from shoal import _core, _devices, _job

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "true")
# For sharded arrays.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")


def pytest_addoption(parser):
    parser.addoption("--wide", action="store_true", help="check derivatives in more shapes and types")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "cases(table): gives the test each `case` of a table, with its `dtype`"
    )
    config.addinivalue_line("markers", "wide: runs only with --wide")


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("cases"):
        table = marker.args[0]
        chosen = selection(table, metafunc.config.getoption("wide"))
        values = [pytest.param(table[name], dtype, id=f"{name}-{dtype}") for name, dtype in chosen]
        metafunc.parametrize("case, dtype", values)


def pytest_runtest_setup(item):
    if item.get_closest_marker("wide") and not item.config.getoption("wide"):
        pytest.skip("it needs --wide")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ.setdefault("SHOAL_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))


@pytest.fixture(params=SIDES)
def side(request, monkeypatch):
    library, where = request.param.split("_")
    if where == "gpu" and not has_gpu():
        pytest.skip("there is no GPU")
    if where == "streamed":
        # The route that host arrays take through a GPU, with the host back end in the GPU's place.
        runners = _core.Engine(_devices.HOST), _core.Group(_devices.HOST)
        monkeypatch.setattr(_devices, "runners", lambda place, device: runners)
        _job.job_for.cache_clear()
        request.addfinalizer(_job.job_for.cache_clear)
    return SIDES[request.param](pytest.importorskip(library), where)


@pytest.fixture
def on_host(monkeypatch):
    """Arrays in host memory go to the host back end unasked."""
    monkeypatch.setenv("SHOAL_DEVICE", "host")
