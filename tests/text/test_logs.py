import gzip
import io
import json
import signal
import sys
import threading
import uuid
import warnings
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import firth
from firth import counts
from firth.cli import main
from firth.settings import TextSettings
from firth.text import read_sequences
from firth.text.logs import grouping

COLUMNS = {"column": "item", "group": "user", "order": "time"}
LOG = {"user": [10, 9, 10, 9, 10], "time": [10, 2, 9, 1, 10], "item": [3, 5, 1, 4, 2]}
GROUPED = [[4, 5], [1, 3, 2]]


def read(log, known=(), **changes):
    return list(read_sequences(log, TextSettings(**COLUMNS | changes), known=known))


def of_one_user(items=None, times=None):
    size = len(times if items is None else items)
    items, times = (pa.array(range(size)) if values is None else values for values in (items, times))
    (sequence,) = read(pa.table({"user": [1] * size, "item": items, "time": times}))
    return sequence


def written(path, text):
    path.write_text(text, "utf-8")
    return path


WRITERS = {
    "log.csv": lambda frame, path: frame.to_csv(path, index=False),
    "indexed.csv.gz": lambda frame, path: frame.to_csv(path),
    "log.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "log.zip": lambda frame, path: frame.to_csv(path, index=False),
    "log.parquet": lambda frame, path: frame.to_parquet(path),
    "log.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "log.json": lambda frame, path: frame.to_json(path, orient="records"),
}
FRAMES = {
    "pandas": pd.DataFrame,
    "pandas with an index": lambda log: pd.DataFrame(log).set_index("user"),
    "pandas with an odd column": lambda log: pd.DataFrame(log).assign(odd=object()),
    "categories": lambda log: pd.DataFrame(log).astype("category"),
    "objects": lambda log: pd.DataFrame(log, dtype=object),
    "Polars": pl.DataFrame,
    "lazy Polars": pl.LazyFrame,
    "Polars categories": lambda log: pl.DataFrame(log).cast(pl.String).cast(pl.Categorical),
    "Arrow": pa.table,
    "Arrow's reader": lambda log: pa.table(log).to_reader(2),
}
WITH_GAPS = {
    "user": [*LOG["user"], None, 9, 9],
    "time": [*LOG["time"], 1, None, 1],
    "item": [*LOG["item"], 6, 7, None],
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_groups_and_counts_what_is_missing(tmp_path, name):
    WRITERS[name](pd.DataFrame(WITH_GAPS), tmp_path / name)  # whose numbers pandas makes floats
    with pytest.warns(UserWarning, match="skipped 3 of the log's 8 rows"):
        assert repr(read(tmp_path / name)) == repr(GROUPED)


@pytest.mark.parametrize("kind", FRAMES)
def test_every_frame_does_too(kind):
    with pytest.warns(UserWarning, match="skipped 3 of the log's 8 rows"):
        assert repr(read(FRAMES[kind](WITH_GAPS))) == repr(GROUPED)


def test_a_group_may_lie_in_files_of_several_formats(tmp_path):
    for row, name in enumerate(["log.csv", "log.parquet", "log.jsonl", "log.tsv", "log.zip"]):
        WRITERS[name](pd.DataFrame(LOG)[row : row + 1], tmp_path / f"{row}{name}")
    written(tmp_path / "empty.csv", "")
    written(tmp_path / "header.csv", "user,time,item")
    assert read(tmp_path) == GROUPED


def test_a_log_may_come_on_standard_input(monkeypatch):
    data = gzip.compress(pd.DataFrame(LOG).to_csv().encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert read("-") == GROUPED


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.integers(-2, 2), st.integers(0, 9)), min_size=1, max_size=12
    ),
    st.integers(1, 9),
)
def test_groups_are_those_of_a_stable_sort(tiny_chunks, sentences_of, rows, size):
    log = pa.table(dict(zip(["user", "time", "item"], zip(*rows))))
    in_order = sorted(rows, key=lambda row: row[1])
    expected = [[row[2] for row in in_order if row[0] == user] for user in sorted({row[0] for row in rows})]
    with tiny_chunks(size):
        corpus = firth.read_corpus(log, **COLUMNS, min_count=1)
        assert read(log, order=None) == list(map(sorted, expected))
    lists = firth.read_corpus(expected, min_count=1)
    assert sentences_of(corpus) == expected
    assert corpus.fingerprint() == lists.fingerprint()
    assert (corpus.tokens, corpus.sentences, corpus.holds) == (len(rows), len(expected), "log")


