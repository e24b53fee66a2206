import io

import gensim.models as theirs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.gensim import models as ours
from firth.gensim.models import KeyedVectors
from firth.gensim.models.keyedvectors import best_rows

KEYS = [f"w{row}" for row in range(200)]
TABLE = np.random.default_rng(1).normal(size=(200, 6)).astype(np.float32)
FEW = KEYS[5:10]


def filled(kind=KeyedVectors):
    wv = kind(6)
    wv.add_vectors(KEYS, TABLE)
    return wv


def assert_alike(found, expected):
    if isinstance(expected, list | tuple):
        assert len(found) == len(expected)
        for pair in zip(found, expected):
            assert_alike(*pair)
    elif isinstance(expected, str | dict):
        assert found == expected
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6, strict=False)
        assert np.shape(found) == np.shape(expected)


@pytest.mark.parametrize(
    "query",
    [
        lambda wv: (wv["w1"], wv[7], wv[FEW], wv.get_vector("w1", norm=True), wv.get_normed_vectors()),
        lambda wv: [key in wv for key in ("w1", "x", 7, 200, -1)],
        lambda wv: wv.most_similar("w1"),
        lambda wv: wv.most_similar(7, topn=500),
        lambda wv: wv.most_similar(["w1", TABLE[4], ("w2", 3)], "w3"),
        lambda wv: wv.most_similar("w1", topn=None, restrict_vocab=50),
        lambda wv: wv.most_similar("w30", clip_start=20, clip_end=90),
        lambda wv: wv.most_similar_cosmul(["w1", "w2"], ["w3"]),
        lambda wv: (wv.similarity("w1", "w2"), wv.distance("w1", "w2"), wv.n_similarity(FEW, ["w1", "x"])),
        lambda wv: (wv.distances("w1"), wv.distances(TABLE[0], FEW), wv.cosine_similarities(TABLE[0], TABLE)),
        lambda wv: (wv.closer_than("w1", "w2"), wv.rank("w1", "w2"), wv.most_similar_to_given("w1", FEW)),
        lambda wv: (wv.rank_by_centrality([*FEW, "x"]), wv.doesnt_match(FEW)),
        lambda wv: wv.get_mean_vector(["w1", "x", TABLE[3]], [1, 5, -2]),
        lambda wv: (wv.get_mean_vector(FEW, post_normalize=True), wv.get_mean_vector(["x"])),
        lambda wv: (wv.wmdistance(FEW, ["w1", "w1", "w2", "x"]), wv.wmdistance(FEW, ["x"])),
        lambda wv: (wv.relative_cosine_similarity("w1", "w2"), wv.vectors_for_all(["w3", "x", "w3"]).vectors),
    ],
)
def test_answers_are_gensims(query):
    assert_alike(query(filled()), query(filled(theirs.KeyedVectors)))


def test_evaluations_are_gensims(tmp_path):
    wv, pairs, analogies = filled(), tmp_path / "pairs", tmp_path / "analogies"
    pairs.write_text("".join(f"W{n}\tw{n * 7}\t{n % 9}.5\n" for n in range(1, 40)))
    answers = [wv.most_similar([f"w{n}", "w2"], "w1")[n % 2][0] for n in range(3, 20)]
    analogies.write_text(
        ": one\nw1 x w2 w3\n" + "".join(f"w1 w2 w{n} {d}\n" for n, d in enumerate(answers, 3))
    )

    def evaluate(wv):
        return wv.evaluate_word_pairs(str(pairs)), wv.evaluate_word_analogies(str(analogies))

    assert_alike(evaluate(wv), evaluate(filled(theirs.KeyedVectors)))


@given(st.lists(st.integers(-3, 3), max_size=60), st.integers(0, 70))
def test_best_rows_is_a_stable_sort(scores, count):
    expected = sorted(range(len(scores)), key=lambda row: -scores[row])[:count]
    assert best_rows(np.array(scores, np.float32), count).tolist() == expected


@pytest.mark.parametrize("spoilt", [1, 30])
def test_rows_of_nan_hide_no_neighbour(spoilt):
    wv = filled()
    expected = wv.most_similar("w1", restrict_vocab=200 - spoilt)
    wv[KEYS[-spoilt:]] = np.full((spoilt, 6), np.nan)
    assert_alike(wv.most_similar("w1"), expected)


def test_keys_that_were_assigned_can_be_added_to_sorted_and_saved(tmp_path):
    wv = filled()
    wv.set_vecattr("w2", "count", 9)
    wv.vectors, wv.index_to_key = wv.vectors[:3, :4], np.array(KEYS[:3])
    wv.key_to_index = {"w0": 0, "w1": 1, "w2": 2}
    wv.save(tmp_path / "kv")
    assert KeyedVectors.load(tmp_path / "kv").index_to_key == KEYS[:3]
    wv.sort_by_descending_frequency()
    wv.key_to_index["alias"] = 0
    wv["new"] = TABLE[9, :4]
    assert wv.index_to_key == ["w2", "w0", "w1", "new"]
    np.testing.assert_array_equal(wv[["alias", "new"]], TABLE[[2, 9], :4])


