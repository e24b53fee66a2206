"""Recommendations, and the defaults that suit items."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.training import recommending

KINDS = [
    {"architecture": architecture, **kind}
    for architecture in ("skipgram", "cbow")
    for kind in ({}, {"objective": "hierarchical"}, {"objective": "softmax"}, {"subwords": (3, 4)})
]
some_items = st.lists(st.integers(0, 70), max_size=12)


@pytest.fixture(scope="module")
def baskets():
    """Each basket keeps to one of six aisles. Items 30 to 39 are in aisle 3, and 30 sells best there."""
    random, shares = np.random.default_rng(0), np.arange(10, 0, -1) / 55
    aisles = random.integers(6, size=900)
    return [(10 * aisle + random.choice(10, 5, replace=False, p=shares)).tolist() for aisle in aisles]


@pytest.fixture(scope="module")
def of_sets(baskets):
    return firth.train(baskets, ordered=False, dim=16, threads=1)


@pytest.fixture(scope="module")
def in_order(baskets):
    return firth.train(baskets, dim=16, threads=1)


def discounted_prediction(model, items):
    counts = dict(zip(model.vectors.words, model.vectors.counts))
    weights = {item: chance / counts[item] ** 0.2 for item, chance in model.predict(items, k=60)}
    return pytest.approx({item: weight / sum(weights.values()) for item, weight in weights.items()}, rel=1e-3)


def items_of(answer):
    return [item for item, _ in answer]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: "-".join(map(str, kind.values())))
def test_every_kind_of_model_recommends_what_it_predicts(kind, baskets):
    named = [[f"sku{item:02}" for item in basket] for basket in baskets]
    model, basket = firth.train(named, ordered=False, dim=16, threads=1, **kind), ["sku31", "sku35"]
    assert {item[3] for item in items_of(model.recommend(basket, k=5))} == {"3"}
    assert dict(model.recommend(basket, k=60, repeats=True)) == discounted_prediction(model, basket)


def test_recent_items_weigh_more_only_where_there_is_an_order(in_order, of_sets):
    forward, backward = dict(in_order.recommend([11, 41])), dict(in_order.recommend([41, 11]))
    assert forward[40] > 1.05 * backward[40]
    assert backward[10] > 1.05 * forward[10]
    assert dict(of_sets.recommend([11, 41])) == pytest.approx(dict(of_sets.recommend([41, 11])))
    assert dict(in_order.recommend({11, 41}, k=60, repeats=True)) == discounted_prediction(in_order, [11, 41])


@given(some_items, st.none() | some_items, some_items, st.integers(1, 80), st.booleans())
def test_an_answer_is_the_best_of_what_is_allowed(of_sets, items, among, exclude, k, repeats):
    everything = of_sets.recommend(items, k=60, repeats=True)
    barred = {*exclude, *([] if repeats else items)}
    allowed = [pair for pair in everything if pair[0] not in barred and (among is None or pair[0] in among)]
    assert of_sets.recommend(items, k, repeats, among=among, exclude=exclude) == allowed[:k]
    assert sum(chance for _, chance in everything) == pytest.approx(1, abs=1e-4)


@given(st.lists(some_items, min_size=1, max_size=9))
def test_a_batch_in_small_blocks_answers_as_single_queries_do(in_order, queries):
    singly = [in_order.recommend(query, k=60) for query in queries]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recommending, "_rows_at_a_time", lambda _: 2)
        together = in_order.recommend(queries, k=60)
    assert list(map(dict, together)) == [pytest.approx(dict(answer), rel=1e-3) for answer in singly]


@pytest.mark.parametrize("items", [[], [999], "never sold"])
def test_with_no_known_item_the_most_popular_are_given(items, of_sets, baskets):
    sold = np.bincount(np.ravel(baskets))
    assert of_sets.recommend(items, k=1) == [(sold.argmax(), pytest.approx(sold.max() / sold.sum()))]


def test_ids_match_as_numbers_or_as_text_and_unknown_ones_are_passed_over(in_order):
    answer = in_order.recommend([31], exclude=[30])
    assert in_order.recommend(["31", 999], exclude=["30"]) == in_order.recommend(31, exclude=30) == answer
    assert in_order.recommend(np.array([[31]]), exclude=np.array([30])) == [answer]


@pytest.mark.parametrize(("items", "k", "cause"), [([1], 0, "k must"), ([1.5], 3, "string or an integer")])
def test_a_bad_query_is_named(items, k, cause, of_sets):
    with pytest.raises(ValueError, match=cause):
        of_sets.recommend(items, k)


def test_recommending_loads_no_compiler(of_sets, tmp_path):
    of_sets.save(tmp_path / "shop.firth")
    code = "import sys, firth; firth.Model.load(sys.argv[1]).recommend([1]); sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, tmp_path / "shop.firth"], check=True)


def test_habits_are_measured_and_kept(in_order, tmp_path):
    random = np.random.default_rng(0)
    steps = random.choice([1, 7, 19, 42], (400, 12), p=[0.4, 0.2, 0.2, 0.2])
    rounds = np.tile(steps.cumsum(axis=1) % 301, 2)  # everyone buys the same again, twelve items later
    firth.train(rounds.tolist(), dim=16, epochs=10, threads=1).save(tmp_path / "rounds.firth")
    model = firth.Model.load(tmp_path / "rounds.firth")
    assert model.recommender.habits.fading < 0.6 < in_order.recommender.habits.fading
    assert model.settings.window < in_order.settings.window
    latest, *_, oldest = model.recommender.habits.returns
    assert latest < 1 < 2 < oldest
    past = rounds[0, :12].tolist()
    again, plain = (dict(model.recommend(past[start:], k=301, repeats=True)) for start in (0, 1))
    assert again[past[0]] > 2 * plain[past[0]]


@pytest.mark.parametrize(
    ("corpus", "arguments", "of_items"),
    [
        ([[1, 2, 3]], {}, True),
        ([["85123A", "SKU-104", "POST"]], {}, True),
        (["85123 22423 84997B"], {}, True),
        ([["milk", "tea", "jam"]], {"ordered": False}, True),
        ([["in", "1984", "we"]], {}, False),
        (["h2o and co2"], {}, False),
        ([["h2o", "and", "co2"]], {}, False),
    ],
)
def test_ids_and_sets_get_the_defaults_of_items_and_words_do_not(corpus, arguments, of_items):
    settings = firth.train(corpus * 5, dim=4, epochs=1, **arguments).settings
    assert (settings.negative, settings.learning_rate) == ((15, 0.03) if of_items else (5, 0.06))


def test_given_settings_hold_for_items_and_in_further_training(baskets):
    own = {"window": 5, "negative": 5, "sample": 0.01, "weight_decay": 1}
    model = firth.train(baskets, dim=4, epochs=1, **own).train(baskets)
    assert {name: getattr(model.settings, name) for name in own} == own
