"""A student's check of the lesson: each result is worked out again from the digits that the page shows."""

import re
from urllib.parse import urlencode

import numpy as np
import pytest
from scipy.special import expit, softmax

from firth.web.lesson import lesson

SENTENCES = {
    "worked": "the cat sat on the mat",
    "shortest": "hello world",
    "longest": "жук їсть ґанок і " + " ".join(f"слово{i % 17}" for i in range(20)),
}


class Student:
    def __init__(self, page):
        self.page = page

    def turn_to(self, step):
        self.page.locator(f".segment[href*='step={step}&']").dispatch_event("click")

    def table(self, number):
        """The numbers of each row, with NaN for a dash, and without signs such as × and =."""
        script = "table => [...table.tBodies[0].rows].map(row => [...row.cells].map(td => td.textContent))"
        rows = self.page.locator("figure table").nth(number).evaluate(script)
        self.names = [row[0] for row in rows]
        return [[as_number(text) for text in row[1:] if re.fullmatch(r"–|−?[\d.,]+", text)] for row in rows]

    def columns(self, number):
        return np.array(self.table(number)).T

    def numbers(self, selector):
        text = self.page.locator(f"figure {selector}").first.text_content()
        return [as_number(found) for found in re.findall(r"−?\d+\.\d+", text)]


def as_number(text):
    return np.nan if text == "–" else float(text.replace("−", "-").replace(",", ""))


def close(shown, worked_out, within):
    np.testing.assert_allclose(shown, worked_out, rtol=0, atol=within)


@pytest.fixture(scope="module")
def address(serve):
    return serve(lesson(SENTENCES["worked"]))


@pytest.mark.parametrize("sentence", SENTENCES.values(), ids=SENTENCES)
def test_every_number_follows_from_the_page(visit, address, sentence):
    student = Student(visit(address + "#" + urlencode({"sentence": sentence})))
    for check in tfidf, svd, forward_and_back, negative_sampling, huffman_tree, trained_scores:
        check(student)


def tfidf(student):
    student.turn_to("tfidf")
    *counts, holding, rarity = np.array(student.table(0))
    lengths, *weights = student.columns(1)
    close(holding, np.count_nonzero(counts, axis=0), 0)
    close(rarity, 1 + np.log((1 + 3) / (1 + holding)), 0.001)
    close(lengths, np.linalg.norm(counts * rarity, axis=1), 0.003)
    close(weights, (counts * rarity).T / lengths, 0.001)


def svd(student):
    student.turn_to("svd")
    strengths, places, rows, directions = (np.array(student.table(i)) for i in range(4))
    close(places, rows @ directions, 0.01)
    close(strengths[:2, 0], np.linalg.norm(places, axis=0), 0.02)


def forward_and_back(student):
    student.turn_to("scores")
    hidden, (*outputs, scores) = np.array(student.numbers(".note")), student.columns(0)
    close(scores, hidden @ outputs, 0.001)
    student.turn_to("gradient")
    guess, truth, gradient = student.columns(0)
    close(guess / softmax(scores), 1, 0.005)
    close(gradient, guess - truth, 0.0011)
    student.turn_to("update")
    _, after, loss, _ = student.numbers(".statement")
    close(loss, -np.log(guess @ truth), 0.01)
    inputs, outputs = student.columns(0).T, student.columns(1).T
    close(outputs[:, 3:6], np.outer(gradient, hidden), 0.001)
    centre = np.abs(inputs[:, 3:6]).sum(axis=1).argmax()
    close(inputs[centre, 3:6], gradient @ outputs[:, :3], 0.002)
    for table in inputs, outputs:
        close(table[:, 6:], table[:, :3] - 0.5 * table[:, 3:6], 0.001)
    close(after, softmax(outputs[:, 6:] @ inputs[centre, 6:]) @ truth, 0.001)


def negative_sampling(student):
    student.turn_to("negative")
    counts, weights, chances = np.array(student.table(0))
    close(weights, np.where(np.isnan(chances), np.nan, counts**0.75), 0.001)
    close(chances, weights / np.nansum(weights), 0.001)
    labels, *rows, scores, sigmoids, losses, gradient = student.columns(1)
    close(scores, np.array(student.numbers("h2:has-text('h =')")) @ rows, 0.001)
    close(sigmoids, expit(scores), 0.001)
    close(losses, -np.log(np.where(labels, sigmoids, 1 - sigmoids)), 0.003)
    close(gradient, sigmoids - labels, 0.0011)
    close(student.numbers(".statement")[-1], losses.sum(), 0.01)


def huffman_tree(student):
    student.turn_to("huffman")
    *rows, scores, up, down = student.columns(0)
    close(scores, np.array(student.numbers("h2:has-text('h =')")) @ rows, 0.001)
    close([up, down], expit([scores, -scores]), 0.001)
    *turns, chance = student.numbers(".statement")
    assert set(turns) <= {*up, *down}
    close(chance, np.prod(turns), 0.001)
    mean_forks = student.table(1)[1][1]
    words, shares = student.columns(2)
    assert words.sum() == 100_000
    close(mean_forks, np.array(student.names, int) @ shares, 0.05)


def trained_scores(student):
    student.turn_to("transform")
    matrix, inverse, table = (np.array(student.table(i)) for i in range(3))
    centre = student.names.index(student.page.text_content(".token.centre"))
    scores, cosines, inputs, outputs, moved_inputs, moved_outputs = np.hsplit(table, 6)
    close(moved_inputs, inputs @ matrix, 0.001)
    close(moved_outputs, outputs @ inverse.T, 0.001)
    for side, (rows, others) in enumerate([(inputs, outputs), (moved_inputs, moved_outputs)]):
        close(scores[:, side], others @ rows[centre], 0.015)
        units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        close(cosines[:, side], units @ units[centre], 0.01)
