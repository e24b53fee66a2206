import json
import subprocess
import sys
import tracemalloc
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.settings import TextSettings
from firth.text import Phrasebook, Tokenizer

words = Tokenizer()
NEW_YORK = (Phrasebook({("new", "york"): 20.0}), Phrasebook({("new_york", "of", "old"): 11.5}))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't pay $3.14 in New_York!", "don't pay 3.14 in new_york"),
        ("well-known, 1,000; (U.S.A.) 'quoted' ___ _x_", "well known 1,000 u.s.a quoted _x_"),
        ("no\u00a0break\u3000space\ttab\0nul", "no break space tab nul"),
        ("हिन्दी भाषा தமிழ் مُحَمَّد น้ำ ภาษาไทย", "हिन्दी भाषा தமிழ் مُحَمَّد น้ำ ภาษาไทย"),
        ("צה\"ל ג' ۱۲۳ می\u200cروم", "צה\"ל ג' ۱۲۳ می\u200cروم"),
        ("don’t ‘go’ don´t п'ять п’ять пʼять", "don't go don't п'ять п'ять п'ять"),
        ("İNEK I\u0307nek i\u0307nek", "inek inek inek"),
        ("Oui\u202f! «\u202fnon\u202f» M.\u202fRoy\u202f: 5\u202fkm", "oui non m roy 5 km"),
        ("C, C++; (C#) F#. C/C++ C++-based Na+ .NET C#/.NET", "c c++ c# f# c c++ c++ based na+ .net c# .net"),
        ("a+b x+=1 page#top #tag so...net", "a b x 1 page top tag so net"),
        ("COVID-19, SKU-7/A. GPT-3.5 5-HT B-52’s", "covid-19 sku-7/a gpt-3.5 5-ht b-52's"),
        ("so--SARS\u2011CoV\u20112 1990s-era AB-1,AB-2", "so sars-cov-2 1990s-era ab-1 ab-2"),
        ("and/or 2020-01-05 1/2 a-b-c-d-e-f-g-h-1", "and or 2020 01 05 1 2 a b c d e f g h 1"),
        ("https://example.org/2020/my-post-2 /lib/x86-64", "https example.org 2020 my post 2 lib x86 64"),
        ("1,000,000.5 10,00,000 3,14 1.000,50 Rs1,000", "1,000,000.5 10,00,000 3,14 1.000,50 rs1,000"),
        ("1001,1002 1,2,3 12;13 1.5,2.5", "1001 1002 1 2 3 12 13 1.5 2.5"),
        ("won🎉🎉 👨‍👩‍👧👍🏽 🇫🇷🇺🇦 Acme™ ©", "won 🎉 🎉 👨‍👩‍👧 👍🏽 🇫🇷 🇺🇦 acme"),
        ("❤ ❤\ufe0f 1\u20e3#\ufe0f\u20e3", "❤\ufe0f ❤\ufe0f 1\ufe0f\u20e3 #\ufe0f\u20e3"),
        ("中文 カタカナ 한국어", "中 文 カタカナ 한국어"),
        ("ΟΔΟΣ...ΚΑΙ İyi", "οδος και iyi"),
        ("hy\u00adphen word\u200e \ufeffmark 😀 — …", "hyphen word mark 😀"),
    ],
)
def test_words(text, tokens):
    assert words(text) == unicodedata.normalize("NFC", tokens).split()


def test_composed_and_decomposed_letters_are_one_spelling():
    assert words("Café Cafe\u0301") == ["café", "café"]
    assert words.normalize("CAFE\u0301") == "café"


@settings(max_examples=500)
@given(st.text("abZé19_.,:;'’- \n\u0301!(“カ中", max_size=12))
def test_version_1_agrees_with_another_reading_of_the_standard(text):
    # The regex package's own boundaries look past combining marks in some rules only.
    text = regex.sub(r"(?<!\p{L})\u0301+|\u0301+(?![\p{L} ])", "", text)
    segments = regex.split(r"(?V1w)\b", text)
    expected = [
        unicodedata.normalize("NFC", part) for part in segments if regex.search(r"[\p{L}\p{N}]", part)
    ]
    assert Tokenizer(lowercase=False, version=1)(text) == expected