def test_ordered_without_a_time_follows_the_rows():
    assert read(pa.table(LOG), order=None, ordered=True) == [[5, 4], [3, 1, 2]]


@pytest.mark.parametrize(
    ("ids", "keys"),
    [
        (["7", "-3", "0", "8.0", str(2**70)], [7, -3, 0, 8, 2**70]),
        (["007", "7"], ["007", "7"]),
        (["1.0", "1.5", "1e3"], ["1.0", "1.5", "1e3"]),
        (["Red Hat, XL", "red hat, xl", "NA", "é"], ["Red Hat, XL", "red hat, xl", "NA", "é"]),
        (pa.array([2**64 - 1, 1], pa.uint64()), [2**64 - 1, 1]),
        ([Decimal("12.00"), Decimal("3.00")], [12, 3]),
        ([1.5, 2.0], ["1.5", "2"]),
        ([b"a", b"b"], ["a", "b"]),
        (pa.array([uuid.UUID(int=10).bytes], pa.uuid()), [str(uuid.UUID(int=10))]),
    ],
)
def test_ids_are_taken_as_they_are(ids, keys):
    assert repr(of_one_user(ids)) == repr(keys)


def test_numbers_and_text_may_share_a_column_as_they_do_in_a_spreadsheet():
    assert read(pd.DataFrame({"user": 1, "time": 1, "item": [71053, "85123A", 5.0]})) == [
        ["71053", "85123A", "5"]
    ]


def test_groups_that_differ_in_spelling_stay_apart(tmp_path):
    rows = "".join(
        f"{user},1,{item}\n" for item, user in enumerate(["7", "007", "+7", "7.4", "a", "A", "7.0"])
    )
    assert sorted(read(written(tmp_path / "a.csv", "user,time,item\n" + rows))) == [
        [0, 6],
        [1],
        [2],
        [3],
        [4],
        [5],
    ]


def test_a_skipped_row_does_not_make_text_of_the_ids(tmp_path):
    text = "user,time,item\n(id),,(code)\n10,1,5\n9,1,6\n"
    with pytest.warns(UserWarning, match="skipped 1 "):
        assert read(written(tmp_path / "a.csv", text)) == [[6], [5]]


def test_marks_for_missing_values_are_no_ids_among_numbers(tmp_path):
    text = "user,time,item\n1,1,5\nNA,1,6\nNA,2,7\n1,2,NULL\n1,\\N,8\n1,3,9\n"
    with pytest.warns(UserWarning, match="skipped 4 "):
        assert read(written(tmp_path / "a.csv", text)) == [[5, 9]]


