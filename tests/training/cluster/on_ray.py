"""The tests that start Ray. test_cluster.py runs them in a network namespace, and they refuse any other."""

import gzip
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import firth
from firth.training.cluster.connection import connected

assert [name for _, name in socket.if_nameindex()] == ["lo"], "run test_cluster.py, which isolates these"

SMALL = {"dim": 16, "sample": 0, "epochs": 5}
ON_TWO = {"cluster": "auto", "workers": 2}


@pytest.fixture(scope="module")
def shards(tmp_path_factory, make_text):
    """Two files that have no word in common."""
    folder = tmp_path_factory.mktemp("shards")
    (folder / "a.txt").write_text("\n".join(make_text(800, topics=range(4))))
    (folder / "b.txt.gz").write_bytes(
        gzip.compress("\n".join(make_text(800, topics=range(4, 8))).encode(), 0)
    )
    return folder


def descendants(process=None):
    return (process or psutil.Process()).children(recursive=True)


def workers():
    return [
        p
        for p in descendants()
        if p.status() != "zombie"
        and "".join(p.cmdline()).startswith("ray::")
        and "Worker" in "".join(p.cmdline())
    ]


class TestOnOneRay:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def ray(cls):
        with connected("local", 2):
            yield

    def test_it_listens_on_loopback_alone_with_no_dashboard_and_no_statistics(self):
        lines = subprocess.check_output(["ss", "-Hltun"], text=True).splitlines()
        hosts = {line.split()[4].rpartition(":")[0].strip("[]").removeprefix("::ffff:") for line in lines}
        assert hosts and hosts <= {"127.0.0.1", "::1"}
        assert not any("dashboard.py" in " ".join(process.cmdline()) for process in descendants())
        (raylet,) = (process for process in descendants() if process.name() == "raylet")
        assert raylet.environ()["RAY_USAGE_STATS_ENABLED"] == "0"

    def test_the_model_is_as_from_one_machine_though_workers_are_killed(self, shards, capfd, purity):
        deaths, killed = {1.5: 1, 3.5: 2}, []  # by epoch: first one worker, and later both

        def kill(now):
            if now.stage == "training" and deaths and now.done > min(deaths):
                for worker in workers()[: deaths.pop(min(deaths))]:
                    worker.kill()
                    killed.append(worker.pid)

        with pytest.warns(UserWarning, match="a worker was lost"):
            model = firth.train(shards.as_uri(), **ON_TWO, **SMALL, progress=kill)
        assert capfd.readouterr() == ("", "")
        alone = firth.train(shards, **SMALL)
        assert len(set(killed)) == 3
        assert model.vectors.words == alone.vectors.words
        assert np.array_equal(model.embeddings.counts, alone.embeddings.counts)
        assert [epoch.tokens for epoch in model.history] == [16_000] * 5
        assert model.history[-1].loss == pytest.approx(alone.history[-1].loss, rel=0.1)
        assert purity(model.vectors) > 0.95

    def test_training_goes_on_from_vectors_and_is_watched(self, shards, make_text, purity):
        old, seen = firth.train(make_text(topics=range(4)), **SMALL).vectors, []
        watching = {"validation": make_text(50, 9), "callback": lambda _, now: seen.append(now.matrix)}
        model = firth.train(shards, start=old, freeze=True, sample=0, epochs=3, **ON_TWO, **watching)
        assert np.array_equal(model.vectors.matrix[: len(old)], old.matrix)
        assert len(model.vectors) == 96 and purity(model.vectors) > 0.95
        assert np.array_equal(seen[-1], model.vectors.matrix) and not np.array_equal(seen[0], seen[-1])
        assert model.history[-1].validation_loss > 0

    def test_a_log_whose_baskets_span_its_files_is_read_as_on_one_machine(self, tmp_path, make_text, purity):
        rows = [f"{basket},{item}\n" for basket, line in enumerate(make_text()) for item in line.split()]
        for part in range(2):
            (tmp_path / f"{part}.csv").write_text("".join(["basket,item\n", *rows[part::2]]))
        columns = {"column": "item", "group": "basket"}
        model = firth.train(tmp_path, **columns, **ON_TWO, **SMALL)
        alone = firth.read_corpus(tmp_path, **columns)
        assert list(model.vectors.words) == alone.words
        assert np.array_equal(model.embeddings.counts, alone.counts)
        assert not model.settings.ordered and purity(model.vectors) > 0.95

    def test_a_shard_that_cannot_be_read_is_named(self, tmp_path, cli):
        (path := tmp_path / "a.gz").write_bytes(gzip.compress(b"one two\n" * 99)[:-12])
        result = cli("train", path, "-o", tmp_path / "m", "--cluster", "auto", "--workers", 2)
        warning, error = (line for line in result.err.splitlines() if line.startswith("firth: "))
        assert result.status == 1 and "only 1 of 2 workers have a shard" in warning
        assert f"{path}: the compressed data is damaged" in error

    def test_a_worker_s_notes_reach_the_user(self, tmp_path):
        (tmp_path / "a.txt").write_text("one\n" * 9)
        (tmp_path / "b.png").write_bytes(b"\x89PNG\r\n\x1a\n")
        with pytest.warns(UserWarning, match=r"skipped .*b\.png"), pytest.raises(ValueError, match="pair"):
            firth.train(tmp_path, cluster="auto", workers=1)

    def test_a_cluster_without_room_says_so(self, shards):
        with pytest.raises(ValueError, match="room for 0 workers with 64 CPUs each, not 2"):
            firth.train(shards, **ON_TWO, threads=64)

    def test_another_address_is_not_ignored(self, shards):
        with pytest.raises(ValueError, match="already uses Ray"):
            firth.train(shards, cluster="local")


