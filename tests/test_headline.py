"""The benchmark behind the README's figures, on stand-ins for what it downloads."""

import importlib
import random
from pathlib import Path

TOPICS = [[f"{topic}{letter}" for letter in "abcdefgh"] for topic in ("sea", "law", "art", "war")]


def test_it_scores_every_trainer_on_the_downloads(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent)
    headline = importlib.import_module("benchmarks.headline")
    draw = random.Random(0)
    words = [word for _ in range(2000) for word in draw.choices(draw.choice(TOPICS), k=20)]
    pairs = [f"{a[0]} {b[1]} {10 * (a is b)}" for a in TOPICS for b in TOPICS]
    files = dict.fromkeys(headline.PUBLIC_SETS, "\n".join(pairs))
    files |= {"text8": " ".join(words), "analogies": ": topics\nseaa seab lawa lawb\n"}
    for name, text in files.items():
        (tmp_path / f"{name}.txt").write_text(text)
    monkeypatch.setenv("FIRTH_DATA", str(tmp_path))

    headline.main(["--models", "skipgram", "--threads", "1"])

    title, _, header, _, *lines = capsys.readouterr().out.strip().splitlines()
    rows = [dict(zip(header.strip("| ").split(" | "), line.strip("| ").split(" | "))) for line in lines]
    assert "text8" in title
    assert [row["trainer"] for row in rows] == ["firth, equal settings", "Gensim", "firth, defaults"]
    assert all(row["words"] == "32" and float(row["similarity"]) > 0.7 and row["analogy"] for row in rows)
