import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import firth
from firth import extras
from firth.formats import index as index_file
from firth.vectors import Vectors
from firth.vectors.index import inverted

pytest.importorskip("faiss")


def clustered(count=6000, dim=25, spread=1.0):
    random = np.random.default_rng(0)
    centres = random.normal(size=(60, dim))[random.integers(60, size=count)]
    rows = (centres + spread * random.normal(size=(count, dim))) * random.uniform(0.1, 9, (count, 1))
    return Vectors([f"w{i}" for i in range(count)], rows)


def recall(fast, exact, **options):
    words = exact.words[::7]
    pairs = list(zip(fast.similar(words, **options), exact.similar(words, **options)))
    return sum(len(dict(a).keys() & dict(b)) for a, b in pairs) / sum(len(b) for _, b in pairs)


@pytest.fixture(scope="module")
def exact():
    return clustered()


@pytest.fixture(scope="module")
def fast(exact):
    return exact.indexed()


@pytest.fixture(scope="module")
def rough(exact):
    """It misses enough to be told from exact search."""
    return exact.indexed(recall=0.5)


@pytest.fixture
def files(exact, rough, tmp_path):
    exact.save(tmp_path / "m.firth")
    rough.search_index.save(tmp_path / "m.index")
    return tmp_path / "m.firth", tmp_path / "m.index"


@pytest.fixture
def asked(monkeypatch):
    """The number of queries in each call of FAISS."""
    calls, shortlists = [], inverted.InvertedFile.shortlists

    def counted(self, queries, *rest):
        calls.append(len(queries))
        return shortlists(self, queries, *rest)

    monkeypatch.setattr(inverted.InvertedFile, "shortlists", counted)
    return calls


def test_it_tunes_itself_and_reports_a_true_recall(exact, fast, rough):
    for vectors, least, most in (rough, 0.5, 0.9), (fast, 0.95, 0.995):
        assert least <= recall(vectors, exact) < most
        assert vectors.search_index.recall == pytest.approx(recall(vectors, exact), abs=0.04)


def test_the_first_vectors_stay_exact(exact, fast, asked):
    exact.similar("w1")
    assert not asked and not hasattr(exact, "search_index")


@pytest.mark.parametrize("options", [{"k": 1}, {"k": 30}, {"top": 3000}, {"positive": ["w2"]}], ids=str)
def test_other_searches_use_it(exact, fast, asked, options):
    assert recall(fast, exact, **options) > 0.93 and asked


def test_scores_are_true_cosines_in_order(exact, rough):
    words, scores = zip(*rough.similar("w5", top=4000))
    assert scores == pytest.approx(exact.similarity("w5", words), abs=1e-6)
    assert list(scores) == sorted(scores, reverse=True)
    assert len(set(words) - {"w5"}) == 10 and max(map(exact.index, words)) < 4000


def test_what_an_index_cannot_speed_up_is_exact(exact, rough):
    for options in {"among": exact.words[::3]}, {"top": 50}, {"k": 9999}:
        assert rough.similar("w1", **options) == exact.similar("w1", **options)
    question = "w1", "w2", "w3"
    assert rough.analogy(*question, method="mul") == exact.analogy(*question, method="mul")
    assert rough.similar([]) == [] and rough.similar(["none"], missing="skip") == [[]]


def test_zeros_and_copies_do_not_crowd_out_neighbours():
    rows = clustered(dim=64, spread=2).matrix.copy()
    rows[::3], rows[1:300:3] = 0, rows[1]
    exact = Vectors(range(len(rows)), rows)
    words = list(range(302, 6000, 9))
    found, true = (np.array(v.similar(words))[..., 1] for v in (exact.indexed(), exact))
    assert (found >= true[:, -1:] - 1e-6).mean() > 0.94


@pytest.mark.parametrize("count", [1, 2, 300])
def test_a_small_table_stays_exact_and_says_so(count, tmp_path, capfd):
    exact = clustered(count, dim=3)
    with pytest.warns(UserWarning, match="stay exact"):
        exact.indexed().search_index.save(tmp_path / "i")
    fast = exact.indexed(tmp_path / "i")
    assert fast.search_index.recall == 1 and fast.similar("w0") == exact.similar("w0")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dtype", ["float16", "int8"])
def test_narrow_rows(exact, tmp_path, dtype):
    exact.save(tmp_path / "m", dtype=dtype)
    narrow = firth.load(tmp_path / "m")
    assert recall(narrow.indexed(), narrow) >= 0.95


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_saved_index_answers_alike(exact, rough, files, monkeypatch, platform):
    monkeypatch.setattr(inverted, "sys", type("sys", (), {"platform": platform}))
    opened = firth.load(files[0]).indexed(files[1])
    assert opened.similar(exact.words[:99]) == rough.similar(exact.words[:99])
    assert opened.search_index.recall == rough.search_index.recall


