import dataclasses
import errno
import gc
import subprocess
import sys
import tracemalloc
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from firth.formats import Embeddings, FormatError, Network, read, streams, write


def test_everything_in_a_model_comes_back(fresh, model):
    write(model, path := fresh())
    back = read(path, network=True)
    assert back.tokenizer == model.tokenizer
    np.testing.assert_equal(dataclasses.asdict(back), dataclasses.asdict(model))
    assert read(path).network is None


def test_the_safetensors_library_reads_padded_tables_rightly(fresh, model):
    write(model, path := fresh())
    tensors = load_file(path)
    assert np.array_equal(tensors["outputs"], model.network.outputs)
    assert np.array_equal(tensors["arrays.moments"], model.network.arrays["moments"])


def test_inputs_that_are_the_vectors_are_stored_once(fresh, vectors):
    write(dataclasses.replace(vectors, network=Network({}, vectors.matrix)), path := fresh())
    assert "inputs" not in load_file(path)
    back = read(path, network=True)
    assert back.network.inputs is back.matrix


def test_tables_are_streamed_out_and_mapped_in(fresh):
    matrix = np.ones((1000, 6016), np.float32)[:, :6000]
    tracemalloc.start()
    write(Embeddings(range(1000), matrix), path := fresh())
    back = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes / 3
    assert not back.matrix.flags.writeable
    assert np.array_equal(back.matrix, matrix)


def test_opening_imports_nothing_heavy(fresh, model):
    write(model, path := fresh())
    code = f"import sys, firth.formats as f; f.read({str(path)!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pyarrow", "scipy", "numba"} & set(modules.split())


def test_float16(fresh, vectors, model):
    write(vectors, path := fresh(), dtype="float16")
    assert read(path).matrix.tobytes() == vectors.matrix.astype(np.float16).tobytes()
    with pytest.raises(ValueError, match="'the' holds a value too large for float16"):
        write(Embeddings(vectors.keys, vectors.matrix * 1e9), path, dtype="float16")
    with pytest.raises(ValueError, match="full model is stored in float32"):
        write(model, path, dtype="float16")
    with pytest.raises(ValueError, match="not float16 for glove"):
        write(vectors, path, "glove", dtype="float16")


def test_a_table_without_rows(fresh):
    write(Embeddings([], np.empty((0, 3))), path := fresh())
    assert (read(path).keys, read(path).matrix.shape) == ([], (0, 3))


@pytest.fixture
def altered(fresh, model):
    """Reads the model after some of its tensors or metadata were replaced, or removed by None."""
    write(model, path := fresh())
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()

    def altered(changes):
        parts = {
            name: part for name, part in (load_file(path) | metadata | changes).items() if part is not None
        }
        texts = {name: part for name, part in parts.items() if isinstance(part, str)}
        save_file({name: parts[name] for name in parts.keys() - texts}, other := fresh(), texts)
        return read(other, network=True)

    return altered


def test_a_file_saved_again_by_the_library_loads(altered, model):
    assert np.array_equal(altered({}).matrix, model.matrix)


def int32(*values):
    return np.array(values, np.int32)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": "3"}, "newer firth wrote this file, in format version 3"),
        ({"format": "pt"}, "not written by firth"),
        ({"vectors": None}, "'vectors' is missing"),
        ({"vectors": np.zeros((4, 4), np.float32)}, "vectors have the shape"),
        ({"outputs": np.zeros((5, 3), np.float32)}, "output rows have the shape"),
        ({"outputs": np.zeros((5, 4), np.float16)}, "cannot have the type"),
        ({"nodes": np.zeros((3, 4), np.float32)}, "nodes' rows have the shape"),
        ({"nodes": None}, "go together"),
        ({"counts": np.array([1, 1, 1, 1, -1])}, "count is negative"),
        ({"counts": np.full(5, 2**62)}, "too large"),
        ({"ngrams.ids": np.arange(31, 61, dtype=np.int32)}, "no bucket"),
        ({"ngrams.ids": np.zeros(30, np.int32)}, "do not ascend"),
        ({"ngrams": '{"shortest": 2, "longest": 4, "buckets": 0}'}, "0 n-gram buckets"),
        ({"tree.parents": int32(3, 2, 1, 0, 0, 1, 2, 4, -1)}, "no inner node"),
        ({"tree.parents": int32(3, 2, 1, 0, 0, 1, 2, -1, -1)}, "one child for each turn"),
        ({"tree.parents": int32(3, 2, 1, 0, 3, 1, 2, 0, -1)}, "cycle"),
        ({"tree.turns": np.full(9, 2, np.uint8)}, "neither 0 nor 1"),
        ({"network": '{"settings": {"dim": 400}, "history": [], "state": {}}'}, "settings disagree"),
        ({"network": '{"settings": {"window": "5"}, "history": [], "state": {}}'}, "window must be"),
        ({"network": "[" * 100_000}, "damaged"),
        ({"keys.lines": None, "keys.json": np.frombuffer(b"[1,2,3,4,[5]]", np.uint8)}, "not strings"),
    ],
)
def test_parts_that_do_not_fit_are_refused(altered, changes, message):
    with pytest.raises(FormatError, match=message):
        altered(changes)


def test_windows_holds_no_map_of_a_model_that_may_be_saved_over(fresh, model, monkeypatch):
    def tracked(file):
        maps.append(weakref.ref(mapped := map_file(file)))
        return mapped

    def replace_unless_mapped(*paths):
        if any(reference() is not None for reference in maps):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(*paths)

    write(model, path := fresh())
    maps, map_file, replace = [], streams.map_file, Path.replace
    monkeypatch.setattr(streams, "map_file", tracked)
    monkeypatch.setattr(Path, "replace", replace_unless_mapped)
    monkeypatch.setattr(streams, "sys", SimpleNamespace(platform="linux"))
    with pytest.raises(PermissionError):
        write(read(path, network=True), path)
    gc.collect()
    streams.sys.platform = "win32"
    write(read(path, network=True), path)
    assert np.array_equal(read(path).matrix, model.matrix)
