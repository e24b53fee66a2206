"""What every command does about its standard streams and about signals."""

import os
import signal
import subprocess
import sys

import pytest

import firth
from firth.files import replacing


@pytest.mark.parametrize("code_page", ["cp1252", "cp1251", "ascii"])
def test_pipes_get_utf_8_under_any_code_page(tmp_path, code_page):
    firth.Vectors(["кіт", "пес"], [[1.0, 0.0], [1.0, 1.0]]).save(tmp_path / "vectors")
    command = [sys.executable, "-m", "firth", "similar", tmp_path / "vectors"]
    options = {
        "capture_output": True,
        "encoding": "utf-8",
        "env": os.environ | {"PYTHONIOENCODING": code_page},
    }
    assert "пес" in subprocess.run([*command, "кіт"], **options).stdout
    assert "миша" in subprocess.run([*command, "миша"], **options).stderr


@pytest.fixture
def signalled(cli, tmp_path, monkeypatch):
    """Runs a command that gets a signal while it writes a file."""

    def run(number, handler):
        def write(*_, **__):
            with replacing(tmp_path / "output"):
                assert signal.getsignal(number) != signal.SIG_DFL, "the signal would end the tests"
                signal.raise_signal(number)

        monkeypatch.setattr("firth.cli.download._show_catalogue", write)
        before = signal.signal(number, handler)
        try:
            return cli("download")
        finally:
            assert signal.signal(number, before) == handler

    return run


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_terminated_command_leaves_nothing(signalled, tmp_path, name):
    number = getattr(signal, name, signal.SIGTERM)  # Windows has no SIGHUP
    result = signalled(number, signal.SIG_DFL)
    assert (result.status, result.error, list(tmp_path.iterdir())) == (128 + number, "firth: terminated", [])


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP")
def test_a_command_under_nohup_outlives_its_terminal(signalled, tmp_path):
    assert signalled(signal.SIGHUP, signal.SIG_IGN).status == 0 and (tmp_path / "output").exists()
