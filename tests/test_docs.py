"""The examples in the README and the manual run, page by page."""

import random
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PEERS = {"other-tools.md": ["model2vec", "pandas", "spacy"]}
SENTENCES = [
    "The {king|queen|prince|princess} {rules|loves|leaves} the {land|castle|city} to the end of the day.",
    "A {man|woman|boy|girl} {walks|runs|rides} to the {river|bank|market} and {sits|sleeps} in the sun.",
    "The {cat|dog|horse|mouse} {sat|slept|bites} on the {mat|bed|road}, and it is one of them.",
    "{He|She} {lends|saves|counts} {money|gold|silver} at the {bank|market} on the last day.",
]


def name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    for module in PEERS.get(page.name, ()):
        pytest.importorskip(module)
    draw = random.Random(0)
    text = "\n".join(draw.choices(SENTENCES, k=1500))
    (tmp_path / "corpus.txt").write_text(re.sub(r"{(.*?)}", lambda m: draw.choice(m[1].split("|")), text))
    monkeypatch.chdir(tmp_path)
    exec(
        compile("\n".join(BLOCK.findall(page.read_text("utf-8"))), page.name, "exec"), {"__name__": "example"}
    )


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_names_every_command_and_setting():
    import dataclasses

    import firth
    from firth.cli import COMMANDS
    from firth.training import Options

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = [field.name for kind in (firth.Settings, Options) for field in dataclasses.fields(kind)]
    wanted = [f"`{name}`" for name in names] + [f"`firth {command}" for command in COMMANDS]
    assert [
        name for name in wanted + [f"`firth.{name}" for name in dir(firth)] if name not in reference
    ] == []
