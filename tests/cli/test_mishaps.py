"""Full disks, read-only folders, closed pipes, and runs that meet."""

import errno
import gzip
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import firth
from firth.formats import FORMATS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs limits, modes and named pipes")
FIRTH = [sys.executable, "-m", "firth"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("the king rules the land\nthe queen rules the sea\n" * 40)
    firth.Vectors(range(3000), np.random.default_rng(0).random((3000, 8))).save("vectors")


def names():
    return sorted(path.name for path in Path().iterdir())


@contextmanager
def room_for(size):
    """The system refuses a write past this size, as it does on a full disk."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


WRITTEN = [(format, "") for format, entry in FORMATS.items() if entry.function("write")]


@pytest.mark.parametrize(
    ("format", "suffix"), [*WRITTEN, *(("numpy", end) for end in (".npy", ".gz", ".bz2", ".xz", ".zst"))]
)
def test_a_full_disk_is_one_line_and_leaves_the_old_file(cli, format, suffix):
    (old := Path(f"old{suffix}")).write_text("old")
    with room_for(30_000):
        result = cli("convert", "vectors", old, "--format", format, "--force")
    assert result.error == f"firth: {old}: cannot write: File too large"
    assert (old.read_text(), names()) == ("old", [old.name, "text", "vectors"])


def test_a_full_temporary_folder_is_named(cli):
    Path("packed").write_bytes(gzip.compress(Path("vectors").read_bytes()))
    with room_for(30_000):
        result = cli("info", "packed")
    assert "packed: cannot unpack it into" in result.error


@pytest.mark.parametrize("command", ["train absent -o", "convert absent"])
def test_a_read_only_folder_is_refused_before_the_work(cli, monkeypatch, command):
    Path("absent").write_bytes(b"")  # which would be the error, if it were read
    Path("shut").mkdir(0o555)

    def touch(path, **_):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    if os.geteuid() == 0:  # modes do not bind root
        monkeypatch.setattr(Path, "touch", touch)
    assert cli(*command.split(), "shut/model").error == "firth: shut/model: cannot write: Permission denied"


@pytest.mark.parametrize("output", ["-", "pipe"])
def test_training_never_writes_to_a_stream(cli, output):
    os.mkfifo("pipe")
    assert "give a file's name" in cli("train", "text", "-o", output).error
    with pytest.raises(ValueError, match="give a file's name"):
        firth.train([], output=output)
    assert names() == ["pipe", "text", "vectors"]


def test_closed_pipes_cost_no_model():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*FIRTH, "train", "text", "-o", "model"], stdout=writing, stderr=writing, check=False
    )
    quiet = subprocess.run([*FIRTH, "info", "model"], stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, quiet.returncode, quiet.stderr) == (128 + signal.SIGPIPE,) * 2 + (b"",)
    assert "queen" in firth.load("model")


def test_a_command_runs_without_standard_streams():
    command = ["sh", "-c", '"$@" >&- 2>&-', "sh", *FIRTH, "convert", "vectors", "copy", "--json"]
    assert subprocess.run(command, check=False).returncode == 0
    assert len(firth.load("copy")) == 3000


def test_a_named_pipe_is_described_from_one_reading(cli):
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_text, args=["a 1.5 2.5\n"]).start()
    assert cli("info", "pipe", "--json").json["dim"] == 2


def test_runs_that_share_an_output_leave_the_whole_model_of_one():
    def train(seed, **options):
        return firth.train("text", seed=seed, threads=1, epochs=60, **options)

    either = [train(seed).vectors.matrix.tobytes() for seed in (1, 2)]
    with ThreadPoolExecutor(2) as pool:
        models = pool.map(lambda seed: train(seed, output="a", checkpoint_every=0), (1, 2))
        assert [model.vectors.matrix.tobytes() for model in models] == either
    command = [*FIRTH, "train", "text", "-o", "b", "--threads=1", "--epochs=60", "--checkpoint-every=0"]
    processes = [subprocess.Popen([*command, f"--seed={seed}"]) for seed in (1, 2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert all(firth.load(name).matrix.tobytes() in either for name in "ab")
    assert names() == ["a", "b", "text", "vectors"]