@settings(max_examples=300)
@given(
    st.text() | st.text("aİ1,.-/+#’ʼ\u202f\u0301\ufe0f\u20e3\u200d❤🎉 "), st.sampled_from(["words", "spaces"])
)
def test_a_token_is_its_own_normal_form(text, kind):
    tokenizer = Tokenizer(kind)
    assert [tokenizer.normalize(token) for token in tokenizer(text)] == tokenizer(text)


def test_a_narrow_space_stays_within_a_number_and_before_a_mongolian_suffix():
    assert words("10\u202f000\u202f€ ᠨᠣᠮ\u202fᠤᠨ") == ["10\u202f000", "ᠨᠣᠮ\u202fᠤᠨ"]


@pytest.mark.parametrize(
    ("query", "key"),
    [("U.S.", "u.s"), ("Don’t", "don't"), ("C++", "c++"), ("«Oui»", "oui"), ("Well-Known", "well-known")],
)
def test_a_query_is_read_as_its_text_was(query, key):
    assert words.normalize(query) == key


def test_a_record_without_a_version_keeps_the_first_rules():
    first = Tokenizer.from_json({"kind": "words", "lowercase": True, "phrases": []})
    assert first("Don’t B-52 C++ 🎉 İ 1,2,3") == ["don’t", "b", "52", "c", "i\u0307", "1,2,3"]
    assert [first.normalize(query) for query in ("Don’t", "C++", "U.S.")] == ["don’t", "c++", "u.s."]
    assert Tokenizer.from_json(first.to_json()) == first == Tokenizer.of(TextSettings(tokenizer="uax29"))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("unit", ["1,", "a.", "a1", "a_"])
def test_a_token_of_very_many_parts_takes_memory_in_proportion(unit, version):
    tokenizer, text = Tokenizer(version=version), unit * 30_000
    tokenizer("compile first")
    tracemalloc.start()
    tokenizer(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * len(text)


def test_a_long_run_of_underscores_is_no_word():
    assert words("_" * 300_000 + " a") == ["a"]


def test_spaces_keeps_punctuation_and_tokens_keeps_case():
    assert Tokenizer("spaces")("Hello,\u00a0World!\r\n") == ["hello,", "world!"]
    assert Tokenizer("tokens")("Hello, World!") == ["Hello,", "World!"]
    assert Tokenizer("tokens").normalize("King") == "King"


def test_phrases_apply_to_texts_and_queries_but_not_across_lines():
    tokenizer = Tokenizer(phrases=NEW_YORK)
    assert tokenizer("In New York of old, new\nYork") == ["in", "new_york_of_old", "new", "york"]
    assert tokenizer.normalize("New York") == "new_york"
    assert tokenizer.normalize("Old York") == "old york"


def test_json_round_trip():
    tokenizer = Tokenizer("spaces", False, (*NEW_YORK, Phrasebook({(1, 2): 0.7}, "+")))
    assert Tokenizer.from_json(json.loads(json.dumps(tokenizer.to_json()))) == tokenizer


@pytest.mark.parametrize(
    "damage",
    [
        {"kind": "letters"},
        {"kind": ["words"]},
        {"lowercase": "yes"},
        {"version": 3},
        {"phrases": None},
        {"phrases": [{"delimiter": "_", "phrases": [["a"]], "scores": [1]}]},
        {"phrases": [{"delimiter": "_", "phrases": [["a", ["b"]]], "scores": [1]}]},
        {"phrases": [{"delimiter": "_", "phrases": [["a", "b"]], "scores": []}]},
    ],
)
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(ValueError, match="tokeniser"):
        Tokenizer.from_json(words.to_json() | damage)


def test_a_function_is_recorded_as_needed():
    tokenizer = Tokenizer("function", function=list)
    assert tokenizer("Ab c") == ["a", "b", "c"]
    loaded = Tokenizer.from_json(tokenizer.to_json())
    assert loaded.normalize("King") == "king"
    with pytest.raises(ValueError, match="give the function again"):
        loaded("text")


@pytest.mark.parametrize("function", [str.upper, len, lambda text: [1]])
def test_a_function_must_return_a_list_of_strings(function):
    with pytest.raises(ValueError, match="tokeniser must return"):
        Tokenizer("function", function=function)("text")


def test_queries_load_nothing_heavy():
    program = (
        "import sys; from firth.text import Key, Tokenizer, encode, ngram_buckets;"
        "Tokenizer().normalize('King'); encode(['a b'], Tokenizer()); ngram_buckets(['a'], 3, 6, 9);"
        "print({'numba', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
