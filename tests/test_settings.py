import json

import numpy as np
import pytest

import firth
from firth import Settings


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        ("threads", -1, "at least 1"),
        ("dim", 0, "at least 1"),
        ("window", 0, "at least 1"),
        ("epochs", 0, "at least 1"),
        ("negative", 0, "at least 1"),
        ("dim", 2.5, "whole number"),
        ("dim", "100", "whole number"),
        ("dim", True, "whole number"),
        ("dim", None, "whole number"),
        ("learning_rate", 0, "above 0"),
        ("learning_rate", float("nan"), "above 0"),
        ("sample", float("inf"), "at least 0"),
        ("architecture", "sg", "'skipgram', 'cbow'"),
        ("tokenizer", "bpe", "'words', 'uax29', 'spaces'"),
        ("lowercase", "no", "True or False"),
        ("subwords", (6, 3), "two lengths"),
        ("subwords", 3, "two lengths"),
        ("device", "gpu", "cpu, cuda"),
    ],
)
def test_a_bad_value_names_the_setting_and_its_range(name, value, allowed):
    with pytest.raises(ValueError, match=f"{name} must be .*{allowed}"):
        firth.train(["the cat sat on the mat"], **{name: value})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"device": "cuda", "objective": "hierarchical"}, "'hierarchical'"),
        ({"device": "cuda", "deterministic": True}, "deterministic"),
        ({"subwords": (3, 6), "objective": "softmax"}, "not full softmax"),
        ({"windows": 3}, "did you mean 'window'"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        Settings().changed(**changes)


def test_settings_survive_json_but_for_the_threads():
    settings = Settings(dim=np.int64(7), subwords=[3, 5], sample=0, threads=3)
    assert Settings.from_json(json.loads(json.dumps(settings.to_json()))) == settings.changed(threads=None)


def test_ngrams_too_long_for_a_file_are_refused_before_training():
    assert Settings(subwords=(3, 256)).subwords == (3, 256)
    with pytest.raises(ValueError, match="from 1 to 256"):
        Settings(subwords=(3, 257))
