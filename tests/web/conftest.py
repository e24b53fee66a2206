import shutil
import threading
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from firth.formats import Embeddings
from firth.text import Tokenizer

TOPICS = {
    "money": ["money", "loan", "credit", "deposit", "cash", "debt"],
    "river": ["river", "shore", "stream", "water", "lake", "reed"],
    "music": ["guitar", "guitars", "piano", "violin", "flute", "drum"],
    "pets": ["dog", "cat", "bites", "barks"],
    "markup": ["<script>alert(1)</script>", '"><img src=x>', "<!--", "a&b=c #d", "new york"],
}


@pytest.fixture(scope="session")
def held():
    """Words in topics. `bank` lies between two, king − man + woman is queen, and the rest is noise."""
    random = np.random.default_rng(0)
    axis = dict(zip([*TOPICS, "person", "royal", "female"], np.eye(32)))
    rows = {word: axis[topic] for topic, words in TOPICS.items() for word in words}
    rows |= {
        "bank": axis["money"] + 0.8 * axis["river"],
        "man": axis["person"],
        "woman": axis["person"] + axis["female"],
        "king": axis["person"] + axis["royal"],
        "queen": axis["person"] + axis["royal"] + axis["female"],
    }
    rows |= {f"word{i}": np.append(np.zeros(8), random.normal(size=24)) for i in range(400)}
    matrix = np.array([*rows.values()]) + random.normal(0, 0.04, (len(rows), 32))
    return Embeddings([*rows], matrix.astype(np.float32), 10_000 - 7 * np.arange(len(rows)), Tokenizer())


@pytest.fixture(scope="session")
def serve():
    """Serves a page with its questions until the tests end, and gives its address."""
    pytest.importorskip("starlette")
    pytest.importorskip("uvicorn")
    from firth.web import server

    @contextmanager
    def serving(site):
        with server.listen(0, 0) as listener:
            running = server.server(server.application(*site))
            thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
            thread.start()
            yield "http://{}:{}/".format(*listener.getsockname())
            running.should_exit = True
            thread.join()

    with ExitStack() as stack:
        yield lambda site: stack.enter_context(serving(site))


@pytest.fixture(scope="module")
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        api.expect.set_options(timeout=20_000)  # for a busy machine
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(chromium):
    """Opens an address. The test fails on a console error, a dialog, or a request that goes elsewhere."""
    faults, pages = [], []

    def open_page(address, width=1280, **options):
        home = address.split("#")[0]
        page = chromium.new_page(
            viewport={"width": width, "height": 800}, **{"reduced_motion": "reduce", **options}
        )
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((home, "data:")) or faults.append(sent.url))
        pages.append(page)
        page.goto(address)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="session")
def layout_faults():
    """A script that lists faults: a page wider than its window, a missing value, labels that overlap."""
    return """(() => {
      const labels = ".canvas :is(g, a) > .label, .canvas .tick, .canvas:has(.tick) .axis-name";
      const boxes = [...document.querySelectorAll(labels)]
        .map((label) => [label.textContent, label.getBBox(), label.ownerSVGElement]);
      const meet = (a, b) => Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) > 3.5
        && Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) > 3.5;  // their margins may touch
      return [
        ...(document.documentElement.scrollWidth > innerWidth ? ["too wide"] : []),
        ...(document.querySelector("main").innerHTML.match(/NaN|undefined|Infinity|\\[object/g) ?? []),
        ...boxes.flatMap(([word, a, picture], i) => boxes.slice(0, i)
          .filter(([, b, within]) => within === picture && meet(a, b))
          .map(([other]) => `${word} on ${other}`)),
      ];
    })()"""


@pytest.fixture
def check_layout(layout_faults):
    def check(page):
        assert page.evaluate(layout_faults) == [], page.url

    return check


@pytest.fixture(scope="session")
def bert():
    """The folder of a real, small BERT model. It is downloaded once."""
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    from huggingface_hub import snapshot_download

    wanted = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    try:
        return snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=wanted)
    except OSError as error:
        pytest.skip(f"needs a small BERT model: {error}")
