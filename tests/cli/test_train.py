import io
import signal
import subprocess
import sys
from functools import partial

import pytest

import firth
from firth.cli import demo

TEXT = "The king rules the land.\nThe queen rules the land.\nA man and a woman met the king and queen.\n" * 40


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text(TEXT)
    return tmp_path


def test_a_model_is_trained_saved_described_and_queried(cli):
    flags = "--dim", 12, "--architecture", "cbow", "--subwords", 3, 4, "--no-lowercase", "--epochs", 2
    history = cli("train", "text.txt", "-o", "m.firth", *flags, "--validation", "text.txt", "--json").json
    info = cli("info", "m.firth", "--json").json
    assert info["history"] == history and history[1].keys() >= {"epoch", "loss", "validation_loss"}
    assert (info["words"], info["dim"], info["lowercase"], info["finished"]) == (12, 12, False, True)
    assert (info["settings"]["architecture"], info["settings"]["subwords"]) == ("cbow", [3, 4])
    assert "architecture\tcbow" in cli("info", "m.firth").out
    assert cli("analogy", "m.firth", "man", "king", "woman").status == 0


def test_vectors_alone_are_described(cli):
    firth.train("text.txt", dim=3).vectors.save("v.txt")
    info = cli("info", "v.txt", "--json").json
    assert info == {"format": "word2vec-text", "words": 10, "dim": 3, "settings": {}, "history": []}


def test_standard_input_is_a_corpus(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(TEXT.encode()))))
    assert cli("train", "-", "-o", "m.firth").status == 0
    assert "queen" in firth.load("m.firth")


def test_further_training_keeps_all_settings_but_those_typed(cli, folder):
    (folder / "held.txt").write_bytes(b"\xef\xbb\xbfKing\r\n\r\nqueen\r\n")
    cli("train", "text.txt", "-o", "a", "--dim", 6, "--window", 2, "--negative", 3)
    assert (
        cli(
            *["train", "text.txt", "-o", "b", "--from", "a", "--window", "5", "--freeze-words", "held.txt"]
        ).status
        == 0
    )
    old, new = firth.Model.load("a"), firth.Model.load("b")
    assert (new.settings.dim, new.settings.window, new.settings.negative, len(new.history)) == (6, 5, 3, 100)
    assert {w for w in old.vectors if (old.vectors[w] == new.vectors[w]).all()} == {"king", "queen"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.txt -o m", "absent.txt"),
        ("-o m", "CORPUS"),
        ("text.txt -o text.txt", "also an input"),
        ("text.txt -o absent/m", "absent/m: cannot write"),
        ("text.txt -o m --dim 0", "dim must be"),
        ("text.txt -o m --threads -1", "threads must be"),
        ("text.txt -o m --dim many", "--dim"),
        ("text.txt -o m --windw 3", "--windw"),
        ("text.txt -o m --tokenizer bpe", "tokenizer"),
        ("text.txt -o m --min-count 1000", "count of 200; lower min_count"),
        ("text.txt -o m --learning-rate 1e6", "diverged"),
        ("text.txt -o m --freeze", "--from"),
    ],
)
def test_a_mistake_is_one_line(arguments, message, cli, folder):
    assert message in cli("train", *arguments.split()).error
    assert [path.name for path in folder.iterdir()] == ["text.txt"]


@pytest.mark.parametrize("command", ["train text.txt", "factorize text.txt --format firth", "demo"])
def test_another_kind_of_file_is_replaced_only_by_force(command, cli, folder, monkeypatch):
    monkeypatch.setattr(demo, "_MOST_CHARACTERS", 100_000)
    (folder / "notes.txt").write_text(TEXT)
    assert "--force" in cli(*command.split(), "-o", "notes.txt").err
    assert (folder / "notes.txt").read_text() == TEXT
    assert cli(*command.split(), "-o", "notes.txt", "--force").status == 0
    assert "the" in firth.load("notes.txt")
    assert cli(*command.split(), "-o", "notes.txt").status == 0


@pytest.mark.parametrize("flag", ["--freeze-words", "--validation"])
@pytest.mark.parametrize("name", ["m", "m.checkpoint"])
def test_not_even_force_replaces_an_input(flag, name, cli, folder):
    firth.train("text.txt", dim=4, output="old")
    (folder / name).write_text("king\n")
    assert (
        "also an input" in cli("train", "text.txt", "--from", "old", flag, name, "-o", "m", "--force").error
    )
    assert (folder / name).read_text() == "king\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_and_says_how_to_go_on(number, cli, folder):
    command = [sys.executable, "-m", "firth", "train", "text.txt", "-o", "m"]
    command += ["--epochs", "100000000", "--checkpoint-every", "0.1"]
    heed = partial(signal.signal, number, signal.SIG_DFL)  # a shell's background job ignores Ctrl-C
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while process.poll() is None and not (folder / "m.checkpoint").exists():
            pass
        process.send_signal(number)
        assert "--resume" in process.communicate()[1].splitlines()[-1]
    assert process.returncode == 128 + number
    assert cli("info", "m.checkpoint", "--json").json["finished"] is False


def test_the_demo_trains_on_installed_prose(cli, monkeypatch):
    monkeypatch.setattr(demo, "_MOST_CHARACTERS", 500_000)
    shown = cli("demo", "--json").json
    assert shown[0] == {
        "word": "file",
        "nearest": ", ".join(w for w, _ in firth.load("demo.firth").similar("file", 6)),
    }
