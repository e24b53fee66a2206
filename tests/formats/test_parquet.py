import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from firth.formats import FormatError, read, write


def test_arrow_reads_our_table(fresh, vectors):
    write(vectors, path := fresh(".parquet"))
    columns = {"key": vectors.keys, "vector": vectors.matrix.tolist(), "count": vectors.counts.tolist()}
    assert pq.read_table(path).to_pydict() == columns
    assert np.array_equal(read(path).counts, vectors.counts)


def test_columns_of_other_names_are_found_by_type(fresh):
    pq.write_table(pa.table({"embedding": [[1.0, 2.0]], "rank": [1], "word": ["a"]}), path := fresh())
    assert (read(path).keys, read(path).matrix.tolist()) == (["a"], [[1, 2]])


def test_a_data_frame_with_a_column_for_each_dimension_loads(fresh, vectors):
    frame = pd.DataFrame(vectors.matrix, vectors.keys).add_prefix("V").assign(share=0.5)
    frame[["V3", "share", "V0", "V1", "V2"]].to_parquet(path := fresh())
    assert read(path).keys == vectors.keys
    assert np.array_equal(read(path).matrix, vectors.matrix)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"key": ["a", "b"], "vector": [[1.0], [1.0, 2.0]]}, "row 2: the row has 2 values"),
        ({"key": ["a", "b"], "vector": [[1.0], None]}, "row 2: 'vector' is missing"),
        ({"key": ["a", "b"], "vector": [[1.0], [None]]}, "row 2: the vector of 'b' holds NaN"),
        ({"key": [0.5], "vector": [[1.0]]}, "a string or an integer"),
        ({"key": ["a"], "vector": ["1 2"]}, "lists of numbers"),
        ({"word": ["a"], "tag": ["noun"], "vector": [[1.0]]}, "needs a column 'key'"),
    ],
)
def test_faults_are_placed(fresh, columns, message):
    pq.write_table(pa.table(columns), path := fresh())
    with pytest.raises(FormatError, match=message):
        read(path)


@pytest.mark.parametrize(
    "keys", [{"word": pa.array(["a", "b"]).dictionary_encode()}, {"id": pa.array([5, 6])}]
)
def test_keys_may_be_categories_or_ids(tmp_path, keys):
    pq.write_table(pa.table({**keys, "vector": [[1.0, 2.0], [3.0, 4.0]]}), path := tmp_path / "a.parquet")
    found = read(path)
    assert [found.keys] == [column.to_pylist() for column in keys.values()]
    assert found.matrix.tolist() == [[1, 2], [3, 4]]
