"""The examples in the README and the manual run, page by page."""

import dataclasses
import random
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

import firth
from firth.cli import COMMANDS
from firth.training import Options

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
PEERS = {
    "indexes.md": ["faiss", "xxhash"],
    "association.md": ["matplotlib"],
    "speeches.md": ["matplotlib", "pandas"],
    "serving.md": ["starlette"],
    "other-tools.md": ["model2vec", "pandas", "spacy"],
}
SENTENCES = [
    "The {king|queen|prince|princess} {rules|loves|leaves} the {land|castle|city} to the end of the day.",
    "A {man|woman|boy|girl} {walks|runs|rides} to the {river|bank|market} and {sits|sleeps} in the sun.",
    "The {cat|dog|horse|mouse} {sat|slept|bites} on the {mat|bed|road}, and it is one of them.",
    "{He|She} {lends|saves|counts} {money|gold|silver} at the {bank|market} on the last day.",
]


def name(page):
    return page.relative_to(ROOT).as_posix()


def made_up_text():
    draw = random.Random(0)
    text = "\n".join(draw.choices(SENTENCES, k=1500))
    return re.sub(r"{(.*?)}", lambda m: draw.choice(m[1].split("|")), text)


def make_books():
    """Two files in two encodings, with every word that the guide quotes."""
    quoted = re.findall(r'"([a-z]+)"', (ROOT / "docs/guides/books.md").read_text("utf-8"))
    Path("gutenberg").mkdir()
    Path("gutenberg/tales.txt").write_text(made_up_text(), "utf-8")
    Path("gutenberg/words.txt").write_text(f"{' '.join(quoted)} in a café.\n" * 20, "cp1252")


def make_purchases():
    draw = random.Random(0)
    rows = [
        {"basket": basket, "product": product, "week": basket % 34 + 1, "category": f"AISLE {product % 30}"}
        for basket in range(500)
        for product in draw.sample(range(910_000, 910_090), 6)
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "baskets.parquet")


def make_model():
    matrix = np.random.default_rng(0).normal(size=(200, 100))
    firth.Vectors([f"word{row}" for row in range(200)], matrix).save("books.firth")


def make_speeches():
    Path("state_union").mkdir()
    lines = made_up_text().replace("gold", "relief").splitlines()
    for number in range(24):
        Path(f"state_union/{1965 + number}-Someone.txt").write_text("\n".join(lines[number::24]), "utf-8")


STAND_INS = {
    "speeches.md": make_speeches,
    "books.md": make_books,
    "purchases.md": make_purchases,
    "serving.md": make_model,
}


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    for module in PEERS.get(page.name, ()):
        pytest.importorskip(module)
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text(made_up_text())
    if page.name in STAND_INS:
        STAND_INS[page.name]()
    exec(
        compile("\n".join(BLOCK.findall(page.read_text("utf-8"))), page.name, "exec"), {"__name__": "example"}
    )


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_names_every_command_and_setting():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = [field.name for kind in (firth.Settings, Options) for field in dataclasses.fields(kind)]
    wanted = [f"`{name}`" for name in names] + [f"`firth {command}" for command in COMMANDS]
    assert [
        name for name in wanted + [f"`firth.{name}" for name in dir(firth)] if name not in reference
    ] == []


@pytest.mark.parametrize("path", ["settings.TEXTBOOK", "remote.Address", "vectors.evaluate"])
def test_a_dotted_name_needs_only_import_firth(path):
    assert subprocess.run([sys.executable, "-c", f"import firth; firth.{path}"], check=False).returncode == 0


def test_the_site_lists_every_page():
    listed = re.findall(r'"([^"]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    assert {ROOT / "docs" / page for page in listed} == set((ROOT / "docs").rglob("*.md"))


def test_the_changelog_and_the_citation_have_the_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[0] == version
    assert f"version: {version}" in (ROOT / "CITATION.cff").read_text("utf-8").splitlines()
