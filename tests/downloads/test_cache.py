import dataclasses
import functools
import gzip
import hashlib
import http.server
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

import firth
from firth.downloads import CATALOGUE

VECTORS = "glove-twitter-25"


class Quiet(http.server.SimpleHTTPRequestHandler):
    mishaps = iter(())  # what the next requests meet

    def log_message(self, *_):
        pass

    def do_GET(self):
        if mishap := next(self.mishaps, None):
            return mishap(self)
        return super().do_GET()


def busy(handler):
    handler.send_error(503)


def cut(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 10\r\n\r\ncat")


def cut_with_no_length(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\ncat")


def hang_up(handler):
    pass


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The folder of a local mirror, which holds small stand-ins for three items."""
    (folder := tmp_path / "served").mkdir()
    contents = {
        VECTORS: gzip.compress(b"2 2\ncat 1 0\ndog 0.5 2\n"),
        "text8": gzip.compress(b" some words"),
        "men": b"cat dog 5\n",
    }
    for name, content in contents.items():
        (folder / CATALOGUE[name].url.rpartition("/")[2]).write_bytes(content)
        checksum = f"md5:{hashlib.md5(content).hexdigest()}"
        monkeypatch.setitem(CATALOGUE, name, dataclasses.replace(CATALOGUE[name], checksum=checksum))
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        monkeypatch.setenv("FIRTH_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("FIRTH_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
        yield folder
        server.shutdown()


def test_vectors_are_converted_once_and_silently(served, capfd, caplog):
    path = firth.download(VECTORS)
    assert firth.load(path)["dog"].tolist() == [0.5, 2]
    assert [file.name for file in path.parent.iterdir()] == [f"{VECTORS}.firth"]
    assert capfd.readouterr() == ("", "")
    (served / f"{VECTORS}.gz").unlink()
    assert firth.download(VECTORS) == path


def test_text_is_unpacked(tmp_path):
    assert firth.download("text8").read_text() == " some words"
    assert firth.download("men", tmp_path / "other") == tmp_path / "other" / "men.txt"


def test_progress_is_reported():
    reports = []
    firth.download(VECTORS, progress=reports.append)
    assert {"downloading", "writing"} <= {report.stage for report in reports}


def test_a_wrong_checksum_leaves_nothing(served, tmp_path):
    (served / "text8.gz").write_bytes(gzip.compress(b"other words"))
    with pytest.raises(OSError, match="published checksum"):
        firth.download("text8")
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("mishap", [busy, cut, cut_with_no_length, hang_up])
def test_a_transfer_is_tried_again(mishap, monkeypatch, capfd):
    monkeypatch.setattr(Quiet, "mishaps", iter([mishap] * 3))
    path = firth.download("men")
    assert path.read_text() == "cat dog 5\n" and list(path.parent.iterdir()) == [path]
    assert capfd.readouterr() == ("", "")


def test_a_server_that_stays_busy_is_given_up(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(Quiet, "mishaps", iter([busy] * 4))
    assert "503" in cli("download", "men").error
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(
    "arguments", [["-m", "firth", "download", "men"], ["-c", "import firth; firth.download('men')"]]
)
def test_sigterm_leaves_no_part_behind(arguments, monkeypatch, tmp_path):
    during = []

    def terminate(handler):
        cut(handler)
        during.extend((tmp_path / "cache").iterdir())
        process.send_signal(signal.SIGTERM)
        process.wait()

    monkeypatch.setattr(Quiet, "mishaps", iter([terminate]))
    process = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True)
    assert "terminated" in process.communicate()[1] and process.returncode != 0
    assert during and not list((tmp_path / "cache").iterdir())


def test_a_failed_conversion_costs_no_second_transfer(served, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("firth.formats.write", lambda *_, **__: 1 / 0)
        firth.download(VECTORS)
    (served / f"{VECTORS}.gz").unlink()
    assert "cat" in firth.load(firth.download(VECTORS))


def test_the_command_prints_paths_and_lists_the_catalogue(cli, tmp_path):
    assert cli("download", "men", "text8").out.splitlines() == [
        str(tmp_path / "cache" / name) for name in ("men.txt", "text8.txt")
    ]
    assert {row["name"] for row in cli("download", "--json").json if row["cached"]} == {"men", "text8"}


def test_mistakes_are_one_line(cli, tmp_path):
    assert "did you mean text8" in cli("download", "men", "Text-8").error
    assert not (tmp_path / "cache").exists()
    assert "404" in cli("download", "analogies").error