def test_a_saved_index_is_mapped_and_closes_quietly(files):
    program = """if True:
        import sys, faiss, firth
        vectors = firth.load(sys.argv[1]).indexed(sys.argv[2])
        lists = vectors.search_index.record.lists
        scanned = vectors.search_index._inverted._ivf.invlists.get_codes(0)
        assert not lists.flags.owndata and not lists.flags.writeable
        assert faiss.rev_swig_ptr(scanned, 1).ctypes.data == lists.ctypes.data or sys.platform == "win32"
    """
    done = subprocess.run([sys.executable, "-c", program, *files], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_worker_can_search(files):
    program = """if True:
        import multiprocessing, sys, faiss, firth
        faiss.omp_set_num_threads(2)
        vectors = firth.load(sys.argv[1]).indexed(sys.argv[2])
        def ask():
            return vectors.similar(vectors.words[:200])
        expected = ask()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(ask).get(30) == expected
    """
    subprocess.run([sys.executable, "-c", program, *files], check=True)


def test_a_saved_index_can_be_tuned_again(exact, files):
    assert recall(exact.indexed(files[1], recall=0.95), exact) >= 0.95


def test_a_pickle_keeps_the_index(exact, rough):
    assert pickle.loads(pickle.dumps(rough)).similar(exact.words[:99]) == rough.similar(exact.words[:99])


def test_the_index_of_other_vectors_is_refused(exact, files):
    changed = exact.matrix.copy()
    changed[4321, 7] += 0.01
    for matrix in changed, exact.matrix[::-1], exact.matrix[:-1], exact.matrix[:, :-1]:
        with pytest.raises(ValueError, match=r"m\.index is the index of other vectors"):
            Vectors(range(len(matrix)), matrix).indexed(files[1])


def test_any_changed_or_missing_byte_is_refused(exact, files, tmp_path):
    sound = files[1].read_bytes()
    for at in [*range(0, 600, 7), *range(600, len(sound), 4999)]:
        for content in sound[:at], sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]:
            (tmp_path / "bad").unlink(missing_ok=True)
            (tmp_path / "bad").write_bytes(content)
            with pytest.raises(ValueError, match=r"bad: (this|another)"):
                exact.indexed(tmp_path / "bad")


def test_damage_under_a_right_checksum_is_refused(exact, rough, tmp_path):
    record = rough.search_index.record
    for change in (
        {"sizes": record.sizes + 32},
        {"lists": np.full_like(record.lists, 10**9)},
        {"centroids": record.centroids * np.nan},
        {"codebook": record.codebook[1:]},
        {"scan": 0},
    ):
        index_file.write(replace(record, **change), tmp_path / "bad")
        with pytest.raises(ValueError, match="damaged"):
            exact.indexed(tmp_path / "bad")


def test_mistakes(exact, monkeypatch):
    for bad in 0, 1, 95, "high", np.nan:
        with pytest.raises(ValueError, match="between 0 and 1"):
            exact.indexed(recall=bad)
    with pytest.raises(ValueError, match=r"recall=0\.9"):
        exact.indexed(0.9)
    with pytest.raises(ValueError, match="nothing to index"):
        Vectors(["a"], np.zeros((1, 4))).indexed()
    with pytest.raises(ValueError, match="'b' holds NaN"):
        Vectors(["a", "b"], np.array([[1], [np.nan]])).indexed()
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(ValueError, match=r"firth\[index\]"):
        exact.indexed()


def test_the_command_builds_one_and_replaces_only_an_index(cli, files):
    model, index = files
    made = cli("index", model, "--recall", 0.8, "--json").json
    assert made["path"] == f"{model}.index" and made["recall"] > 0.78
    assert "recall 0.9" in cli("index", model, "-o", index).err
    index.write_text("my notes")
    assert "would replace it" in cli("index", model, "-o", index).error


def test_commands_use_it_only_when_asked(cli, files, asked, tmp_path):
    model, index = files
    for command, *rest in (
        ["similar", "w1"],
        ["analogy", "w1", "w2", "w3"],
        ["senses", "w1", "--neighbours", 30],
        ["similar", "--all", "-o", tmp_path / "all.tsv"],
    ):
        assert cli(command, model, *rest).status == 0 and not asked
        assert cli(command, model, *rest, "--index", index).status == 0 and asked
        asked.clear()
    assert "other vectors" in cli("similar", model, "w1", "--index", index, "--limit", 99).error
    assert "a firth file, and not an index" in cli("similar", model, "w1", "--index", model).error
    assert "this is an index" in cli("similar", index, "w1").error


def test_the_explorer_uses_it(exact, rough, files, asked):
    from firth.web.explorer import explorer

    _, questions = explorer(exact.to_embeddings(), "m", "unused", files[1])
    answer = json.dumps(questions["neighbours"]("w1", 10), default=str)
    assert asked and all(f'"{word}"' in answer for word, _ in rough.similar("w1"))
