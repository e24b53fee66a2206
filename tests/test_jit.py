import gc
import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCES = {
    "kernels/main.py": """
from firth.jit import kernel
from sample import limits
from sample.kernels.beside import describe
from sample.parts.step import step
from sample.records import Pair
@kernel
def run(x):
    return step(Pair(x, 0).first) + limits.OFFSET
""",
    "kernels/beside.py": "def describe():\n    return 'one'\n",
    "parts/step.py": """
from firth.jit import inline
from sample.sizes import SCALE
@inline
def step(x):
    return SCALE * x + 1
""",
    "records.py": "from collections import namedtuple\nPair = namedtuple('Pair', 'first second')\n",
    "sizes.py": "SCALE = 10\nUNUSED = 5\n",
    "limits.py": "OFFSET = 100\n",
}
COMPILED, CACHED = (111, False), (111, True)


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    for name, source in SOURCES.items():
        (path := tmp_path / "sample" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path / "sample")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")


def run():
    """The kernel's result after a fresh import, and whether it came from the cache."""
    importlib.import_module("firth.jit")._source.cache_clear()
    kernel = importlib.import_module("sample.kernels.main").run
    try:
        return kernel(1), bool(kernel.stats.cache_hits)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
            del sys.modules[name]


@pytest.mark.parametrize(
    ("name", "old", "new", "outcome"),
    [
        ("parts/step.py", "+ 1", "+ 2", (112, False)),
        ("sizes.py", "10", "20", (121, False)),
        ("limits.py", "100", "200", (211, False)),
        ("records.py", "first second", "second first", (101, False)),
        ("sizes.py", "5", "6", CACHED),
        ("kernels/beside.py", "one", "two", CACHED),
    ],
)
def test_the_cache_serves_until_something_that_the_kernel_reaches_changes(name, old, new, outcome):
    assert run() == COMPILED
    Path(name).write_text(SOURCES[name].replace(old, new))
    assert run() == outcome


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:40] + bytes(len(data) // 8) + data[40 + len(data) // 8 :],
        lambda data: data.replace(b"\x7fELF", b"\x7fELK").replace(b"numba", b"numbo"),
    ],
)
def test_a_damaged_cache_is_replaced(suffix, damage):
    run()
    (path,) = Path().rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [COMPILED, CACHED]


@pytest.mark.parametrize("room", [0, 2000])
def test_a_full_disk_is_no_error(room):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        outcome = run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [outcome, run(), run()] == [COMPILED, COMPILED, CACHED]


def test_an_unwritable_cache_is_no_error(tmp_path):
    blocked = Path("kernels/__pycache__").absolute()
    blocked.touch()  # nobody, not even root, can make a folder where a file is
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    command = [sys.executable, "-B", "-c", "from sample.kernels.main import run; print(run(1))"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, env=environment) == "111\n"


@pytest.mark.parametrize("collects", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(collects):
    (gc.enable if collects else gc.disable)()
    try:
        assert run() == COMPILED
        assert gc.isenabled() == collects
    finally:
        gc.enable()


def test_kernels_can_be_imported_where_numba_is_turned_off():
    command = [sys.executable, "-c", "import firth.backends.cpu, firth.text.scanning"]
    assert subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}).returncode == 0