@pytest.mark.parametrize(
    "rising",
    [
        ["-1", "9", "10"],
        ["-0.5", "1e-3", "0.25", "10"],
        [str(2**62), str(2**62 + 1)],
        ["2024-01-31", "2024-01-31 09:00", "2024-01-31T10:00:00.5", "9999-12-31"],
        ["2024-01-31T12:00:00+05:00", "2024-01-31T08:00:00Z", "2024-01-31 09:00:00 UTC"],
        ["2024-01-31T12:00+05:00", "2024-01-31T08:00", "2024-01-31T08:00:00.1234567Z", "2024-W06-1"],
        ["2024/01/31 23:00", "2024/02/01"],
        [date(1900, 1, 1), date(2024, 1, 1)],
        [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (1, 2)],
        pa.array([-1, 0, 1, 1000], pa.timestamp("ns", "Asia/Tokyo")),
        [time(9), time(10)],
        [timedelta(hours=9), timedelta(days=1)],
        [Decimal("9.5"), Decimal("10.0")],
    ],
)
def test_times_sort_by_what_they_mean(rising):
    assert of_one_user(times=rising[::-1]) == list(reversed(range(len(rising))))


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("time", ["01/02/2024", "02/01/2024"], "'time': '01/02/2024' is neither a number nor an ISO date"),
        ("time", ["1", "soon"], "'soon' is neither"),
        ("time", ["2024-01-31", "5"], "the number '5' stands among dates"),
        ("time", [1, np.inf], "infinite"),
        ("item", [[1], [2]], "'item': the cells hold lists"),
        ("user", [2.0**53, 1], "lose digits as floats"),
        ("item", pa.array([2**24, 1], pa.float32()), "lose digits as floats"),
        ("item", [None, None], "every row of the log lacks"),
        ("user", [1, 2], "each group has a single row"),
    ],
)
def test_bad_cells_are_named(column, values, message):
    log = pa.table({"user": [1, 1], "time": [1, 2], "item": [1, 2], column: values})
    with pytest.raises(ValueError, match=message):
        firth.train(log, **COLUMNS, min_count=1)


