import itertools

import numpy as np
import pytest

import firth
from firth.findings.dealing import chance_distance, permutation_tests
from firth.progress import silent

QUICK = {"dim": 16, "epochs": 8, "sample": 0, "threads": 1}


def sentences(seed, count=600, topics="abcdefgh"):
    """Each is eight of the ten words of one topic."""
    rng = np.random.default_rng(seed)
    return [[f"{topic}{n}" for n in rng.integers(10, size=8)] for topic in rng.choice(list(topics), count)]


def swapped(corpus):
    return [[{"a0": "b0", "b0": "a0"}.get(word, word) for word in sentence] for sentence in corpus]


def write(folder, texts):
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text("\n".join(map(" ".join, text)))
    return folder


def p_values(uses):
    return permutation_tests(uses.__getitem__, np.arange(len(uses)), 0.05, 0, silent)


def test_the_words_that_changed_are_found():
    found = firth.changes(first := sentences(0), swapped(sentences(1)), **QUICK)
    assert (len(found), found.unit) == (80, "sentence")
    assert {change.word for change in found[:2] if change.significant} == {"a0", "b0"}
    assert found[1].distance > 10 * max(found[1].chance, found[2].distance)
    (change,) = (change for change in found if change.word == "a0")
    assert ({word[0] for word in change.first}, {word[0] for word in change.second}) == ({"a"}, {"b"})
    assert change.counts[0] == sum(sentence.count("a0") for sentence in first)


def test_parts_of_unequal_size_do_not_differ_and_a_seed_repeats():
    found = firth.changes(sentences(0, 300), sentences(1, 3000), **QUICK)
    assert not any(change.significant for change in found)
    assert found == firth.changes(sentences(0, 300), sentences(1, 3000), **QUICK | {"threads": 2})


def test_files_are_dealt_whole(tmp_path):
    """Every file has a topic of its own, which colours the words that they all share."""
    files = [
        [[*sentence, "x", "y"] for sentence in sentences(seed, 100, topic)]
        for seed, topic in enumerate("aaaabbccdd" + "aabbbbccdd")
    ]
    folders = write(tmp_path / "first", files[:10]), write(tmp_path / "second", files[10:])
    (tmp_path / "first" / "empty.txt").touch()
    by_file = firth.changes(folders[0].glob("*"), folders[1], words=["X", "y"], **QUICK)
    assert (by_file.unit, min(change.p for change in by_file) > 0.2) == ("file", True)
    by_sentence = firth.changes(*folders, words=["x", "y"], unit="sentence", **QUICK)
    assert all(change.significant for change in by_sentence)


@pytest.mark.parametrize(("m", "n", "noise"), [(30, 30, 1), (10, 100, 1), (15, 60, 3)])
def test_p_is_uniform_when_nothing_changed(m, n, noise):
    rng, scales = np.random.default_rng(0), 1 / np.arange(1, 21)
    p = p_values(
        [(noise * scales * rng.normal(size=(m, 20)), scales * rng.normal(size=(n, 20))) for _ in range(400)]
    )
    assert 0.43 < np.mean(p < 0.5) < 0.57
    assert 0.02 < np.mean(p < 0.05) < 0.09


def test_a_strong_change_is_not_lost_among_many_weak_ones():
    rng = np.random.default_rng(0)
    few = [(rng.normal(size=(3, 2)), rng.normal(9, size=(4, 2))) for _ in range(100)]  # p is 1/35
    same = [(np.ones((3, 2)), np.ones((3, 2)))] * 300
    strong = rng.normal(size=(20, 2)), rng.normal(9, size=(20, 2))
    assert p_values([strong, *few, *same])[0] < 0.05 / 401


def test_p_and_chance_are_those_of_all_dealings():
    uses = np.random.default_rng(0).normal(size=(8, 3)) + np.repeat([[0], [9]], 4, axis=0)
    hands = [np.isin(range(8), hand) for hand in itertools.combinations(range(8), 4)]
    distances = [np.square(uses[hand].mean(axis=0) - uses[~hand].mean(axis=0)).sum() for hand in hands]
    assert chance_distance(uses[:4], uses[4:]) == pytest.approx(np.mean(distances))
    assert p_values([(uses[:4], uses[4:])] * 50).mean() == pytest.approx(2 / 70, rel=0.15)
    assert p_values([(np.ones((4, 3)), np.ones((9, 3)))]).tolist() == [1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fdr": 5}, "fdr must be"),
        ({"unit": "file"}, "several files"),
        ({"at_least": 1000}, "no word occurs 1000 times"),
        ({"at_least": 1000, "words": "a1"}, "unlike 'a1'"),
        ({"dims": 3}, "did you mean 'dim'"),
        ({"second": []}, "empty"),
        ({"second": ["a0 a1"]}, "texts throughout"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(ValueError, match=message):
        firth.changes(**{"first": sentences(0, 200), "second": sentences(1, 200)} | QUICK | arguments)


def test_the_command(cli, tmp_path):
    first = write(tmp_path / "first", [sentences(0), sentences(1)])
    second = write(tmp_path / "second", [swapped(sentences(2)), swapped(sentences(3))])
    arguments = "changes", first, second, "--dim", 16, "--epochs", 5
    result = cli(*arguments)
    assert (result.out, "no p-value can be below 0.33" in result.err) == ("", True)
    assert {row["word"] for row in cli(*arguments, "--unit", "sentence", "--json").json[:2]} == {"a0", "b0"}


def test_neighbours_recur_as_far_as_the_corpus_settles_them(cli, tmp_path):
    whole = firth.stable_neighbours(sentences(0), ["a0"], 9, runs=4, **QUICK)["a0"]
    assert [(near.word[0], near.share) for near in whole] == [("a", 1)] * 9
    few = firth.stable_neighbours(sentences(0), "a0", 2, runs=4, **QUICK)["a0"]
    assert (len(few) > 2, sum(near.share for near in few)) == (True, 2)
    folder = write(tmp_path / "text", [sentences(0), sentences(1)])
    rows = cli("stable", folder, "A0", "-k", 3, "--runs", 2, "--dim", 16, "--epochs", 5, "--json").json
    assert [row["of"] for row in rows] == ["A0"] * 3
    assert "did you mean" in cli("stable", folder, "a00").error