def test_norms_follow_assignment():
    wv = filled()

    def cosine_is_right():
        return wv.most_similar("w1", topn=None)[2] == pytest.approx(wv.similarity("w1", "w2"), abs=1e-6)

    assert cosine_is_right()
    wv["w2"] = TABLE[9] * 5
    assert cosine_is_right()
    wv.vectors *= 3
    assert cosine_is_right()
    wv.vectors[2] *= 3
    wv.fill_norms(force=True)
    assert cosine_is_right()
    wv["w2"] = np.zeros(6)
    assert cosine_is_right()


def test_room_is_filled_in_order(tmp_path):
    wv = KeyedVectors(6, count=3)
    assert [wv.add_vector(key, row) for key, row in zip("ab", TABLE)] == [0, 1]
    assert wv.vectors.shape == (3, 6) and [key for key, _ in wv.most_similar("a")] == ["b"]
    wv.save(tmp_path / "kv")
    assert KeyedVectors.load(tmp_path / "kv").index_to_key == ["a", "b"]


def test_attributes_of_keys_are_saved_and_sorted():
    wv = filled()
    for key, name, value in [
        ("w5", "count", 9),
        ("w5", "tag", "noun"),
        ("w1", "odds", 1),
        ("w5", "odds", 0.5),
    ]:
        wv.set_vecattr(key, name, value)
    wv.sort_by_descending_frequency()
    wv.save(handle := io.BytesIO())
    wv = KeyedVectors.load(io.BytesIO(handle.getvalue()))
    assert [wv.get_vecattr(0, name) for name in ("count", "tag", "odds")] == [9, "noun", 0.5]
    np.testing.assert_array_equal(wv[0], TABLE[5])


@pytest.mark.parametrize("binary", [False, True])
def test_two_tables_append_to_one_file(tmp_path, binary):
    path, counts, wv = str(tmp_path / "both.gz"), str(tmp_path / "counts"), filled()
    wv.set_vecattr("w5", "count", 9)
    wv.save_word2vec_format(path, counts, binary, total_vec=400)
    wv.save_word2vec_format(path, counts, binary, write_header=False, prefix="*", append=True)
    for kind in (KeyedVectors, theirs.KeyedVectors):
        both = kind.load_word2vec_format(path, counts, binary)
        assert both.index_to_key[200:202] == ["*w5", "*w0"] and both.get_vecattr("*w5", "count") == 9
        np.testing.assert_array_equal(both["*w7"], TABLE[7])


def test_keys_with_spaces_are_written_only_if_they_read_back(tmp_path):
    wv = filled()
    wv[["('1', '2')", "new york"]] = TABLE[:2]
    wv.save_word2vec_format(tmp_path / "v")
    wv["route 66"] = TABLE[0]
    with pytest.raises(ValueError, match="route 66"):
        wv.save_word2vec_format(tmp_path / "v")
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v")
    assert len(loaded) == 202
    np.testing.assert_array_equal(loaded[["('1', '2')", "new york"]], TABLE[:2])


@pytest.mark.parametrize("name", ["v", "v.gz"])
def test_a_file_cut_short_is_an_eof_error(tmp_path, name):
    filled().save_word2vec_format(tmp_path / name, total_vec=201)
    with pytest.raises(EOFError, match="201 rows"):
        KeyedVectors.load_word2vec_format(tmp_path / name)


def test_word2vec_format_goes_through_open_files():
    filled().save_word2vec_format(handle := io.BytesIO(), binary=True)
    loaded = KeyedVectors.load_word2vec_format(io.BytesIO(handle.getvalue()), binary=True)
    np.testing.assert_array_equal(loaded[KEYS], TABLE)


def test_intersect_takes_and_locks_shared_keys(tmp_path):
    (tmp_path / "v").write_text("2 6\nw1 1 1 1 1 1 1\nx 2 2 2 2 2 2\n")
    wv = filled()
    wv.intersect_word2vec_format(tmp_path / "v")
    assert len(wv) == 200 and (wv["w1"] == 1).all() and wv.vectors_lockf[:3].tolist() == [1, 0, 1]


def test_evaluation_folds_case_as_gensim_does(tmp_path):
    wv = KeyedVectors(6)
    wv.add_vectors(["strasse", "ırmak", "a"], TABLE[:3])
    (tmp_path / "pairs").write_text("Straße\ta\t1\nIrmak\ta\t2\nIrmak\tStraße\t4\n", "utf-8")
    assert wv.evaluate_word_pairs(tmp_path / "pairs")[2] == 0


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(("writer", "reader"), [(theirs, ours), (ours, theirs), (ours, ours)])
def test_float64_keeps_its_digits_in_text(tmp_path, writer, reader, header):
    wv, table, path = (
        writer.KeyedVectors(3, dtype=np.float64),
        np.array([[0.1, 1 / 3, 1e-60]]),
        str(tmp_path / "v"),
    )
    wv.add_vectors(["a"], table)
    wv.save_word2vec_format(path, write_header=header)
    loaded = reader.KeyedVectors.load_word2vec_format(path, datatype=np.float64, no_header=not header)
    np.testing.assert_array_equal(loaded.vectors, table, strict=True)
    wv.save(path)
    np.testing.assert_array_equal(ours.KeyedVectors.load(path).vectors, table, strict=True)
