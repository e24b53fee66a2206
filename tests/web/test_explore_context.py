"""The Context view, with its model behind a hub on this machine."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from firth import extras, formats
from firth.web.explorer import explorer

expect = pytest.importorskip("playwright.sync_api").expect

PATIENCE = 120_000  # ms, for PyTorch to be imported on a busy machine


class Hub(BaseHTTPRequestHandler):
    """Serves the files of one model, as Hugging Face does. It can refuse, or keep a client waiting."""

    def do_GET(self):
        self.server.asked.set()
        file = self.server.folder / self.path.rsplit("/", 1)[-1]
        if self.server.refusing:
            return self.reply(403)
        self.server.may_answer.wait()
        if "/resolve/" not in self.path or not file.is_file():
            return self.reply(404, **{"X-Error-Code": "EntryNotFound"})
        return self.reply(200, file.read_bytes(), ETag=hashlib.sha1(file.name.encode()).hexdigest())

    do_HEAD = do_GET

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "X-Repo-Commit": "0" * 40, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


@pytest.fixture
def hub(bert):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.refusing = Path(bert), False
        server.asked, server.may_answer = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def address(serve, held, hub, tmp_path):
    """The command in a process of its own, since the hub's address is read on import."""
    formats.write(held, tmp_path / "topics.npz", None)
    command = [sys.executable, "-m", "firth", "explore", "topics.npz", "--port", "0", "--bert", "local/bert"]
    settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "cache"),
        "NO_PROXY": "127.0.0.1",
    }
    others = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    with subprocess.Popen(
        command, cwd=tmp_path, env=others | settings, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def test_a_hub_that_refuses_and_then_is_slow(visit, address, hub, check_layout):
    page = visit(address + "#view=context", 360)
    compare = page.get_by_role("button", name="Compare")
    assert not hub.asked.is_set()

    hub.refusing = True
    compare.click()
    expect(page.get_by_role("alert")).to_contain_text("Cannot load local/bert", timeout=PATIENCE)
    assert hub.asked.is_set()

    hub.refusing = False
    hub.asked.clear()
    compare.click()
    assert hub.asked.wait(20)
    expect(page.get_by_role("status")).to_contain_text("Loading local/bert")
    expect(page.get_by_role("status")).to_have_css("opacity", "1")
    expect(visit(address).locator("h1")).to_have_text("guitar")  # the other views do not wait

    hub.may_answer.set()
    expect(page.locator("mark")).to_have_text(["bank"] * 4, timeout=PATIENCE)
    expect(page.get_by_role("status")).to_be_empty()
    assert 0 < float(page.inner_text(".stat b")) < 0.9
    assert [strip.locator("rect").count() for strip in page.locator(".strip").all()] == [32, 32, 384, 384]
    check_layout(page)


def test_without_the_extra(visit, serve, held, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    page = visit(serve(explorer(held, "topics", "unused")) + "#view=context")
    expect(page.locator("pre")).to_have_text('pip install "firth[contextual]"')
