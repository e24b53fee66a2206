"""Workers in this process, called as the driver calls them."""

import dataclasses

import numpy as np
import pytest

from firth.settings import Settings
from firth.training.cluster.rounds import LONGEST_PERIOD, Round
from firth.training.cluster.shards import divide
from firth.training.cluster.worker import Assignment, RestartedError, Worker
from firth.training.learner import prepare
from firth.training.schedule import nth_pass


def test_workers_with_topics_of_their_own_agree_on_a_model_of_all(tmp_path, make_text, purity, kind):
    for number in range(4):
        lines = make_text(400, number, topics=[2 * number, 2 * number + 1])
        (tmp_path / f"{number}.txt").write_text("\n".join(lines))
    settings, words = (
        Settings(threads=1, **kind),
        [f"t{topic}w{n}" for topic in range(8) for n in range(12)],
    )
    learner = prepare(words, np.full(len(words), 170), None, settings)
    learner.freeze(np.array([0]))
    tables, workers = learner.job.tables, [Worker() for _ in range(4)]
    frozen = tables.words[0].copy()
    job = dataclasses.replace(learner.job, tables=dataclasses.replace(tables, rows=tables.rows[:0]))
    for index, (worker, share) in enumerate(zip(workers, divide([str(tmp_path)], 4, settings))):
        worker.select(Assignment(share, settings, None, False), words)
        worker.start(job, tables.rows, index, 4, 1000)

    for epoch, part in np.ndindex(settings.epochs, 16):
        round = Round(nth_pass(job, epoch, epoch), part / 16, (part + 1) / 16, LONGEST_PERIOD, decay=0.005)
        _, *parts = zip(*(worker.train(round) for worker in workers))
        merged = [worker.merge(*part) for worker, part in zip(workers, parts)]
        for worker in workers:
            worker.apply_changes(*merged)

    tables.rows[:] = workers[0].synced_rows()
    assert all(np.array_equal(worker.synced_rows(), tables.rows) for worker in workers)
    assert purity(learner.vectors(), words[1:]) > 0.95
    assert np.array_equal(tables.words[0], frozen)


def test_a_replacement_says_that_it_has_no_tables():
    with pytest.raises(RestartedError):
        Worker().synced_rows()