def test_a_killed_driver_takes_ray_with_it_and_resumes(shards, tmp_path, cli, purity):
    output, checkpoint = tmp_path / "m.firth", tmp_path / "m.firth.checkpoint"
    arguments = ["train", shards, "-o", output, "--cluster", "local", "--dim", "16", "--sample", "0"]
    arguments += ["--epochs", "5"]
    program = [sys.executable, "-c", "from firth.cli import main; main()"]
    with psutil.Popen([*program, *arguments, "--checkpoint-every", "0"]) as driver:
        while driver.poll() is None and not (checkpoint.exists() and firth.Model.load(checkpoint).history):
            time.sleep(0.05)
        assert driver.poll() is None
        children = descendants(driver)
        agents = [process for process in children if "Agent" in "".join(process.cmdline())]
        driver.kill()
    for agent in agents:  # they would spend a minute trying to report the death
        agent.kill()
    _, alive = psutil.wait_procs(children, timeout=20)
    assert all(process.status() == "zombie" for process in alive)

    before = firth.Model.load(checkpoint).history
    assert cli(*arguments, "--resume").status == 0
    model = firth.Model.load(output)
    assert len(before) < 5 == len(model.history) and model.history[0].loss == before[0].loss
    assert purity(model.vectors) > 0.95 and not checkpoint.exists()


@pytest.fixture
def fresh_machines(tmp_path):
    """Runs the manual's commands, each machine with a home of its own. Afterwards, ends what they started."""
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # the path of a socket has little room
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        environment = inherited | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "RAY_TMPDIR": short,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }

        def run(machine, script):
            (home := tmp_path / machine).mkdir(exist_ok=True)
            with (log := home / "log").open("w") as stream:  # Ray's servers would hold a pipe open
                options = {"stdout": stream, "stderr": stream, "start_new_session": True, "cwd": home}
                shell = subprocess.Popen(["sh", "-ec", script], env=environment | {"HOME": home}, **options)
            sessions.append(shell.pid)
            assert shell.wait() == 0, log.read_text()

        sessions = []
        yield run
        started = [process for process in psutil.process_iter() if session_of(process) in sessions]
        for process in started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(started, timeout=2)


def session_of(process):
    with suppress(ProcessLookupError):
        return os.getsid(process.pid)


def test_the_quick_start_works_on_fresh_machines(fresh_machines, shards, tmp_path):
    manual = (Path(__file__).parents[3] / "docs/cluster.md").read_text("utf-8")
    steps = re.sub(" +#.*", "", re.search("```sh\n(.*?)```", manual, re.DOTALL)[1])
    steps = steps.replace("10.0.0.1", "127.0.0.1").replace("/shared/corpus/", shlex.quote(str(shards)))
    _install, mode, token, head, _join, train = steps.splitlines()  # a Ray on loopback takes no second node
    no_dashboard = "--include-dashboard false --dashboard-port -1"  # its process would call out

    fresh_machines("head", f"{mode}; {token}; {head} --num-cpus 2 {no_dashboard}")
    shutil.copytree(tmp_path / "head/.ray", tmp_path / "other/.ray")
    fresh_machines("other", f"{mode}; {train} --dim 16 --epochs 1")
    assert len(firth.load(tmp_path / "other/big.firth")) == 96


def test_a_ray_that_would_listen_beyond_loopback_is_not_started(shards, monkeypatch):
    monkeypatch.setattr("ray.util.get_node_ip_address", lambda: "192.0.2.1")
    monkeypatch.setattr("ray.init", None)
    with pytest.raises(ValueError, match="would listen on every network"):
        firth.train(shards, cluster="local")


def test_an_unreachable_cluster_is_named(cli, shards, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        error = cli("train", shards, "-o", tmp_path / "m", "--cluster", address).error
    assert f"cannot reach a Ray cluster at {address}" in error


@pytest.mark.parametrize("address", ["", "localhost", "ray://127.0.0.1:10001", "127.0.0.1:port"])
def test_what_is_no_address_is_refused(shards, address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        firth.train(shards, cluster=address)
