"""Recommendations at default settings, beside popularity and plain counts."""

import argparse
import runpy
from pathlib import Path

import numpy as np

import firth
from benchmarks.harness import print_table
from firth.training.held_out import baselines


def made_up(users: int, seed: int) -> list[list[int]]:
    """Plays of 5,000 tracks in 100 genres. A user keeps to a genre for a while, and often plays one again."""
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, 51)
    groups = []
    for length in random.geometric(1 / 20, users) + 2:
        genres = random.zipf(1.3, length) % 100
        genres = genres[np.cumsum(random.random(length) < 0.15) % length]
        plays = (50 * genres + random.choice(50, length, p=shares / shares.sum())).tolist()
        for place in np.flatnonzero(random.random(length - 2) < 0.2) + 2:
            plays[place] = plays[random.integers(max(place - 6, 0), place - 1)]
        groups.append(plays)
    return groups


def hit_rates(
    tasks, groups, tests, ordered: bool, repeats: bool, threads: int | None
) -> tuple[dict, firth.Model]:
    """With `repeats`, only the last item is left out of the ten."""
    model = firth.train(groups, ordered=ordered, threads=threads)
    counted = firth.read_corpus(groups, ordered=ordered, min_count=1)
    rates = {}
    for name, recommender in ({"firth": model.recommender} | baselines(counted)).items():
        answers = iter(recommender.recommend([had for had, _ in tests], 11, repeats))
        rates[name] = tasks["hit_rate"](
            tests, lambda had, answers=answers: [item for item, _ in next(answers) if item != had[-1]]
        )
    return rates, model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="a script with retail, baskets, hit_rate and same_category")
    parser.add_argument("--part", type=int, default=1, help="train on every nth group only")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    tasks = runpy.run_path(str(options.tasks))
    plays = made_up(20_000, 0), [(row[:-1], {row[-1]}) for row in made_up(4000, 1) if row[-1] != row[-2]]
    logs = {"retail": tasks["retail"](), "baskets": tasks["baskets"](), "made-up plays": plays}
    rows = []
    for name, (groups, tests) in logs.items():
        ordered = name != "baskets"
        rates, model = hit_rates(tasks, groups[:: options.part], tests, ordered, ordered, options.threads)
        vectors = model.vectors
        category = "" if ordered else tasks["same_category"](vectors.words, vectors.matrix)
        rows.append({"hit rate at 10": name, **rates, "same category": category})
    print_table(rows)


if __name__ == "__main__":
    main()
