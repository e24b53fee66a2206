import errno
import itertools
import os
import random
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

import firth
from firth import formats
from firth.training import CheckpointWarning, Interrupted, checkpoint, loop


@pytest.fixture(scope="module")
def long_text(make_text):
    return make_text(5000, words=60)


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(loop, "_STRETCH_SECONDS", 0)


def interrupt(text, after, number=signal.SIGINT, **arguments):
    """Train until a signal arrives, after so many stretches."""
    stretches = itertools.count(1)

    def report(now):
        if now.stage == "training" and next(stretches) == after:
            signal.raise_signal(number)

    with pytest.raises(Interrupted, match="--resume") as stop:
        firth.train(text, progress=report, **arguments)
    assert stop.value.signal == number


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_resumed_run_ends_with_the_same_file(kind, number, long_text, tmp_path):
    run = {"deterministic": True, "epochs": 3, "validation": long_text[:50], "patience": 5, **kind}
    handler = signal.getsignal(number)
    firth.train(long_text, output=tmp_path / "whole", **run)
    interrupt(long_text, 3, number, output=tmp_path / "broken", **run)
    assert len(firth.load(tmp_path / "broken.checkpoint")) == 480
    interrupt(long_text, 3, number, output=tmp_path / "broken", resume=True, threads=1, **run)
    firth.train(long_text, output=tmp_path / "broken", resume=True, **run)
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]
    assert signal.getsignal(number) == handler


@pytest.mark.parametrize("alone", [False, True])
def test_further_training_resumes_too(kind, alone, text, long_text, tmp_path):
    model = firth.train(text, **kind | {"epochs": 1})
    run = {"start": model.vectors if alone else model, "freeze": ["t0w0"], "threads": 1, "epochs": 2, **kind}
    whole = firth.train(long_text, **run)
    interrupt(long_text, 2, output=tmp_path / "model", **run)
    resumed = firth.train(long_text, output=tmp_path / "model", resume=True, **run)
    assert resumed.vectors.matrix.tobytes() == whole.vectors.matrix.tobytes()


def test_a_changed_corpus_or_setting_is_refused_by_name(long_text, tmp_path):
    run = {"dim": 8, "output": tmp_path / "model"}
    interrupt(long_text, 2, **run)
    with pytest.raises(ValueError, match="the corpus has changed"):
        firth.train(long_text[::-1], resume=True, **run)
    with pytest.raises(ValueError, match="window was 5 and is now 4"):
        firth.train(long_text, resume=True, window=4, **run)


def test_a_long_unfinished_run_is_not_thrown_away(long_text, tmp_path, monkeypatch):
    interrupt(long_text, 2, dim=8, output=tmp_path / "model")
    monkeypatch.setattr(checkpoint, "_SECONDS_WORTH_KEEPING", 0)
    with pytest.raises(ValueError, match="unfinished run; go on with --resume"):
        firth.train(long_text, dim=8, output=tmp_path / "model")


def test_resuming_with_no_checkpoint_says_so(text, tmp_path):
    with pytest.warns(CheckpointWarning, match="starts at the beginning"):
        assert len(firth.train(text, dim=4, output=tmp_path / "model", resume=True).history) == 50


def test_a_full_disk_leaves_the_last_checkpoint_whole(long_text, tmp_path, monkeypatch):
    run = {"dim": 8, "epochs": 2, "threads": 1, "output": tmp_path / "model", "checkpoint_every": 0}
    saves = itertools.count()

    def sync(_):
        if next(saves) >= 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        with pytest.warns(CheckpointWarning, match="No space"), pytest.raises(OSError, match="No space"):
            firth.train(long_text, **run)
    assert [path.name for path in tmp_path.iterdir()] == ["model.checkpoint"]
    resumed, whole = firth.train(long_text, resume=True, **run), firth.train(long_text, **run)
    assert resumed.vectors.matrix.tobytes() == whole.vectors.matrix.tobytes()


def test_a_run_killed_at_random_moments_ends_with_the_same_file(long_text, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(long_text))
    firth.train(tmp_path / "text.txt", deterministic=True, epochs=150, output=tmp_path / "whole")
    command = [sys.executable, "-m", "firth", "train", "text.txt", "-o", "model", "--deterministic"]
    command += ["--epochs", "150", "--resume", "--checkpoint-every", "0"]
    saved, moments = tmp_path / "model.checkpoint", random.Random(0)

    def stamp():
        return saved.exists() and saved.stat().st_mtime_ns

    for during_a_save in (True, False, True):
        before = stamp()
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and stamp() == before:
                time.sleep(0.01)
            time.sleep(moments.random() / 20)
            while during_a_save and process.poll() is None and not any(tmp_path.glob("*.draft")):
                pass
            assert process.poll() is None
            process.kill()
        assert len(firth.Model.load(saved).history) < 150
        assert len(list(tmp_path.glob("*.draft"))) <= 1
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "model").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "text.txt", "whole"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cuts_a_review_short_and_resuming_does_it_again(number, text, tmp_path):
    run = {"dim": 8, "epochs": 3, "threads": 1, "validation": text[:50], "patience": 5}
    reviewed = []

    def slow(record, _):
        if record.epoch == 2:
            signal.raise_signal(number)
        reviewed.append(record.epoch)

    with pytest.raises(Interrupted, match="--resume"):
        firth.train(text, output=tmp_path / "broken", callback=slow, **run)
    assert reviewed == [1]
    firth.train(text, output=tmp_path / "broken", resume=True, **run)
    firth.train(text, output=tmp_path / "whole", **run)
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_checkpoint_whose_best_rows_do_not_fit_is_refused(text, tmp_path):
    run = {"dim": 8, "validation": text[:50], "patience": 5, "output": tmp_path / "model"}
    interrupt(text, 3, **run)
    saved = firth.Model.load(tmp_path / "model.checkpoint")
    saved.embeddings.network.arrays["best"] = saved.embeddings.network.arrays["best"][:1]
    saved.save(tmp_path / "model.checkpoint")
    with pytest.raises(ValueError, match="damaged"):
        firth.train(text, resume=True, **run)


def test_a_run_resumes_with_its_checkpoint_inside_the_corpus_folder(long_text, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(long_text))
    interrupt(tmp_path, 2, dim=8, output=tmp_path / "model")
    with pytest.raises(ValueError, match="also an input"):
        firth.train(long_text, start=tmp_path / "model.checkpoint", output=tmp_path / "model")
    assert len(firth.train(tmp_path, dim=8, output=tmp_path / "model", resume=True).history) == 50


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: {"ngrams": None},
        lambda model: {"ngrams": replace(model.ngrams, ids=model.ngrams.ids + 1)},
        lambda model: {"network": replace(model.network, tree=None, nodes=None)},
        lambda model: {"network": replace(model.network, outputs=None)},
        lambda model: {"network": replace(model.network, arrays={"backend.steps": np.array([np.nan])})},
    ],
)
def test_a_checkpoint_whose_rows_mean_something_else_is_refused(text, tmp_path, damage):
    run = {"dim": 8, "subwords": (3, 3), "objective": "hierarchical+negative", "output": tmp_path / "model"}
    interrupt(text, 2, **run)
    saved = formats.read(path := tmp_path / "model.checkpoint", network=True)
    formats.write(replace(saved, **damage(saved)), path)
    with pytest.raises(ValueError, match="checkpoint is damaged"):
        firth.train(text, resume=True, **run)
