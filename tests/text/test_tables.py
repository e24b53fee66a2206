import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from firth import read_corpus
from firth.text.json_records import read_records

SENTENCES = [["a", "cat", "sat"], ["on", "mats"]]


@pytest.fixture
def read(sentences_of, tmp_path):
    def column(name, content, column="text", **settings):
        path = tmp_path / name
        if isinstance(content, dict):
            parquet.write_table(pa.table(content), path)
        else:
            path.write_text(content, encoding="utf-8", newline="")
        return sentences_of(read_corpus(path, column=column, min_count=1, **settings))

    return column


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"A cat, sat"\n2,\n3,on mats\n'),
        ("a.csv", '\ufeffid,text\r\n1,"A ""cat"" sat\r\non mats"\r\n'),
        ("A.CSV", "ID;Text \n1;A cat, sat\n\n;\n3;on mats"),
        ("a.csv", "Export of Monday\n\nsep=|\ntext|id|year\nA cat sat|1\non mats|2|3\n"),
        ("a.csv", 'id, text\n1, "A cat, sat"\n2, on mats,,\n'),
        ("a.csv", 'text\nA cat, sat\n"on; mats"\n'),
        ("a.tsv", 'id\ttext\n1\t"A cat sat\n2\ton "mats"\n'),
        ("a.tsv", 'id\ttext\n1\t"A cat sat\non mats"\n'),
        ("a.txt", "id,text\n1,A cat sat\n3,on mats\n"),
        ("a.jsonl", '{"text": "A cat sat"}\n\n{"text": null}\n{"id": 3}\n{"text": "on\u2028mats"}'),
        ("a.txt", '{"Text": "A cat sat\\non mats"}'),
        ("a.json", '{"text": ["a", "cat", "sat"]}\n{"text": ["on", "mats"]}\n'),
        ("a.parquet", {"id": [1, 2, 3], "text": [None, "A cat sat", "on mats"]}),
        ("a.parquet", {"text": [None, *SENTENCES]}),
        ("a.pq", {"text": SENTENCES}),
        ("part-0", {"text": SENTENCES}),
        ("a.json", '[{"text": "A cat sat"}, {"text": "on mats"}]'),
        ("a.txt", '[\n  {\n    "text": "A cat sat"\n  },\n  {\n    "text": "on mats"\n  }\n]\n'),
        ("a.jsonl", '{"text": NaN}\n{"text": "A cat sat"}\n{"text": NaN}\n{"text": "on mats", "x": NaN}'),
    ],
)
def test_a_column(read, name, content):
    assert read(name, content) == SENTENCES


def test_a_field_may_be_long(read):
    assert read("a.csv", "id,text\n1," + "a " * 100_000) == [["a"] * 100_000]


@pytest.mark.parametrize("column", [None, "text"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "kind,body\ntext,a b\nimage,c d\n"),
        ("a.jsonl", '{"kind": 1, "body": "a b"}'),
        ("a.parquet", {"kind": [1], "body": ["a b"]}),
    ],
)
def test_a_wrong_or_missing_column_lists_the_right_ones(read, name, content, column):
    with pytest.raises(ValueError, match=r"--column.*'kind', 'body'"):
        read(name, content, column)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a b\n2,c, d\n", "line 3: 3 fields under a header of 2"),
        ("a.csv", 'id,text\n1,"a b\n2,c d\n', "line 2: unexpected end of data.*--no-quoting"),
        ("a.jsonl", '{"text": "a b"}\n{"text": "c', "line 2: this record is damaged"),
        ("a.json", '[{"text": "a b"},\n', "line 2: the array is cut short"),
        ("a.json", '["a b"]', "starts no record"),
        ("a.json", '{"text": ' + "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": {"en": "a b"}}', "holds records"),
        ("a.parquet", "not Parquet", "cannot be read as Parquet"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_table_is_refused(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("content", "merged"),
    [
        ('id\ttext\n1\t"go north\n2\tgo on"\n', ["2", "go", "on"]),
        ('text\n"go north\ngo on"\n', ["go", "on"]),
    ],
)
def test_a_tsv_that_reads_in_two_ways_asks_which(read, content, merged):
    with pytest.raises(ValueError, match=r"lines 2 to 3.*--no-quoting.*--quoting"):
        read("a.tsv", content)
    assert read("a.tsv", content, quoting=False) == [["go", "north"], ["go", "on"]]
    assert read("a.tsv", content, quoting=True) == [["go", "north"], merged]


def test_a_quotation_mark_far_down_a_tsv_names_the_option(read):
    content = "id\ttext\n" + "1\ta b\n" * 2000 + '2\t"Go," he said\n'
    with pytest.raises(ValueError, match=r"line 2,002.*--no-quoting"):
        read("a.tsv", content)
    assert read("a.tsv", content, quoting=False)[1999:] == [["a", "b"], ["go", "he", "said"]]


VALUES = st.none() | st.booleans() | st.floats(allow_nan=False) | st.text() | st.lists(st.text(), max_size=2)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.text(), VALUES, max_size=3), max_size=4), st.integers(1, 30))
def test_json_gives_its_records_wherever_it_is_cut(records, size):
    for text in json.dumps(records), json.dumps(records, indent=1), "\n".join(map(json.dumps, records)):
        blocks = (text[start : start + size] for start in range(0, len(text), size))
        assert list(read_records("a.json", blocks)) == records
