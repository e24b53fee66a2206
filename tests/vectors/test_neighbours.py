import csv
import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from firth.progress import silent
from firth.vectors import Vectors, neighbours
from firth.vectors.storage import Storage


@given(
    st.lists(st.sampled_from([*np.eye(4), *-np.eye(4), np.ones(4), np.zeros(4)]), max_size=40),
    st.integers(1, 9),
    st.integers(1, 12),
    st.integers(1, 3),
)
def test_tiles_give_what_a_whole_sort_does(rows, k, tile, threads):
    """These rows' cosines are exact, and full of ties."""
    matrix = np.array(rows).reshape(-1, 4)
    directions = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1)
    expected = [
        (query, rank, row, cosines[row])
        for query, cosines in enumerate(directions @ directions.T)
        for rank, row in enumerate([r for r in (-cosines).argsort(kind="stable") if r != query][:k], 1)
        if matrix[query].any()
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "_TILE", tile)
        patch.setattr(neighbours, "_BATCH", 20)
        patch.setattr(neighbours.machine, "cpus", lambda: threads)
        blocks = list(neighbours.all_neighbours(Storage(matrix), k, len(matrix), silent))
    assert [line for block in blocks for line in zip(*block)] == expected


def read(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="," if ".csv" in path.suffixes else "\t"))


@pytest.mark.parametrize("name", ["n.tsv", "n.csv", "n.tsv.gz", "n.parquet"])
def test_the_command_writes_what_similar_gives(cli, noise, tmp_path, name, monkeypatch):
    monkeypatch.setattr(neighbours, "_TILE", 64)
    words = ["a,b", 'say "x"', "a\tb", "a\nb", "a\rb", "café", *noise.words[6:]]
    vectors = Vectors(words, noise.matrix)
    vectors.save(tmp_path / "m")
    for _ in range(2):  # it may replace its own table
        result = cli("similar", tmp_path / "m", "--all", "-o", tmp_path / name, "-k", 3, "--top", 200)
        assert (result.status, result.out) == (0, "")
    table, near = read(tmp_path / name), vectors.similar(words[:200], 3, top=200)
    assert [(row["query"], int(row["rank"]), row["word"], float(row["cosine"])) for row in table] == [
        (query, rank, word, pytest.approx(cosine, abs=2e-6))
        for query, found in zip(words, near)
        for rank, (word, cosine) in enumerate(found, 1)
    ]


def test_integer_keys_and_progress(noise, tmp_path):
    seen = []
    Vectors(range(-5, 295), noise.matrix).save_neighbours(tmp_path / "n.parquet", progress=seen.append)
    assert read(tmp_path / "n.parquet")[0]["query"] == -5 and seen[-1].done == seen[-1].total


def test_no_word_becomes_a_formula(tmp_path):
    with pytest.warns(UserWarning, match="apostrophe"):
        Vectors(["=1+1", "b"], np.eye(2)).save_neighbours(tmp_path / "n.csv")
    assert [row["query"] for row in read(tmp_path / "n.csv")] == ["'=1+1", "b"]


def test_mistakes(cli, royal, tmp_path):
    royal.save(model := tmp_path / "m")
    (other := tmp_path / "mine.tsv").write_text("my\tnotes\n")
    assert "go together" in cli("similar", model, "--all").error
    assert "go together" in cli("similar", model, "king", "-o", other).error
    assert "takes no words" in cli("similar", model, "king", "--all", "-o", other).error
    assert "must end in" in cli("similar", model, "--all", "-o", tmp_path / "n.xlsx").error
    assert "would replace it" in cli("similar", model, "--all", "-o", other).error
    assert other.read_text() == "my\tnotes\n"
