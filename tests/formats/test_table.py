import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.formats import FormatError, read, streams

KEYS = ["NA", "new york", 'a"b,c', "東京", "7"]
ROWS = np.random.default_rng(0).standard_normal((5, 3), np.float32)
FRAME = pd.DataFrame(ROWS, KEYS)
NAMED = FRAME.add_prefix("V").rename_axis("word")
R_ROWS = ['"' + key.replace('"', '\\"') + '" ' + " ".join(map(str, row)) for key, row in zip(KEYS, ROWS)]
TABLES = {
    "pandas": FRAME.to_csv(),
    "no header": FRAME.to_csv(header=False),
    "named index": FRAME.to_csv(index_label="word"),
    "tabs": FRAME.to_csv(sep="\t"),
    "tabs and a name": FRAME.to_csv(sep="\t", index_label="palabra"),
    "spaces": FRAME.to_csv(sep=" "),
    "row numbers": NAMED.reset_index().to_csv(),
    "row numbers and no header": NAMED.reset_index().to_csv(header=False),
    "keys last": FRAME.assign(word=KEYS).to_csv(index=False),
    "further columns": NAMED.assign(count=9, tag="noun").to_csv(),
    "columns out of order": NAMED[["V2", "V0", "V1"]].to_csv(),
    "padded": NAMED.rename(index=" {} ".format).to_csv(),
    "lists": pd.DataFrame({"word": KEYS, "embedding": ROWS.tolist()}).to_csv(),
    "lists and no header": pd.Series(ROWS.tolist(), KEYS).to_csv(header=False, sep="\t"),
    "axes": NAMED.set_axis(list("xyz"), axis=1).to_csv(),
    "write.csv": FRAME.add_prefix("V").to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.csv2": NAMED.to_csv(sep=";", decimal=","),
    "write.table": "\n".join(['"V1" "V2" "V3"', *R_ROWS]),
    "write.table with no header": "\n".join(R_ROWS),
    "spreadsheet": "\ufeffMy vectors,,,\r\n,,,\r\n" + NAMED.to_csv(lineterminator="\r\n") + ",,,\r\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_programs_write_them(load, name):
    back = load(TABLES[name].encode())
    assert back.keys == KEYS
    assert np.array_equal(back.matrix, ROWS)


def test_a_further_column_of_decimals_is_left_out_with_a_note(load):
    with pytest.warns(UserWarning, match=r"\['share'\] are left out"):
        assert np.array_equal(load(NAMED.assign(share=0.5).to_csv().encode()).matrix, ROWS)


def test_a_list_of_another_length_is_placed(load):
    with pytest.raises(FormatError, match="line 3: the row has 1 values, where 2"):
        load(b"word,vector\ncat,[0.5 1.5]\ndog,[ 2.5]\n")


def test_spaces_that_tell_keys_apart_stay(load):
    assert load(b"token,x,y\nthe,1,2\n the,3,4\n").keys == ["the", " the"]


@pytest.mark.parametrize("first", ["owl,0.5", '"an\nowl",1.5,2.5,3.5', "owl,1.5,2.5,3.5,4.5"])
def test_a_damaged_first_row_is_not_taken_for_a_title(load, first):
    with pytest.raises(FormatError, match="line 1"):
        load(f"{first}\ncat,0.5,1.5,1.5\ndog,2.5,3.5,1.5\nhen,0.5,0.5,1.5\n".encode())


def test_ids_are_keys(load):
    for table in pd.DataFrame(ROWS).to_csv(), pd.DataFrame(ROWS).to_csv(header=False):
        back = load(table.encode())
        assert back.keys == list("01234")
        assert np.array_equal(back.matrix, ROWS)


@settings(max_examples=30)
@given(
    st.lists(st.text('a1,;" é|', min_size=1), min_size=1, max_size=5, unique=True), st.sampled_from(",;\t")
)
def test_any_keys_below_a_header_come_back(load, keys, separator):
    keys = [f"k{key}k" for key in keys]
    rows = [["word", "V1", "V2", "V3"], *([key, *row] for key, row in zip(keys, ROWS))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    back = load(text.getvalue().encode())
    assert back.keys == keys
    assert np.array_equal(back.matrix, ROWS[: len(keys)])


@pytest.mark.parametrize("limit", [None, 8500])
def test_rows_cross_chunks(load, monkeypatch, limit):
    monkeypatch.setattr(streams, "CHUNK", 9001)
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((9000, 3), np.float32))
    assert np.array_equal(load(frame.to_csv().encode(), limit=limit).matrix, frame[:limit])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("owl,1.5", "line 4: the row does not have 3 cells"),
        ("owl,1.5,2.5,3.5", "line 4: the row does not have 3 cells"),
        ('"owl,1.5,2.5', "line 4: .* quotation mark"),
        ("owl,1.5,NA", "line 4: value 2 is 'NA'"),
        ("owl,,1.5", "line 4: value 1 is ''"),
        ("owl,inf,1.5", "line 4: the vector of 'owl' holds"),
    ],
)
def test_faults_are_placed(load, row, message):
    with pytest.raises(FormatError, match=message):
        load(f"word,x,y\ncat,0.5,1.5\ndog,2.5,3.5\n{row}\nhen,0.5,0.5\n".encode())


def test_rows_past_the_limit_are_not_read(tmp_path):
    (path := tmp_path / "a.csv").write_text("word,a,b\nx,1.5,2\n,,\ny,3,4\nz,oops,1\n")
    assert read(path, limit=2).keys == ["x", "y"]
