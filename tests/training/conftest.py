import numpy as np
import pytest

TOPICS = 8


def topical_text(lines=1500, seed=0, words=12, topics=range(TOPICS)):
    """Each line keeps to one topic. The words `t3w0`, `t3w1` and so on belong to topic 3."""
    random = np.random.default_rng(seed)
    return [
        " ".join(f"t{topic}w{word}" for word in random.integers(words, size=10))
        for topic in random.choice(list(topics), lines)
    ]


@pytest.fixture(scope="session")
def make_text():
    return topical_text


@pytest.fixture(scope="session")
def text():
    return topical_text()


@pytest.fixture(scope="session")
def purity():
    """The share of words' five nearest neighbours that are of their own topic."""

    def measure(vectors, words=None):
        words = list(words or vectors.words)
        found = vectors.similar(words, k=5)
        return np.mean([word[:2] == other[:2] for word, near in zip(words, found) for other, _ in near])

    return measure


@pytest.fixture(
    params=[
        {"architecture": architecture, **kind}
        for architecture in ("skipgram", "cbow")
        for kind in ({}, {"objective": "hierarchical"}, {"subwords": (3, 4)})
    ],
    ids=lambda kind: "-".join(map(str, kind.values())),
)
def kind(request):
    """The settings of each kind of model."""
    return {"dim": 16, "sample": 0, "epochs": 5, **request.param}
