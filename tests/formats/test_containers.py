import gzip
import zipfile

import numpy as np
import pytest

from firth.formats import Embeddings, FormatError, detect, read, write

TEXT = "2 2\nрека 0.5 1.5\nтечь 2.5 3.5\n"
NOTES = {"README": "Trained on news, in 2019\nVersion 2\n", "meta.json": '{"id": 7,\n"size": 2}'}


def archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return path


@pytest.mark.parametrize("format", ["firth", "fasttext", "parquet", "word2vec-binary", "glove"])
def test_the_one_file_of_vectors_in_a_zip_loads(fresh, vectors, format):
    write(vectors, inner := fresh(), format)
    path = archive(fresh(), NOTES | {"folder/model": inner.read_bytes()})
    assert (read(path).keys, detect(path)) == (vectors.keys, format)
    assert np.array_equal(read(path, limit=2).matrix, vectors.matrix[:2])


def test_one_of_several_is_chosen_by_its_path(fresh):
    path = archive(fresh(), {"a.50d.txt": TEXT, "a.100d.txt": gzip.compress(b"owl 0.5 1.5 2.5\n")})
    with pytest.raises(FormatError, match=r"several.*choose one, as in .*a\.100d\.txt"):
        read(path)
    assert read(path / "a.100d.txt").keys == ["owl"]
    with pytest.raises(FormatError, match="has no file 'b'"):
        read(path / "b")


def test_of_two_formats_of_one_name_the_first_is_read(fresh):
    path = archive(fresh(), {"model.txt": TEXT, "model.bin": b"1 1\nowl \0\0\x80?"})
    with pytest.warns(UserWarning, match=r"reading .*model\.bin"):
        assert read(path).keys == ["owl"]
    assert read(path, format="word2vec-text").keys == ["река", "течь"]


def test_a_zip_of_other_things_says_so(fresh):
    with pytest.raises(FormatError, match=r"holds no vectors, only \['README'"):
        read(archive(fresh(), {"README": "Two books\n", "emma.txt": "Emma was handsome\n"}))


@pytest.mark.parametrize("under", ["", "data"])
def test_parts_are_joined_in_order(tmp_path, vectors, under):
    (folder := tmp_path / under).mkdir(exist_ok=True)
    (folder / "_SUCCESS").touch()
    for number, rows in (1, slice(0, 0)), (2, slice(0, 3)), (10, slice(3, 5)):
        write(Embeddings(vectors.keys[rows], vectors.matrix[rows]), folder / f"part-{number}.snappy.parquet")
    assert (read(tmp_path, limit=4).keys, detect(tmp_path)) == (vectors.keys[:4], "parquet")
    assert np.array_equal(read(tmp_path).matrix, vectors.matrix)
    write(Embeddings(["owl"], np.ones((1, 2))), folder / "part-11.parquet")
    with pytest.raises(FormatError, match=r"part-11.*2 values, not 4"):
        read(tmp_path)


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(IsADirectoryError, match="not one of Parquet parts"):
        read(tmp_path)
