import io
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth.settings import TextSettings
from firth.text import text_batches
from firth.text.files import can_cut
from firth.text.wrapping import Wrapping, find_wrapping, unwrap

ENGLISH = [
    "a",
    "slow",
    "river",
    "ran",
    "past",
    "the",
    "well-known",
    "mill",
    "where",
    "grey",
    "herons",
    "waited",
    "until",
    "late",
    "evening",
]
UKRAINIAN = [
    "повільна",
    "річка",
    "текла",
    "повз",
    "старий",
    "млин",
    "де",
    "сірі",
    "чаплі",
    "чекали",
    "аж",
    "до",
    "пізнього",
    "вечора",
]


def sentences(count, words=ENGLISH, lengths=(4, 25), seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.choices(words, k=draw.randint(*lengths))).capitalize() + "." for _ in range(count)]


def paragraphs(words=ENGLISH):
    return [" ".join(sentences(1 + seed % 7, words, seed=seed)) for seed in range(40)]


def wrapped(texts, width=70, gap="\n\n", **options):
    return gap.join(textwrap.fill(text, width, **options) for text in texts)


def bare(texts):
    return [text.lower().replace(".", "") for text in texts]


@pytest.fixture
def read(sentences_of, tmp_path):
    def file(text, **settings):
        (path := tmp_path / "a.txt").write_text(text, "utf-8", newline="")
        return sentences_of(firth.read_corpus(path, min_count=1, tokenizer="spaces", **settings))

    return file


@pytest.mark.parametrize("texts", [paragraphs(), paragraphs(UKRAINIAN), bare(paragraphs())])
@pytest.mark.parametrize(
    "layout", [{}, {"width": 40}, {"width": 120}, {"gap": "\n \n\n"}, {"subsequent_indent": "  "}]
)
def test_wrapped_prose_reads_as_unwrapped(read, texts, layout):
    with pytest.warns(UserWarning, match=r"a\.txt.*--no-unwrap"):
        found = read(wrapped(texts, **layout).replace("\n", "\r\n"))
    assert found == [text.lower().split() for text in texts]


@pytest.mark.filterwarnings("ignore:joined the lines")
def test_paragraphs_need_no_blank_lines(read):
    expected = [text.lower().split() for text in paragraphs()]
    assert read(wrapped(paragraphs(), gap="\n", initial_indent="   ")) == expected
    # With no indent either, a last line that happens to be full cannot be told from any other.
    assert sum(found in expected for found in read(wrapped(paragraphs(), gap="\n"))) >= 0.7 * len(expected)


@pytest.mark.filterwarnings("ignore:joined the lines")
def test_short_first_lines_and_dialogue_hide_no_margin(read):
    texts = [" ".join(sentences(2, lengths=(19, 22), seed=seed)) for seed in range(30)]
    pages = [wrapped([text], initial_indent=" " * 40).lstrip() + "\n\nYes?" * 6 for text in texts]
    expected = [line.lower().split() for text in texts for line in (text, *["Yes?"] * 6)]
    assert read("\n\n".join(pages)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        paragraphs(),
        sentences(300),
        sentences(300, lengths=(11, 13)),
        bare(sentences(300)),
        bare(sentences(300, lengths=(12, 12))),
        bare(sentences(300, lengths=(11, 13))),
        [line[:70] for line in bare(sentences(300, lengths=(20, 30)))],
        [textwrap.shorten(line, 70, placeholder="") for line in bare(sentences(300, lengths=(20, 30)))],
        [line[:-1] + "," for line in sentences(300, lengths=(8, 9))],
        textwrap.wrap(" ".join(f"sku{n**3 % 9973}" for n in range(3000))),
        [line for n, text in enumerate(bare(paragraphs())) for line in (f"part {n}", text + ".")],
    ],
    ids=[
        "paragraphs",
        "sentences",
        "even",
        "bare",
        "fixed",
        "nearly-fixed",
        "clipped",
        "shortened",
        "verse",
        "items",
        "headed",
    ],
)
def test_records_stay_lines(lines):
    assert find_wrapping("\n".join(lines)) is None
    assert find_wrapping("".join(line + "\n" * (1 + (n % 9 == 0)) for n, line in enumerate(lines))) is None


@pytest.mark.filterwarnings("ignore:joined the lines")
def test_lists_and_long_lines_among_prose_stay_lines(read):
    found = read(wrapped(paragraphs()) + "\n\nred apples\nripe pears\n" + "far " * 50 + "\nthe end")
    assert found[-4:] == [["red", "apples"], ["ripe", "pears"], ["far"] * 50, ["the", "end"]]


@pytest.mark.filterwarnings("error")
def test_the_setting_decides_either_way(read, sentences_of):
    text = wrapped(paragraphs())
    assert read(text, unwrap=False) == [line.lower().split() for line in text.splitlines() if line]
    assert read("a b\nc\n\nd e", unwrap=True) == [["a", "b", "c"], ["d", "e"]]
    corpus = firth.read_corpus(["a b\r\nc", "d e"], min_count=1, unwrap=True)
    assert sentences_of(corpus) == [["a", "b", "c"], ["d", "e"]]


@pytest.mark.filterwarnings("ignore:joined the lines")
def test_each_file_is_judged_alone_and_rows_stay_lines(sentences_of, tmp_path):
    (tmp_path / "a.txt").write_text(text := wrapped(paragraphs()))
    (tmp_path / "b.txt").write_text("\n".join(sentences(100)))
    assert len(sentences_of(firth.read_corpus(tmp_path, min_count=1))) == len(paragraphs()) + 100
    assert list(text_batches(tmp_path / "a.txt", TextSettings())) == [text.splitlines()]


def test_wrapped_prose_is_not_cut_into_parts():
    data = wrapped(paragraphs()).encode()
    assert not can_cut("a.txt", io.BytesIO(data), TextSettings())
    assert can_cut("a.txt", io.BytesIO(data), TextSettings(unwrap=False))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 1500), st.sampled_from([Wrapping(), Wrapping(70), Wrapping(70, blank_lines=False)]))
def test_the_size_of_the_blocks_changes_nothing(size, wrapping):
    text = wrapped(paragraphs()[:6]) + "\n" + wrapped(paragraphs()[:6], gap="\n")
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    assert "".join(unwrap(blocks, wrapping)) == "".join(unwrap([text], wrapping))
