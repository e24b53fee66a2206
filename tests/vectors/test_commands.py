import gzip
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from pyarrow import parquet

from firth.cli import embed
from firth.vectors import Vectors, senses


@pytest.fixture
def model(royal, tmp_path):
    royal.save(tmp_path / "royal.firth")
    return tmp_path / "royal.firth"


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.setattr(embed, "_ROWS", 2)
    (tmp_path / "texts.txt").write_text("The king.\n\ndog and cat\nzebra\nqueen")
    return tmp_path / "texts.txt"


def column(result, name="word"):
    return [row[name] for row in result.json]


def test_similar(cli, model):
    assert cli("similar", model, "Dog", "-k", 1).out == "cat\t0.9960\n"
    assert cli("similar", model, "dog", "cat", "-k", 1).out == "dog\tcat\t0.9960\ncat\tdog\t0.9960\n"
    assert column(cli("similar", model, "king", "--plus", "woman", "--minus", "man", "--json"))[0] == "queen"
    assert column(cli("similar", model, "--plus", "dog", "cat", "--among", "the", "--json")) == ["the"]
    assert "did you mean 'king'?" in cli("similar", model, "kign").error
    assert "give a word" in cli("similar", model).error


def test_digits_find_integer_keys(cli, tmp_path):
    Vectors([5, 7, 9], np.array([[1, 0], [0, 1], [0.1, 1]])).save(tmp_path / "items.firth")
    assert column(cli("similar", tmp_path / "items.firth", "7", "--json")) == [9, 5]


def test_a_query_loads_no_heavy_library(model):
    script = "import sys; from firth.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", script, "similar", model, "Dog"], text=True
    ).split()
    assert output[0] == "cat"
    assert not {"numba", "torch", "scipy", "pyarrow", "rich", "regex", "rapidfuzz"} & set(output)


def test_analogy(cli, model):
    assert column(cli("analogy", model, "man", "king", "woman", "--method", "mul", "--json"))[0] == "queen"


def test_senses(cli, royal, model):
    expected = senses(royal, "king", size=2)
    assert column(cli("senses", model, "King", "--size", 2, "--json"), "words") == [
        list(s.words) for s in expected
    ]
    assert ", ".join(expected[0].words) in cli("senses", model, "king").out


def test_compare(cli, noise, tmp_path):
    noise.save(tmp_path / "a.firth")
    Vectors(noise.words, np.r_[-noise.matrix[:1], noise.matrix[1:]]).save(tmp_path / "b.firth")
    assert column(cli("compare", tmp_path / "a.firth", tmp_path / "b.firth", "-k", 1, "--json")) == ["w0"]
    assert cli("compare", tmp_path / "a.firth", tmp_path / "b.firth", "w5").out.startswith("w5\t0.00")


@pytest.mark.parametrize("format", ["firth", "glove", "word2vec-text", "word2vec-binary"])
def test_eval_tells_models_from_sets(cli, royal, model, tmp_path, format):
    royal.save(tmp_path / "other", format)
    (tmp_path / "pairs.txt").write_text("dog cat 9\nking queen 8\nman dog 1\nyak ox 5\n")
    (tmp_path / "questions.txt").write_text(": rank\nman king woman queen\n")
    arguments = ("eval", model, tmp_path / "other", tmp_path / "pairs.txt", tmp_path / "questions.txt")
    result = cli(*arguments, "--json")
    assert (column(result, "score"), column(result, "coverage")) == ([1, 1] * 2, [0.75, 1] * 2)
    table = cli(*arguments, "--top", 5).out
    assert all(part in table for part in ("75% of 4", "questions (top 5)", "rank"))
    assert "give a file of word pairs" in cli(*arguments[:3]).error


def test_eval_reports_semantic_and_syntactic_analogies(cli, model, tmp_path):
    (path := tmp_path / "set.txt").write_text(": rank\nman king woman queen\n: gram1\nman king woman dog\n")
    rows = [line.split("\t") for line in cli("eval", model, path).out.splitlines()]
    assert [(row[0], row[2]) for row in rows[1:3]] == [(" semantic", "1.0000"), (" syntactic", "0.0000")]
    (record,) = cli("eval", model, path, "--json").json
    assert (record["score"], record["semantic"]["score"], record["syntactic"]["coverage"]) == (0.5, 1, 1)


READERS = {
    "out.npy": np.load,
    "out.tsv": np.loadtxt,
    "out.txt": np.loadtxt,
    "out.csv.gz": lambda path: np.loadtxt(gzip.decompress(path.read_bytes()).splitlines(), delimiter=","),
    "out.json": lambda path: json.loads(path.read_text()),
    "out.jsonl": lambda path: list(map(json.loads, path.read_text().splitlines())),
    "out.parquet": lambda path: parquet.read_table(path)["vector"].to_pylist(),
}


@pytest.mark.parametrize("name", READERS)
def test_embed_keeps_one_row_for_each_line(cli, royal, model, texts, tmp_path, name):
    result = cli("embed", model, texts, "-o", tmp_path / name, "--weights", "sif")
    expected = royal.embed(texts.read_text().split("\n"), "sif", empty="zero")
    np.testing.assert_array_equal(np.float32(READERS[name](tmp_path / name)), expected)
    assert "no known word in 2 of 5 texts (row 2, 4)" in result.err


def test_embed_prints(cli, model, texts, monkeypatch):
    assert cli("embed", model, texts, "--json").json[-1] == [2, -1, 1, 0]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(b"queen\n"))))
    assert cli("embed", model, "-").out == "2\t-1\t1\t0\n"


def test_embed_of_an_empty_file(cli, model, texts, tmp_path):
    texts.write_text("")
    assert cli("embed", model, texts, "--json").json == []
    cli("embed", model, texts, "-o", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").shape == (0, 4)


def test_embed_loses_nothing(cli, model, texts, tmp_path):
    assert "is also an input" in cli("embed", model, texts, "-o", texts).error
    assert "must end in" in cli("embed", model, texts, "-o", model).error
    old = tmp_path / "old.npy"
    old.write_text("old")
    assert "row 2" in cli("embed", model, texts, "-o", old, "--empty", "error", "--force").error
    assert old.read_text() == "old"


def test_eval_takes_pairs_of_integer_keys_for_a_set(cli, tmp_path):
    Vectors([1, 2, 3], np.array([[1, 0], [1, 0.2], [0, 1]])).save(model := tmp_path / "items.firth")
    (pairs := tmp_path / "pairs.txt").write_text("1 2 9.5\n1 3 1.5\n2 3 2.5\n")
    result = cli("eval", model, pairs, "--json")
    assert (result.json[0]["score"], result.json[0]["coverage"], result.err) == (1, 1, "")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_never_a_success(model, tmp_path, unbuffered):
    (texts := tmp_path / "texts.txt").write_text("king\n")
    script = (
        "import resource, sys; from firth.cli import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (3, 3)); sys.exit(main())"
    )
    pytest.importorskip("resource")
    with (tmp_path / "out").open("wb") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-c", script, "embed", model, texts],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            check=False,
        )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith(b"File too large")
    assert done.stderr.count(b"File too large") == 1


def test_a_hyphen_never_names_a_file(cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (texts := tmp_path / "texts.txt").write_text("king\n")
    assert cli("embed", model, texts, "-o", "-").out == "2\t1\t1\t0\n"
    assert "/dev/stdout" in cli("convert", model, "-", "--format", "glove").error
    assert not (tmp_path / "-").exists()
