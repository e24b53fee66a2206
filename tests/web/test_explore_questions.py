"""The explorer answers the question that its fields show, and says what it left out or guessed."""

import dataclasses
from urllib.parse import urlencode

import numpy as np
import pytest

import firth
from firth.formats import Embeddings, NgramTable
from firth.web.explorer import explorer

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def address(serve, held):
    return serve(explorer(held, "topics", "unused"))


@pytest.fixture
def explore(serve, visit):
    """Opens a view on a few keys with random rows."""

    def open_keys(keys, width=1280, **parameters):
        matrix = np.random.default_rng(0).normal(size=(len(keys), 8)).astype(np.float32)
        site = explorer(Embeddings(keys, matrix), "keys", "unused")
        return visit(f"{serve(site)}#{urlencode(parameters)}", width)

    return open_keys


def follow(page, **parameters):
    page.goto(f"{page.url.split('#')[0]}#{urlencode(parameters)}")
    page.wait_for_selector("main[aria-busy=false]")


def test_dropped_parts_of_a_word_are_shown(explore):
    first, second = "an anti-Brexit protest", "an anti-Vietnam protest"
    page = explore(["an", "anti", "protest"], view="sentences", first=first, second=second)
    expect(page.locator(".strips a")).to_have_text(["an", "anti", "protest"] * 2)
    expect(page.locator(".strips s")).to_have_text(["Brexit", "Vietnam"])
    expect(page.locator(".verdict")).to_contain_text("But for the words that were left out")


def test_ids_in_sentences_and_in_the_search(explore):
    page = explore([1001, 1002, 1238], view="sentences", first="1001, 1002", second="1238,1001")
    expect(page.locator(".strips a")).to_have_text(["1001", "1002", "1238", "1001"])
    expect(page.locator(".strips s")).to_have_count(0)
    page.keyboard.type("/123")
    expect(page.locator("#found li")).to_have_text(["1238"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is not in the vocabulary")


def test_order_matters_to_a_phrase_model(serve, visit):
    corpus = [f"word{i % 90} new york word{i % 70} word{i % 50} word{i % 30}" for i in range(30)]
    corpus += [" ".join(f"word{i}" for i in range(2000)), "york and new"]
    model = firth.train(corpus, dim=4, epochs=1, min_count=1, phrases=1, threads=1)
    question = urlencode({"view": "sentences", "first": "new york", "second": "york new"})
    page = visit(f"{serve(explorer(model.embeddings, 'phrases', 'unused'))}#{question}")
    expect(page.locator(".strips a")).to_have_text(["new_york", "york", "new"])
    expect(page.locator(".verdict")).to_contain_text("makes or breaks a phrase")


def test_asking_again_asks_again(serve, visit, held):
    document, questions = explorer(held, "topics", "unused")
    failures, analogy = [OSError("the disk is away")], questions["analogy"]

    def fails_once(a, b, c):
        if failures:
            raise failures.pop()
        return analogy(a, b, c)

    page = visit(serve((document, questions | {"analogy": fails_once})) + "#view=analogies")
    expect(page.get_by_role("alert")).to_have_text("The disk is away")
    entries = page.evaluate("history.length")
    page.get_by_role("button", name="Solve").click()
    expect(page.locator(".equation")).to_contain_text("queen")
    assert page.evaluate("history.length") == entries


def test_fields_and_answers_agree(visit, address):
    page = visit(address + "#view=analogies")
    page.fill("[name=a]", "dog")
    page.get_by_role("link", name="man → king").click()
    expect(page.locator("[name=a]")).to_have_value("man")
    for view, button, heading in ("senses", "Auto", "Senses of piano"), ("map", "100", "Around piano"):
        follow(page, view=view, word="bank", count=20)
        page.fill("[name=word]", "piano")
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("h1")).to_have_text(heading)
        page.fill("[name=word]", "half typed")
        page.go_back()
        expect(page.locator("[name=word]")).to_have_value("bank")


def test_a_suggestion_asks_the_corrected_question(visit, address):
    page = visit(address)
    for field, question in [
        ("word", {"view": "neighbours"}),
        ("b", {"view": "analogies", "a": "dog"}),
        ("word", {"view": "senses", "by": "lists"}),
        ("word", {"view": "map", "count": 20}),
    ]:
        follow(page, **question, **{field: "Gutiar "})
        wrong = page.url
        page.get_by_role("alert").get_by_role("link", name="guitar", exact=True).click()
        expect(page.locator(".canvas")).to_be_visible()
        assert page.url == wrong.replace("Gutiar+", "guitar")


def test_a_guessed_word_is_marked_in_every_view(serve, visit, held):
    ngrams = NgramTable(3, 3, 4, np.arange(4, dtype=np.int32), np.eye(4, 32, dtype=np.float32))
    page = visit(serve(explorer(dataclasses.replace(held, ngrams=ngrams), "subwords", "unused")))
    for question in [
        {"view": "analogies", "c": "gutiar"},
        {"view": "senses", "word": "gutiar"},
        {"view": "senses", "by": "lists", "second": "piano, gutiar"},
        {"view": "map", "word": "gutiar", "count": 20},
        {"view": "sentences", "first": "dog bites gutiar"},
    ]:
        follow(page, **question)
        assert page.inner_text(".guessed").endswith("guessed from character n-grams: “gutiar”")
    follow(page, view="analogies")
    expect(page.locator(".guessed")).to_have_count(0)


def test_blank_and_long_keys_are_seen_and_reached(explore, check_layout):
    long = "x" * 85 + "/last"
    page = explore(["cat", "cat ", " ", "\n", long], 360, word="cat")
    for name in "cat␣", "␣", "⟨U+000A⟩", long:
        page.locator(".canvas").get_by_role("link", name=name, exact=True).last.click()
        expect(page.locator("h1")).to_have_text(name)
        check_layout(page)
    expect(page.locator(".label.strong")).to_contain_text("last")
    follow(page, view="senses", word="cat␣")
    page.get_by_role("button", name="Group").click()
    expect(page.locator(".label.strong")).to_have_text("cat␣")