def test_one_file_of_dates_and_one_of_numbers_is_refused(tmp_path):
    written(tmp_path / "a.csv", "user,time,item\n1,2024-01-31,1")
    written(tmp_path / "b.csv", "user,time,item\n1,5,1")
    with pytest.raises(ValueError, match=r"b\.csv.*numbers, and others dates"):
        read(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSales\r\n\r\n User ;TIME;Item\r\n1;2;b\r\n;;\r\n \r\n1;1;a\r\n",
        'user, time, item\n1, 2, "b"\n1, 1, a',
        'user,time,item,note\n1,2,b,"two\nlines"\n1,1,a,12" long\n',
        'user\ttime\titem\tnote\n1\t2\tb\t"big" one\n1\t1\ta\t"\n',
        "user,time,item\n1,2,b,\n1,1,a,\n",
        "user,time,item,note\n1,2,b\n1,1,a,x\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(written(tmp_path / "a.csv", text)) == [["a", "b"]]


def test_an_irregular_row_late_in_a_table_loses_and_repeats_none(tmp_path, monkeypatch, tiny_chunks):
    monkeypatch.setattr("firth.text.logs.batches._CSV_BYTES", 64)
    rows = [f"1,{n},{n}{',' * (n == 40)}\n,,\n" for n in range(50)]
    with tiny_chunks(20):
        assert read(written(tmp_path / "a.csv", "".join(["user,time,item\n", *rows]))) == [list(range(50))]


@pytest.mark.parametrize("rows", ['1,1,"a\n1,2,b\n', '1,1,"a\n1,2,"b\n1,3,c\n', "1,1,a,b\n"])
def test_no_row_is_lost_to_a_stray_mark(tmp_path, rows):
    with pytest.raises(ValueError, match=r"a\.csv, line 2"):
        read(written(tmp_path / "a.csv", "user,time,item\n" + rows))


def test_a_column_name_is_only_a_name(tmp_path):
    names = {"group": 'a"; DROP TABLE log; --', "order": "^.*$", "column": "it's.an item"}
    log = dict(zip(names.values(), LOG.values()))
    pd.DataFrame(log).to_csv(tmp_path / "it's [1].csv")
    parquet.write_table(pa.table(log), tmp_path / "it's [1].parquet")
    for source in *tmp_path.iterdir(), pl.LazyFrame(log), pd.DataFrame(log):
        assert read(source, **names) == GROUPED


def test_mistakes_say_what_to_do(tmp_path):
    frame = pd.DataFrame(LOG).assign(code=[f"SKU-{n}.a_b" for n in range(5)])
    frame.to_csv(path := tmp_path / "a.csv")
    for source, arguments, message in [
        (path, {"column": "item"}, "'item' holds a single id in each row.*--group"),
        (path, {"column": "code"}, "'code' holds a single id in each row.*--group"),
        (frame, {"column": "item"}, "group="),
        (frame["item"], {}, "group="),
        (path, COLUMNS | {"order": "day"}, "no column 'day', which --order.*'time'"),
        (path, {"column": "item", "order": "time"}, "--group"),
        (path, {"group": "user"}, "--column"),
        (path, {"column": "user", "group": "user"}, "must differ"),
        (path, {"column": "item", "group": "user", "phrases": True}, "sets have none"),
        (frame[:0], COLUMNS, "no rows"),
        (frame[["user", "time", "item", "item"]], COLUMNS, "more than one column"),
        (GROUPED, COLUMNS, "a table's path, or a pandas"),
    ]:
        with pytest.raises(ValueError, match=message):
            firth.train(source, **arguments)
    with pytest.raises(ValueError, match="group does not apply"):
        counts.tfidf(path, **COLUMNS)


def test_a_column_of_names_without_group_gets_a_note(tmp_path):
    table = {"name": [f"{n % 20} tea bags" for n in range(99)], "text": [f"I saw {n} go" for n in range(99)]}
    pd.DataFrame(table).to_csv(path := tmp_path / "a.csv")
    with pytest.warns(UserWarning, match="'name' repeat another, such as '0 tea bags'.*--group"):
        assert firth.read_corpus(path, column="name").sentences == 99
    with warnings.catch_warnings(action="error"):
        assert firth.read_corpus(path, column="text").sentences == 99


def test_a_log_larger_than_the_memory_for_sorting(monkeypatch):
    monkeypatch.setattr(grouping, "MEMORY", "48MB")
    rows = np.random.default_rng(0).permutation(2_000_000)
    log = pa.table({"user": rows // 1000, "time": rows, "item": rows % 1000})
    corpus = firth.read_corpus(log, **COLUMNS, threads=1)
    assert (corpus.read(0, len(corpus)).reshape(2000, 1001) == [*range(1000), -1]).all()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_sort_under_its_own_name_and_leaves_no_file(tmp_path, monkeypatch, number):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    endless = "SELECT range FROM range(100000000000) ORDER BY hash(range) LIMIT 1"
    with pytest.raises(KeyboardInterrupt) as stop, grouping.open_sorter(TextSettings(threads=1)) as sorter:
        threading.Timer(0.2, signal.raise_signal, [number]).start()
        sorter._database.sql(endless).to_arrow_reader().read_all()
    assert getattr(stop.value, "signal", signal.SIGINT) == number
    assert list(tmp_path.iterdir()) == []


def test_keys_are_spelt_as_the_model_has_them():
    assert read(pa.table(LOG), known=["4", "85123A"]) == [["4", "5"], ["1", "3", "2"]]
    assert read(pa.table(LOG | {"item": ["3", "5", "1", "4", "x"]}), known=[4]) == [[4, 5], [1, 3, "x"]]


def test_the_command_trains_validates_and_goes_on(tmp_path):
    log, model = tmp_path / "log.jsonl", str(tmp_path / "m.firth")
    written(log, "\n".join(json.dumps({"user": n // 4, "time": -n, "item": n % 7}) for n in range(99)))
    flags = [str(log), "--column", "item", "--group", "user", "--epochs", "1"]
    assert not main(["train", *flags, "-o", model, "--validation", str(log)])
    first = firth.Model.load(model)
    assert sorted(first.vectors.words) == list(range(7))
    assert (first.settings.ordered, first.history[0].validation_loss > 0) == (False, True)
    assert not main(["train", *flags, "--order", "time", "--from", model, "-o", f"{model}2"])
    assert firth.Model.load(f"{model}2").settings.ordered


def test_a_new_kind_of_id_joins_a_model_and_is_saved(tmp_path):
    model = firth.train(pa.table(LOG), **COLUMNS, min_count=1, epochs=1, validation=GROUPED)
    with warnings.catch_warnings(action="error"):
        model.train(pa.table(LOG | {"item": ["3", "5", "1", "4", "x"]}), **COLUMNS).save(tmp_path / "m")
    assert list(firth.load(tmp_path / "m").words) == [4, 5, 1, 3, 2, "x"]
