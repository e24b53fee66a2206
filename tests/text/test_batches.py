import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.settings import TextSettings
from firth.text import Phrasebook, Tokenizer, encode, text_batches

BOOKS = (Phrasebook({("a", "b"): 1, ("b", "c", "a"): 1, ("b", "b"): 1}), Phrasebook({("a_b", "a"): 1}))
TOKENIZERS = [
    Tokenizer(),
    Tokenizer("spaces"),
    Tokenizer("tokens"),
    Tokenizer(phrases=BOOKS),
    Tokenizer("function", phrases=BOOKS, function=list),
]
texts = st.lists(st.sampled_from(["a ", "b ", "c ", "B", "-", "\n", "é,", "\u00a0", "\x01"])).map("".join)


def tokens_of(encoded):
    tokens = [encoded.words[word] for word in encoded.ids]
    assert sorted(encoded.words, key=repr) == sorted(set(tokens), key=repr)
    return [tokens[start:stop] for start, stop in itertools.pairwise(encoded.offsets)]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(texts=st.lists(texts, max_size=6))
def test_bulk_encoding_is_the_tokenizers(tiny_chunks, tokenizer, texts):
    with tiny_chunks(2):
        bulk = encode(texts, tokenizer)
    assert tokens_of(bulk) == tokens_of(encode(texts, tokenizer)) == [tokenizer(text) for text in texts]


@pytest.mark.parametrize("rows", [["A b", None, ["a", "b", 7], float("nan"), []], ["A b\ud83d", None]])
def test_token_lists_missing_values_and_broken_characters(tiny_chunks, rows):
    expected = [["a_b"], [], ["a_b", 7], [], []][: len(rows)]
    assert tokens_of(encode(rows, Tokenizer(phrases=BOOKS))) == expected
    with tiny_chunks(2):
        assert tokens_of(encode(rows, Tokenizer(phrases=BOOKS))) == expected


def test_batches_keep_empty_lines_and_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("firth.text.batches._BATCH_ROWS", 3)
    (tmp_path / "a.txt").write_bytes(b"a b\r\n\r\nc\r\n\r\n")
    (tmp_path / "a.csv").write_bytes(b'id,text\n1,"a\nb"\n2,\n')
    assert list(text_batches(tmp_path / "a.txt", TextSettings())) == [["a b", "", "c"], [""]]
    assert list(text_batches(tmp_path / "a.csv", TextSettings(column="text"))) == [["a\nb", ""]]
    assert list(text_batches([None, ["a"]], TextSettings())) == [[[], ["a"]]]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_text_with_no_place_to_split_is_refused(monkeypatch, tiny_chunks, tokenizer):
    monkeypatch.setattr("firth.text.chunks._LONGEST_RUN", 100)
    with tiny_chunks(10), pytest.raises(ValueError, match="no place to split"):
        encode(["a" * 200], tokenizer)
