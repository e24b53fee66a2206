from xml.etree import ElementTree

import numpy as np
import pytest

import firth

ODD = ["<script>", 'a&"b', 7, "東京"]
WORDS = [*ODD, "nul\0", *(f"word{i}" for i in range(2000))]
VECTORS = firth.Vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 10)))


def test_every_word_is_drawn_as_text(tmp_path):
    plot = VECTORS.plot([*ODD, "nul\0", 7])
    plot.save(tmp_path / "map.svg")
    picture = ElementTree.parse(tmp_path / "map.svg")
    assert [label.text for label in picture.findall("{*}text")] == [*map(str, ODD), r"nul\x00"]
    assert (plot.method, plot.points.shape) == ("pca", (5, 2))


def test_a_crowd_keeps_its_dots_but_drops_labels():
    vectors = firth.Vectors(WORDS[:40], np.ones((40, 3)))
    plot = vectors.plot(vectors.words)
    picture = ElementTree.fromstring(plot._repr_html_())
    assert (plot.method, len(picture.findall("{*}circle"))) == ("tsne", 40)
    assert 1 <= len(picture.findall("{*}text")) <= 6


def test_mistakes(tmp_path):
    with pytest.raises(KeyError, match="absent"):
        VECTORS.plot(["word1", "absent"])
    for words in [], WORDS:
        with pytest.raises(ValueError, match="at least 1 and at most 2,000"):
            VECTORS.plot(words)
    with pytest.raises(ValueError, match=r"must end in \.svg"):
        VECTORS.plot("word1").save(tmp_path / "map.png")


def test_groups_have_colours_and_a_legend():
    plot = VECTORS.plot({"<b>": ["word1", "word2"], "other": ["word3"]}, colours={"other": '"red'})
    picture = ElementTree.fromstring(plot._repr_svg_())
    first, second, third = (dot.get("fill") for dot in picture.findall("{*}circle"))
    assert first == second != third == '"red'
    assert [entry.text for entry in picture.findall("{*}text/{*}tspan")] == ["● <b>", "● other"]
    with pytest.raises(ValueError, match="no such group"):
        VECTORS.plot(["word1"], colours={"absent": "red"})


def test_words_along_axes(royal):
    words, sex, rank = ["queen", "cat", "king"], ("woman", "man"), (["king", "queen"], ["man", "woman"])
    places = [[dict(royal.axis(*ends))[word] for ends in (sex, rank)] for word in words]
    np.testing.assert_allclose(royal.plot(words, x=sex, y=rank).points, places, atol=1e-6)
    line = royal.plot(words, x=sex)
    assert line.points[:, 1].tolist() == [2, 1, 0]
    assert "man  ←  cosine  →  woman" in line._repr_svg_()
    with pytest.raises(ValueError, match="two words or two lists"):
        royal.plot(words, x="he")


def test_a_word_in_two_periods(noise):
    later = firth.Vectors(noise.words, noise.matrix[[9, *range(1, 300)]])
    plot = firth.vectors.plot_change(noise, later, "w0", 2, names=["then", "now"])
    assert plot.words[:5] == ["w0", "w0", *dict(noise.similar("w0", 2)), "w9"]
    assert plot.groups == ["then", "now", "then", "then", "now", "now"]
    np.testing.assert_allclose(plot.points[1], plot.points[4], atol=1e-6)
    assert ElementTree.fromstring(plot._repr_svg_()).find("{*}polyline") is not None


def test_matplotlib_draws_words_as_text(tmp_path):
    from matplotlib.figure import Figure

    vectors, figure = firth.Vectors([r"$\x$", "b", "c"], np.eye(3)), Figure()
    vectors.plot({r"_$\y$": [r"$\x$"], "rest": ["b", "c"]}, x=(r"$\x$", "b"), y=("b", "c")).draw(
        ax := figure.subplots()
    )
    figure.savefig(tmp_path / "map.pdf")
    assert [text.get_text() for text in ax.texts] == vectors.words
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"_$\y$", "rest"]
