import gzip
import io
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import safetensors.numpy

from firth.formats import FORMATS, read, require_output, write
from firth.vectors.exporting import WRITERS

KINDS = [name for name, entry in FORMATS.items() if entry.function("write")] + ["matrix", "page", "svg"]


def parquet(**columns):
    pq.write_table(pa.table(columns), stream := io.BytesIO())
    return stream.getvalue()


def accepted(path, **options):
    kinds = []
    for kind in KINDS:
        try:
            require_output(path, kind, **options)
            kinds.append(kind)
        except ValueError as error:
            assert "--force" in str(error)
    return kinds


OTHERS = {
    "prose": b"the cat sat on the mat\n" * 9,
    "packed prose": gzip.compress(b"the cat sat on the mat\n"),
    "ids": b"10 21 32\n43 54 65\n76 87 98\n",
    "edges": b"1 2\n1 3\n1 14\n",
    "walks of few nodes": b"1 2 3 12\n1 3 2 11\n",
    "counts": b"the 900\nof 410\n",
    "prose after two numbers": b"1 2\nthe cat sat on the mat\n",
    "words": b"cat\ndog\n",
    "word pairs": b"cat dog 7.5\nowl hen 3.1\ncup mug 9.2\n",
    "picture": b"\x89PNG\r\n\x1a\n\0\0",
    "table": parquet(text=["a cat"], embedding=[[0.5, 1.5]]),
    "weights": safetensors.numpy.save({"weight": np.ones(3)}),
    "records": b'{"text": "a cat"}\n',
}


@pytest.mark.parametrize("name", OTHERS)
def test_a_file_of_another_kind_is_replaced_only_by_force(tmp_path, name):
    (path := tmp_path / "a.txt").write_bytes(OTHERS[name])
    assert accepted(path) == []
    assert accepted(path, force=True) == KINDS


@pytest.mark.parametrize("suffix", ["", ".gz", ".npy"])
@pytest.mark.parametrize("format", KINDS[:-3])
def test_vectors_are_replaced_only_by_their_own_format(tmp_path, vectors, format, suffix):
    write(vectors, path := tmp_path / f"a{suffix}", format)
    assert accepted(path) == [format]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_matrix_without_keys_is_a_kind_of_its_own(tmp_path, vectors, suffix):
    with (path := tmp_path / f"a{suffix}").open("wb") as stream:
        WRITERS[suffix]([np.zeros((1, 4), np.float32), vectors.matrix], 4, stream)
    assert accepted(path) == ["matrix"]


def test_a_page_and_an_empty_file(tmp_path):
    (path := tmp_path / "a").touch()
    assert accepted(path) == KINDS
    path.write_text("<!DOCTYPE html>\n<title>A lesson</title>")
    assert accepted(path) == ["page"]


def test_a_model_is_replaced_only_by_a_model(tmp_path, model):
    write(model, path := tmp_path / "a")
    assert (accepted(path), accepted(path, model=True)) == ([], ["firth"])


def test_no_force_replaces_an_input(tmp_path):
    (keys := tmp_path / "a.keys.txt").write_text("cat\n")
    for path, kind in (keys, "glove"), (tmp_path / "a.npy", "numpy"):
        with pytest.raises(ValueError, match="also an input"):
            require_output(path, kind, [keys], force=True)


def test_labels_of_several_columns_are_not_replaced_by_keys(tmp_path):
    (tmp_path / "a.metadata.tsv").write_text("word\ttopic\ncat\tpets\n")
    with pytest.raises(ValueError, match=r"a\.metadata\.tsv is not a list of keys"):
        require_output(tmp_path / "a.tsv", "projector")


@pytest.mark.parametrize(("name", "keys"), [("a.npy", "a.keys.txt"), ("a.tsv", "a.metadata.tsv")])
def test_a_pair_is_old_or_new_or_incomplete_at_every_moment(tmp_path, monkeypatch, vectors, name, keys):
    def state():
        return [path.read_bytes() if path.exists() else None for path in (tmp_path / name, tmp_path / keys)]

    write(vectors, tmp_path / name)
    old, states, replace = state(), [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), states.append(state())))
    write(vectors.first(2), tmp_path / name)
    new = state()
    assert None not in new and new[0] != old[0] and new[1] != old[1]
    assert states == [[old[0], None], [new[0], None], new]


@pytest.mark.parametrize(("step", "rows"), [(0, 5), (1, 5), (2, 2)])
def test_an_interrupted_pair_is_whole(tmp_path, monkeypatch, vectors, step, rows):
    def interrupted(*paths):
        if next(steps) == step:
            raise KeyboardInterrupt
        replace(*paths)

    write(vectors, path := tmp_path / "a.npy")
    steps, replace = iter(range(9)), Path.replace
    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(vectors.first(2), path)
    assert read(path).keys == vectors.keys[:rows]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_pair_that_is_replaced_while_it_is_read_is_refused(tmp_path, monkeypatch, vectors):
    def after_a_save(*arguments):
        shutil.copy(path, tmp_path / "next").replace(path)
        return read_text(*arguments)

    write(vectors, path := tmp_path / "a.npy")
    read_text = Path.read_text
    monkeypatch.setattr(Path, "read_text", after_a_save)
    with pytest.raises(ValueError, match="replaced while"):
        read(path)
