"""Files of every released format version open whole. They are never regenerated."""

import dataclasses
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import firth
from firth import formats
from firth.formats.quantized import Quantized

FILES = sorted(Path(__file__).parent.glob("version-*/*.firth"))


def contents(path):
    """All that a file holds, with each table as its checksum, and some answers that depend on it."""
    held, vectors = formats.read(path, network=True), firth.load(path)
    parts = [held, held.ngrams, held.network, held.network and held.network.tree]
    exact = {
        f"{type(part).__name__}.{name}": zlib.crc32(np.ascontiguousarray(value).data)
        for part in filter(None, parts)
        for name, value in vars(part).items()
        if isinstance(value, np.ndarray | Quantized)
    }
    exact |= {"words": list(vectors.words), "tokens": vectors.tokenizer("The King of New York")}
    close = {"first": vectors.matrix[0].tolist()}
    if held.ngrams:
        close["unseen"] = vectors["kingdoms"].tolist()
    if held.network:
        model = firth.Model(held)
        exact["settings"] = model.settings.to_json()
        exact["history"] = [dataclasses.asdict(record) for record in model.history]
        close["predicted"] = [chance for _, chance in model.predict(vectors.words[1], k=3)]
    return exact, close


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_file_opens_whole(path):
    saved_exact, saved_close = json.loads(path.with_suffix(".json").read_text("utf-8"))
    exact, close = contents(path)
    assert exact.pop("settings", {}).items() >= saved_exact.pop("settings", {}).items()
    assert exact == saved_exact
    assert close == {name: pytest.approx(values, abs=1e-5) for name, values in saved_close.items()}

    words = exact["words"]
    further = firth.train([words] * 5, start=path, epochs=1).vectors
    assert further.words[: len(words)] == words
    assert further.similarity(words[0], firth.load(path)[words[0]]) > 0.9


def test_the_current_version_has_its_files():
    from firth.formats.native import VERSION

    assert sum(path.parent.name == f"version-{VERSION}" for path in FILES) >= 3


def test_version_1_reads_texts_by_its_own_rules_in_further_training_too():
    path = Path(__file__).parent / "version-1" / "skipgram-negative.firth"
    further = firth.train(["Don’t fly the B-52"] * 20, start=path, epochs=1).vectors
    for vectors in firth.load(path), further:
        assert vectors.tokenizer("Don’t fly the B-52") == ["don’t", "fly", "the", "b", "52"]
    assert {"don’t", "52"} <= set(further.words)
