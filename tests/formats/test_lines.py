import numpy as np
import pytest

from firth.formats import Embeddings, FormatError, read, write

CLEAN = b"cat 0.5 -1 2e-3\ndog 1.5 0 4\nowl 3 2 1\n"
ROWS = np.float32([[0.5, -1, 2e-3], [1.5, 0, 4], [3, 2, 1]])
STYLES = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "tab after the key": lambda text: text.replace(b"t ", b"t\t").replace(b"g ", b"g\t"),
    "aligned": lambda text: text.replace(b" ", b"   "),
    "indented": lambda text: b" " + text.replace(b"\n", b"\n "),
    "closing space": lambda text: text.replace(b"\n", b" \n"),
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n\n"),
    "no last newline": lambda text: text[:-1],
    "signs and capitals": lambda text: text.replace(b" 0.5", b" +.5").replace(b"e-", b"E-"),
}


@pytest.mark.parametrize("header", [b"3 3\n", b""])
@pytest.mark.parametrize("style", STYLES)
def test_files_as_people_save_them(load, header, style):
    back = load(STYLES[style](header + CLEAN))
    assert back.keys == ["cat", "dog", "owl"]
    assert np.array_equal(back.matrix, ROWS)


@pytest.mark.parametrize("header", [b"3 3\n", b""])
@pytest.mark.parametrize(
    "key", [". . .", "at name@domain.com", "\x85", "a\xa0b", '"', "#", "nan", "1,2,3,a", "a\rb"]
)
@pytest.mark.parametrize("row", [b"cat", b"dog"])
def test_odd_keys_load(load, header, key, row):
    back = load(header + CLEAN.replace(row, key.encode()))
    assert key in back.keys
    assert np.array_equal(back.matrix, ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(b" 0 4", b" 0"), "line 2: the row has 2 values, where 3"),
        (CLEAN.replace(b" 0 4", b" 0 4 5"), "line 2: the row has 4 values, where 3"),
        (CLEAN.replace(b" -1", b""), "line 1: the row has 2 values, where 3"),
        (b"3 3\n\n" + CLEAN.replace(b" 0 4", b" NaN 4"), "line 4: the vector of 'dog' holds NaN"),
        (CLEAN.replace(b" 0 4", b" 1e99 4"), "line 2: the vector of 'dog' holds"),
        (CLEAN.replace(b" 0 4", b" 0 four"), "line 2: value 3 is 'four'"),
        (CLEAN.replace(b".", b","), "line 1: value 1 is '0,5'"),
        (b"3 4\n" + CLEAN, "line 2: the row has 3 values, where 4"),
        (b"4 3\n" + CLEAN, "row 4: the file is cut short"),
        (b"2 3\n" + CLEAN, "more follows the 2 rows"),
        (b"2 2\na 0.1 0.2\nb", "line 3: the row has 0 values"),
        (b"My vectors\n" + CLEAN, "line 1"),
        (b"0.5 1.5\n2.5 3.5\n", "no column of keys"),
    ],
)
def test_faults_are_placed(load, content, message):
    with pytest.raises(FormatError, match=message):
        load(content)


def test_gloves_header_does_not_count_its_last_row(load):
    assert load(b"3 3\n" + CLEAN + b"<unk> 1 1 1\n").keys == ["cat", "dog", "owl", "<unk>"]
    with pytest.raises(FormatError, match="more follows the 3 rows"):
        load(b"3 3\n" + CLEAN + b"<unk> 1 1 1\nhen 1 1 1\n")


@pytest.mark.parametrize("header", ["3 3\n", ""])
@pytest.mark.parametrize("separator", " \t")
def test_a_tab_ends_a_key_that_has_spaces(load, header, separator):
    keys = ["route 66", "a b c d e 7", "web 2.0"]
    rows = [f"{key}\t{separator.join(map(str, row))}\n" for key, row in zip(keys, ROWS)]
    back = load("".join([header, *rows]).encode())
    assert back.keys == keys
    assert np.array_equal(back.matrix, ROWS)


@pytest.mark.parametrize("format", ["glove", "word2vec-text"])
def test_keys_with_spaces_are_written_on_request(fresh, format):
    keys = ["('1', '2')", "new york", "a  b"]
    write(Embeddings(keys, ROWS), path := fresh(), format, spaced_keys=True)
    assert read(path).keys == keys
    with pytest.raises(ValueError, match="cannot hold the key 'route 66'"):
        write(Embeddings(["route 66"], ROWS[:1]), path, format, spaced_keys=True)


def test_an_endless_line_is_refused(load):
    with pytest.raises(FormatError, match="line 4: the line is longer"):
        load(CLEAN + b"a" + b" 1" * 4_000_000)


def test_a_first_row_is_never_taken_for_a_header(fresh):
    write(Embeddings(["1", "a"], np.float32([[1], [2]])), path := fresh(), "glove")
    assert read(path).keys == ["1", "a"]


def test_the_projector_gets_vectors_and_labels(tmp_path):
    write(Embeddings(["new york", 7], np.float32([[0.5, 1], [2, -3]])), tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "0.5\t1\n2\t-3\n"
    assert (tmp_path / "a.metadata.tsv").read_text() == "new york\n7\n"
