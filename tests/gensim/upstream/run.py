"""Run Gensim's own tests on firth: `python tests/gensim/upstream/run.py [pytest's options]`.

The four test modules come from the installed Gensim, whose other modules are replaced by firth's. Every case
must pass, unless exceptions.txt lists it, and then it must fail.
"""

import contextlib
import importlib.util
import sys
import tempfile
import types
from pathlib import Path

import pytest

import firth.gensim

MODULES = ["test_word2vec", "test_keyedvectors", "test_fasttext", "test_phrases"]
LEAST_PASSED = 222
EXCEPTIONS = Path(__file__).with_name("exceptions.txt")
PRIVATE = {  # what the modules import before any test runs
    "gensim.models._fasttext_bin": [],
    "gensim.models.fasttext_inner": ["compute_ngrams", "compute_ngrams_bytes", "ft_hash_bytes"],
    "gensim.models.fasttext": ["_unpack"],
    "gensim.models.phrases": ["_PhrasesTransformation"],
    "gensim.utils": ["check_output"],
}


class Private:
    def __init__(self, *_, **__):
        raise NotImplementedError("firth has none of Gensim's private names")


class Dictionary:
    """The tests' utilities build one on import, which these tests never use."""

    def __init__(self, _): ...

    def doc2bow(self, _): ...


def module(name, **members):
    """The module `name`, made if it is not there, with `members` added."""
    found = sys.modules.setdefault(name, types.ModuleType(name))
    vars(found).update(members)
    parent, _, child = name.rpartition(".")
    setattr(sys.modules[parent], child, found)


def redirect_gensim():
    """Put firth in Gensim's place, and return the folder of Gensim's tests."""
    tests = Path(importlib.util.find_spec("gensim").origin).with_name("test")
    for name in [name for name in sys.modules if name.startswith("firth.gensim")]:
        sys.modules[name.removeprefix("firth.")] = sys.modules[name]
    for name, members in PRIVATE.items():
        module(name, **dict.fromkeys(members, Private))
    module("gensim.corpora", Dictionary=Dictionary)
    module("gensim.test", __path__=[str(tests)])
    assert sys.modules["gensim"] is firth.gensim
    return tests


def read_exceptions():
    """Each case with its reason. A reason stands at the margin, and its cases are indented below it."""
    cases, reason = {}, None
    for line in EXCEPTIONS.read_text().splitlines():
        if line.startswith(" "):
            cases[line.strip()] = reason
        elif line and not line.startswith("#"):
            reason = line
    return cases


def case_of(item):
    return ".".join(
        filter(None, [item.module.__name__.split(".")[-1], item.cls and item.cls.__name__, item.name])
    )


class Judge:
    """The plugin that holds the results to the list."""

    def __init__(self):
        self.exceptions, self.cases, self.passed = read_exceptions(), {}, set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if not item.cls or item.cls.__module__ == item.module.__name__]
        self.cases = {item.nodeid: case_of(item) for item in items}
        for item in items:
            if reason := self.exceptions.get(case_of(item)):
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed:
            self.passed.add(self.cases[report.nodeid])

    def faults(self):
        cases, listed = set(self.cases.values()), self.exceptions.keys()
        yield from (f"{case} is listed, but Gensim has no such case" for case in sorted(listed - cases))
        yield from (
            f"{case} did not pass, and is not listed" for case in sorted(cases - self.passed - listed)
        )
        if len(self.passed) < LEAST_PASSED:
            yield f"at least {LEAST_PASSED} cases must pass"


def main(options):
    tests, judge = redirect_gensim(), Judge()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        tempfile.tempdir = folder  # the tests leave their files behind
        Path("pytest.ini").touch()
        paths = [str(tests / f"{name}.py") for name in MODULES]
        settings = [
            "-c",
            "pytest.ini",
            "--rootdir",
            str(tests),
            "-p",
            "no:cacheprovider",
            "--disable-warnings",
        ]
        status = pytest.main([*paths, "-q", *settings, *options], plugins=[judge])
    print(f"{len(judge.passed)} of {len(judge.cases)} distinct cases pass")
    faults = [] if "-k" in options else list(judge.faults())
    return "\n".join(faults) or status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
