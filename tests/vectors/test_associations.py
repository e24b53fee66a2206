import itertools

import numpy as np
import pytest

from firth.vectors import Vectors, association

W = [f"w{i}" for i in range(16)]
MADE_UP = Vectors(W, np.sin(np.arange(1, 97).reshape(16, 6) ** 2.0))
ATTRIBUTES = W[10:13], W[13:]


@pytest.mark.parametrize(
    ("cut", "statistic", "effect_size"), [(5, 0.421651, 0.284377), (4, -0.793659, -0.524661)]
)
def test_weat_agrees_with_wefe(cut, statistic, effect_size):
    """The figures are those of WEFE 1.0.1."""
    found = association(MADE_UP, (W[:cut], W[cut:10]), ATTRIBUTES)
    assert (found.statistic, found.effect_size) == pytest.approx((statistic, effect_size), abs=1e-5)


def test_p_is_the_share_of_partitions_with_a_greater_statistic():
    def statistic(first):
        return association(MADE_UP, (first, [w for w in W[:8] if w not in first]), ATTRIBUTES).statistic

    greater = [statistic(first) > statistic(W[:4]) + 1e-9 for first in itertools.combinations(W[:8], 4)]
    found = association(MADE_UP, (W[:4], W[4:8]), ATTRIBUTES)
    assert (found.p, found.partitions) == (np.mean(greater), 70)


def test_long_lists_draw_partitions_and_p_is_never_zero(noise):
    ranked = [word for word, _ in noise.axis("w0", "w1")]
    found = association(noise, (ranked[:25], ranked[-25:]), (["w0"], ["w1"]))
    assert found.p == 1 / found.partitions == 1 / 200_000


def test_unknown_words_are_named():
    with pytest.warns(UserWarning, match="'yak', 'ox'"):
        found = association(MADE_UP, ([*W[:5], "yak"], W[5:10]), ([*W[10:13], "ox"], W[13:]))
    assert found.unknown == ("yak", "ox")
    assert found.p == association(MADE_UP, (W[:5], W[5:10]), ATTRIBUTES).p


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (W[:2], "two lists"),
        ((["yak"], W[:2]), "none in"),
        ((W[:2], ["W1"]), "'w1' is among the targets twice"),
    ],
)
def test_mistakes(targets, message):
    with pytest.raises(ValueError, match=message):
        association(MADE_UP, targets, ATTRIBUTES)


def test_an_axis_orders_words_between_its_ends(royal):
    placed = royal.axis(["woman"], "Man", ["king", "queen"])
    assert placed == [("queen", pytest.approx(6**-0.5)), ("king", pytest.approx(-(6**-0.5)))]
    assert [word for word, _ in royal.axis("woman", "man")[::6]] == ["woman", "man"]
    with pytest.raises(ValueError, match="the same way"):
        royal.axis("man", "man")
    with pytest.raises(ValueError, match="each end"):
        royal.axis("man", [])


def test_commands(cli, royal, tmp_path):
    royal.save(model := tmp_path / "royal.firth")
    ends = cli("axis", model, "--positive", "woman", "queen", "--negative", "man", "king", "-k", 1, "--json")
    assert [row["word"] for row in ends.json] == ["woman", "man"]
    assert cli("axis", model, "cat", "--positive", "woman", "--negative", "man").out.startswith("cat\t0.04")
    found = cli(
        "association", model, "-x", "queen", "cat", "-y", "king", "dog", "-a", "woman", "-b", "man", "--json"
    )
    assert (found.json["p"], found.json["unknown"]) == (1 / 6, [])
