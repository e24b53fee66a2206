import os
import warnings

import networkx as nx
import numpy as np
import pytest

import firth

SMALL = {"dim": 16, "threads": 1}


def agreement(vectors, community):
    """The share of each node's five neighbours that are in its own community."""
    found = [
        community(other) == community(node)
        for node in vectors.words
        for other, _ in vectors.similar(node, k=5)
    ]
    return np.mean(found)


def test_the_defaults_find_the_two_karate_clubs():
    graph = nx.karate_club_graph()
    vectors = firth.train(firth.walks(graph), threads=1).vectors
    assert agreement(vectors, lambda node: graph.nodes[node]["club"]) > 0.9


@pytest.mark.parametrize("walk", [{}, {"length": 10, "per_node": 3}, {"p": 0.25, "q": 4}])
def test_the_defaults_find_planted_communities(walk):
    graph = nx.planted_partition_graph(6, 40, 0.25, 0.01, seed=1)
    model = firth.train(firth.walks(graph, **walk), **SMALL)
    assert agreement(model.vectors, lambda node: node // 40) > 0.95
    assert (model.settings.sample, model.settings.centre) == (0, False)


@pytest.mark.parametrize("per_node", [1, 100])
def test_isolated_nodes_and_dead_ends_get_vectors(tmp_path, per_node):
    (tmp_path / "edges").write_text("1 2\n2 1\n3 4\n5\n")
    vectors = firth.train(firth.walks(tmp_path / "edges", directed=True, per_node=per_node), **SMALL).vectors
    assert sorted(vectors.words) == [1, 2, 3, 4, 5]
    assert np.linalg.norm(vectors[[1, 2, 3, 4, 5]], axis=1).min() > 1e-4


def test_many_epochs_leave_an_isolated_node_its_vector():
    graph = nx.path_graph(4)
    graph.add_node(9)
    short, long = (firth.train(firth.walks(graph), epochs=n, **SMALL).vectors[9] for n in (1, 60))
    assert short.any()
    np.testing.assert_array_equal(long, short)


@pytest.mark.parametrize("key", [int, str])
def test_further_training_adds_every_new_node_spelt_like_the_old_ones(key):
    graph = nx.barbell_graph(8, 0)
    model = firth.train(firth.walks(nx.relabel_nodes(graph, key)), max_vocabulary=5, **SMALL)
    old = list(model.vectors.words)
    graph.add_edges_from([(20, 0), (20, 1), (20, 2)])
    graph.add_node(21)
    model.train(firth.walks(graph, per_node=4), threads=1)
    assert list(model.vectors.words) == [*old, key(20), key(21)]
    assert int(model.vectors.similar(key(20))[0][0]) < 8


def test_a_run_goes_on_from_its_checkpoint(tmp_path):
    def stop(record, _):
        if record.epoch == 3:
            raise InterruptedError

    def train(**options):
        return firth.train(firth.walks(nx.karate_club_graph()), epochs=4, **SMALL, **options)

    with pytest.raises(InterruptedError):
        train(output=tmp_path / "model", checkpoint_every=0, callback=stop)
    assert (tmp_path / "model.checkpoint").exists()
    resumed, whole = train(output=tmp_path / "model", resume=True), train()
    np.testing.assert_array_equal(resumed.embeddings.matrix, whole.embeddings.matrix)


def test_a_gpu_trains_on_walks(monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", os.environ.get("TRITON_INTERPRET", "1"))
    pytest.importorskip("torch")
    pytest.importorskip("triton")
    walks = firth.walks(nx.barbell_graph(6, 0), length=10, per_node=4)
    model = firth.train(walks, dim=16, epochs=4, device="cuda")
    assert agreement(model.vectors, lambda node: node // 6) > 0.9


def test_the_command_gives_what_python_gives(cli, tmp_path):
    edges, output = tmp_path / "edges.csv", tmp_path / "model"
    edges.write_text("source,target\n1,2\n2,3\n3,1\n3,4\n")
    flags = "--p 2 --q 0.5 --length 20 --per-node 3 --directed --seed 7 --min-count 1 --dim 16 --threads 1"
    assert cli("train", "--graph", edges, "-o", output, *flags.split()).status == 0
    walks = firth.walks(edges, p=2, q=0.5, length=20, per_node=3, directed=True, seed=7)
    expected = firth.train(walks, seed=7, **SMALL).vectors
    np.testing.assert_array_equal(firth.load(output)[[1, 2, 3, 4]], expected[[1, 2, 3, 4]])
    assert "add --graph" in cli("train", edges, "-o", output, "--q", "2").error
    assert "edges.csv" in cli("train", "--graph", edges, "-o", edges, "--force").error
    assert edges.read_text().startswith("source")


@pytest.mark.parametrize("flag", ["--column a", "--min-count 3", "--max-vocabulary 2", "--phrases"])
def test_flags_that_walks_would_ignore_are_refused(cli, tmp_path, flag):
    (tmp_path / "edges").write_text("1 2\n2 3\n")
    result = cli("train", "--graph", tmp_path / "edges", "-o", tmp_path / "model", *flag.split())
    assert f"{flag.split()[0]} is for text and logs" in result.error


@pytest.mark.parametrize("line", ["{} {}", "{},{:03}", "n{}\tn{}\t0.5", "{} {} 1 1700000000"])
def test_an_edge_list_given_as_text_gets_a_note(tmp_path, line):
    (tmp_path / "edges").write_text("\n".join(line.format(*edge) for edge in nx.karate_club_graph().edges))
    with pytest.warns(UserWarning, match="add --graph"):
        firth.read_corpus(tmp_path / "edges", min_count=1)


def test_edges_given_as_token_lists_get_a_note():
    with pytest.warns(UserWarning, match=r"firth\.walks"):
        firth.read_corpus(list(nx.karate_club_graph().edges), min_count=1)


@pytest.mark.parametrize(
    "lists",
    [
        [[1, 2], [1, 2, 3], [4, 3, 2, 1]] * 9,
        [["tea", "milk"], ["bread", "butter"]] * 50,
        [[n, n + 1, n + 2] for n in range(50)],
    ],
)
def test_short_lists_of_items_get_no_note(lists):
    with warnings.catch_warnings(action="error"):
        assert firth.read_corpus(lists, min_count=1).sentences == len(lists)


def test_a_graph_itself_is_no_corpus():
    with pytest.raises(ValueError, match=r"firth\.walks"):
        firth.train(nx.path_graph(3))
