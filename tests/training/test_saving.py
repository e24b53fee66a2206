"""A finished run is never lost: signals during the last save, and disks that are too small."""

import errno
import os
import shutil
import signal
from types import SimpleNamespace

import pytest

import firth
from firth.training import CheckpointWarning, Interrupted, SaveError


def pretend_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**9, free=size))


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_waits_for_the_last_save(name, text, tmp_path, monkeypatch):
    number = getattr(signal, name, signal.SIGTERM)  # Windows has no SIGHUP
    handler = signal.getsignal(number)
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(number))
    with pytest.raises(Interrupted, match="was saved") as stop:
        firth.train(text, dim=8, output=tmp_path / "model")
    assert (stop.value.signal, signal.getsignal(number)) == (number, handler)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert len(firth.Model.load(tmp_path / "model").history) == 50


def test_a_signal_waits_for_factorize_to_save(cli, text, tmp_path, monkeypatch):
    (tmp_path / "text").write_text("\n".join(text))
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert cli("factorize", tmp_path / "text", "-o", tmp_path / "vectors").status == 128 + signal.SIGTERM
    assert sorted(path.name for path in tmp_path.iterdir()) == ["text", "vectors"]
    assert len(firth.load(tmp_path / "vectors")) == 96


def test_a_small_disk_is_refused_before_training(kind, text, tmp_path, monkeypatch):
    run = kind | {"dim": 100, "epochs": 1}
    firth.train(text, output=tmp_path / "first", **run)
    size, reports = (tmp_path / "first").stat().st_size, []
    pretend_free(monkeypatch, 0.95 * size)
    with pytest.raises(OSError, match="MB free"):
        firth.train(text, output=tmp_path / "second", progress=reports.append, **run)
    assert "training" not in {report.stage for report in reports}
    pretend_free(monkeypatch, 1.05 * size)
    firth.train(text, output=tmp_path / "second", **run)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]


def test_a_checkpoint_leaves_room_for_the_model(text, tmp_path, monkeypatch):
    pretend_free(monkeypatch, 120_000)  # the model takes 80,000
    with pytest.warns(CheckpointWarning, match="MB free"):
        firth.train(text, output=tmp_path / "model", checkpoint_every=0)
    assert len(firth.load(tmp_path / "model")) == 96


def test_a_failed_save_hands_over_the_model(text, tmp_path, monkeypatch):
    def sync(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(SaveError, match="No space") as failure:
        firth.train(text, dim=8, threads=1, output=tmp_path / "model")
    assert failure.value.errno == errno.ENOSPC
    assert (failure.value.model.vectors.matrix == firth.train(text, dim=8, threads=1).vectors.matrix).all()
    assert not any(tmp_path.iterdir())
