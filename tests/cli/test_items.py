"""`firth recommend`, `firth eval` on a log, and --labels."""

import math

import numpy as np
import pandas as pd
import pytest

import firth
from firth.text.labels import read_labels
from firth.training import held_out

NAMES = {item: f"Aisle {item // 10}, shelf {item % 10}" for item in range(60)}


def log_of(seed, users):
    """Each user goes along one of six aisles, so an item is followed by the next."""
    random = np.random.default_rng(seed)
    rows = [
        (user, time, first // 10 * 10 + (first + time) % 10)
        for user, first in enumerate(random.integers(60, size=users))
        for time in range(5)
    ]
    return pd.DataFrame(rows, columns=["user", "time", "product"]).sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    log_of(0, 500).to_csv(folder / "early.csv", index=False)
    log_of(1, 100).to_csv(folder / "late.csv", index=False)
    pd.Series(NAMES).to_csv(folder / "names.csv", header=False)
    for name, order in ("shop", "time"), ("sets", None):
        model = firth.train(folder / "early.csv", column="product", group="user", order=order, dim=16)
        model.save(folder / f"{name}.firth")
    return folder


@pytest.fixture(autouse=True)
def in_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_recommend_answers_as_the_model_does(cli):
    found = cli("recommend", "shop.firth", 33, 34, "-k", 3, "--exclude", 35, "--json").json
    expected = firth.Model.load("shop.firth").recommend([33, 34], 3, exclude=[35])
    assert [(row["item"], row["chance"]) for row in found] == expected


def test_recommend_says_when_it_falls_back_on_the_most_popular(cli):
    result = cli("recommend", "shop.firth", "kettle")
    assert len(result.out.splitlines()) == 10
    assert "'kettle'" in result.err
    assert "most popular" in result.err


@pytest.mark.parametrize("command", ["recommend 33", "similar 33", "analogy 31 32 33", "senses 33"])
def test_the_commands_show_labels(command, cli):
    name, *items = command.split()
    assert "Aisle 3, shelf 4" in cli(name, "shop.firth", *items, "--labels", "names.csv").out


@pytest.mark.parametrize("model", ["shop.firth", "sets.firth"])
@pytest.mark.parametrize("flags", [[], ["--counts-from", "early.csv"]])
def test_eval_scores_a_log_beside_both_baselines(model, flags, cli):
    result = cli("eval", model, "late.csv", *flags, "--json")
    ours, counts, popularity = result.json
    assert [row["name"] for row in result.json] == [model, "counts", "popularity"]
    assert (ours["hit_rate"], ours["coverage"], ours["questions"]) == (1, 1, 100)
    assert counts["hit_rate"] > 0.8 > 0.5 > popularity["hit_rate"]
    assert ("--counts-from" in result.err) == (not flags)


def test_the_baselines_never_count_what_is_hidden(cli, tmp_path):
    (tmp_path / "new.txt").write_text("1 2 777\n" * 20)
    firth.train([[1, 2, 3]] * 5, dim=4).save(tmp_path / "lists.firth")
    scores = cli("eval", tmp_path / "lists.firth", tmp_path / "new.txt", "--log", "--json").json
    assert [(row["hit_rate"], row["coverage"]) for row in scores] == [(0, 0)] * 3


def test_the_scores_follow_their_definitions():
    popularity = held_out.baselines(firth.read_corpus([list("aaabbcd")], min_count=1))["popularity"]
    questions = [held_out.Question(["a"], {"c", "unknown"}), held_out.Question(["d"], {"c"})]
    score = held_out.score("popularity", popularity, questions, k=2, repeats=False)
    second = 1 / math.log2(3)
    assert (score.hit_rate, score.coverage, score.catalogue) == (1 / 2, 2 / 3, 3 / 4)
    assert score.ndcg == pytest.approx(second / (1 + second) / 2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '7,Tea\n8,"Jam, red"\n'),
        ("a.csv", "Catalogue\r\n\r\nprice;Product Name;id;aisle\r\n7;Tea;7.0;drinks\r\n2;Jam, red;8;x\r\n"),
        ("a.tsv", "id\tkind\ttitle\n7\tdrink\tTea\n8\tfood\tJam, red\n9\tfood\tRice\n"),
        ("a.jsonl", '{"id": 7, "weight": 2, "what": "Tea"}\n{"id": 8, "what": "Jam, red"}\n'),
    ],
)
def test_labels_are_read_as_people_save_them(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    assert read_labels(tmp_path / name, [7, 8, 10]) == {7: "Tea", 8: "Jam, red"}


def test_labels_are_read_from_parquet(tmp_path):
    pd.DataFrame({"id": [7, None], "name": ["Tea", "Jam"]}).to_parquet(tmp_path / "a.parquet")
    assert read_labels(tmp_path / "a.parquet", ["7"]) == {"7": "Tea"}


@pytest.mark.parametrize("text", ["", "33\n34\n", "700,Tea\n"])
def test_labels_that_name_no_id_are_refused(text, cli, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    assert "names none" in cli("recommend", "shop.firth", 33, "--labels", tmp_path / "a.csv").error


def test_ids_from_a_column_with_gaps_are_found():
    model, ids = firth.Model.load("shop.firth"), pd.Series([33, None, 34])
    assert model.recommend(ids) == model.recommend(ids.to_numpy()) == model.recommend([33, 34])


def test_a_held_out_log_is_read_in_the_encoding_of_the_training_log(cli, tmp_path):
    log, model = tmp_path / "log.csv", tmp_path / "model"
    log_of(0, 50).assign(shop="café").to_csv(log, encoding="cp1252")
    firth.train(log, column="product", group="user", encoding="cp1252", dim=4, epochs=1, output=model)
    assert cli("eval", model, log).status == 0
