"""Every setting shows in `help`, in `inspect.signature` and to a type checker."""

import dataclasses
import importlib.metadata
import inspect
import re
from pathlib import Path

import pytest

import firth
from firth import counts
from firth.settings import TextSettings
from firth.training import Options


@pytest.mark.parametrize(
    ("function", "kinds"),
    [
        (firth.train, [firth.Settings, Options]),
        (firth.Model.train, [firth.Settings, Options]),
        (firth.factorize, [counts.FactorizeSettings]),
        (firth.read_corpus, [TextSettings]),
        (counts.cooccurrence, [counts.CountSettings]),
        (counts.one_hot, [TextSettings]),
        (counts.bag_of_words, [TextSettings]),
        (counts.tfidf, [TextSettings]),
    ],
)
def test_every_setting_is_a_documented_parameter(function, kinds):
    names = inspect.signature(function).parameters.keys() - {"self"}
    assert names > {field.name for kind in kinds for field in dataclasses.fields(kind)}
    assert names == set(re.findall(r"^ {4}(\w+): \S", function.__doc__, re.MULTILINE))


def test_each_function_shows_its_own_defaults():
    def default(function, name):
        return inspect.signature(function).parameters[name].default

    assert [default(function, "window") for function in (firth.train, firth.factorize)] == [5, 3]
    assert [default(function, "min_count") for function in (firth.train, counts.tfidf)] == [5, 1]


def test_a_type_checker_knows_every_setting(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    program = """
import firth
model = firth.train(corpus="text.txt", dim=5, output="model.firth", start="old.firth")
model.train("text.txt", window=3).vector  # type: ignore[attr-defined]
firth.factorize("text.txt", firth.counts.FactorizeSettings(), power=1, progress=True)
firth.train("text.txt", dimm=5)  # type: ignore[call-arg]
firth.train("text.txt", dim="5")  # type: ignore[arg-type]
firth.train("text.txt").vector  # type: ignore[attr-defined]
model.train("text.txt", architecture="glove")  # type: ignore[arg-type]
firth.read_corpus("text.txt", min_count="2")  # type: ignore[arg-type]
firth.factorize("text.txt", epochs=1)  # type: ignore[call-arg]
"""
    (path := tmp_path / "program.py").write_text(program)
    monkeypatch.chdir(Path(__file__).parents[1])  # for the project's configuration and cache
    monkeypatch.setenv("MYPYPATH", "src")
    *report, status = mypy.run(["--warn-unused-ignores", "--follow-imports=silent", str(path)])
    assert status == 0, report


def test_the_version_is_that_of_the_distribution():
    assert firth.__version__ == importlib.metadata.version("firth")
