import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import firth
from firth.graphs import WalkSettings
from firth.graphs.reading import read_graph
from firth.settings import TextSettings

PLAIN = {(1, 2): 1, (2, 3): 1, (3, 10): 1}
WEIGHTED = {(1, 2): 0.5, (2, 3): 2, (3, 10): 1}


def edges_of(source, **settings):
    graph = read_graph(source, WalkSettings(**{"directed": True} | settings), TextSettings())
    return {(graph.nodes[a], graph.nodes[b]): weight for (a, b), weight in graph.matrix.todok().items()}


@pytest.fixture
def file(tmp_path):
    def write(text, name="edges.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 10",
        "1\t2\r\n2   3 \r\n\r\n  3\t\t10\r\n",
        "\ufeff1,2\n2, 3\n,\n3,10,\n",
        '"1";"2"\n"2";"3"\n"3";"10"\n',
        "1,2.0\n2,3.0\n3,1.000000e+01\n",
        "a,,b\n1,,2\n2,,3\n3,,10\n",
        "1|2\n2|3\n3|10\n",
        "# Nodes: 4, edges: 3\n#From To\n% more\n1 2 # the first\n2 3\n3 10\n1 2\n",
        "left right\n1 2\n2 3\n3 10\n",
        "Who knows whom\n\nperson,friend\n1,2\n2,3\n3,10\n",
        "Target,Source,Type\n2,1,Directed\n3,2,Directed\n10,3,Directed\n",
        "user,item,timestamp\n1,2,99\n2,3,5\n3,10,7\n",
        ",a,b\n0,1,2\n1,2,3\n2,3,10\n",
        "1 2 {}\n2 3 {}\n3 10 {}\n",
        gzip.compress(b"1 2\n2 3\n3 10\n"),
    ],
)
def test_every_layout_gives_the_same_edges(file, text):
    assert edges_of(file(text)) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 3 2\n3 10 1e0\n10 1 0\n",
        "1;2;0,5\n2;3;2\n3;10;1\n",
        "1 2 0,5\n2 3 2,0\n3 10 1,0\n",
        "a\tb\tscore\n1\t2\t.5\n2\t3\t1\n2\t3\t1\n3\t10\t1\n",
        "Source,Target,Label,Weight\n1,2,,0.5\n2,3,x,2\n3,10,y,1\n",
        "1 2 {'weight': 0.5, 'kind': 'a'}\n2 3 {'weight': np.float64(2.0)}\n3 10 {}\n",
    ],
)
def test_weights_are_read_and_those_of_repeats_add_up(file, text):
    assert edges_of(file(text)) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from,to\nNew York,Oslo\n", [("New York", "Oslo")]),
        ("New York\tOslo\nOslo\tRome\n", [("New York", "Oslo"), ("Oslo", "Rome")]),
        ('"New York" Oslo\n', [("New York", "Oslo")]),
        ("gene_a gene_b\nTP53 tp53\n", [("TP53", "tp53")]),
        ("node1 node2\nnode3 node4\n", [("node1", "node2"), ("node3", "node4")]),
        ("u v\nv w\n", [("u", "v"), ("v", "w")]),
        ("start end 2\na b 1\n", [("a", "b"), ("start", "end")]),
        ("David Enid\nAl Bo\n", [("Al", "Bo"), ("David", "Enid")]),
        ("1.0 1.1\n", [("1.0", "1.1")]),
        ("007 7\n", [("007", "7")]),
        ("gi|1 gi|2\n", [("gi|1", "gi|2")]),
    ],
)
def test_names_stay_as_they_are(file, text, expected):
    assert sorted(edges_of(file(text))) == expected


def test_the_settings_decide_the_header_and_the_weights(file):
    assert edges_of(file("x y\na b\n"), header=True) == {("a", "b"): 1}
    assert edges_of(file("from to\n"), header=False) == {("from", "to"): 1}
    assert edges_of(file("1 2 -1\n2 3 x\n3 10 7\n"), weighted=False) == PLAIN


def test_an_undirected_edge_is_the_same_whether_it_is_listed_once_or_both_ways(file):
    both = {(1, 1): 3, (1, 2): 2, (2, 1): 2}
    assert edges_of(file("1 1 3\n1 2 2\n"), directed=None) == both
    assert edges_of(file("1 1 3\n1 2 2\n2 1 2\n"), directed=None) == both
    assert set(edges_of(file("1 2\n2 1\n2 3\n"), directed=None).values()) == {1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "no edge"),
        ("1 2 1\n2 3 -1\n", "line 2: a weight must be a number from 0.*'-1'.*--no-weighted"),
        ("1 2 1\n2 3 nan\n", "line 2: a weight"),
        ("1;2;1,234\n", "line 1: a weight"),
        ("1 2 1\n2 3\n", "line 2: the weight is missing"),
        ("1 2\n2 3 4 5\n", "line 2: 4 fields"),
        ("1 2 3 4 5\n2 1 3\n", "line 1: 5 fields"),
        ("1,2\n,3\n", "line 2: a node is missing"),
        ("1 2\n2 NaN\n", "a node is missing: 'NaN' stands among numbers"),
        ("from,to\n1.0,2\nNA,3\n", "a node is missing: 'NA'"),
        ("1,2\n2,3\n3 4\n", "line 3: the other rows are parted by ','"),
        ('a,b\n"two\nlines",c\n', "quotation mark is not closed"),
        ("a #b\n#b c\n", "line 2 may be a comment or an edge"),
        pytest.param("1 2 " * 30_000, "a line of over 100,000", id="long"),
        (b"caf\xe9 1\n", "not utf-8"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(file, text, cause):
    with pytest.raises(ValueError, match=cause):
        firth.walks(file(text))


def test_another_format_of_graphs_is_not_misread(file):
    with pytest.raises(ValueError, match="not an edge list"):
        firth.walks(file("graph [\nnode [\nid 0\n", "club.gml"))


def test_every_kind_of_source_gives_the_same_walks(file):
    graph = nx.karate_club_graph()
    triples, frame = list(graph.edges(data="weight")), nx.to_pandas_edgelist(graph)
    sources = [
        graph,
        graph.edges(data=True),
        nx.to_scipy_sparse_array(graph, format="coo"),
        reversed(triples),
        np.array(triples, float),
        frame,
        pa.table(frame),
        file(frame.to_csv(), "edges.csv"),
        file("\n".join(nx.generate_edgelist(graph))),
    ]
    assert len({firth.walks(source, q=2).fingerprint() for source in sources}) == 1


def test_networkx_graphs_keep_their_direction_and_their_parallel_edges():
    assert edges_of(nx.MultiDiGraph([("a", (0, 1))] * 2), directed=None) == {("a", "(0, 1)"): 2}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.eye(3), "csr_array"),
        (sparse.csr_array(np.ones((2, 3))), "must be square"),
        (sparse.csr_array(-np.eye(2)), "not -1.0"),
        (["a b"], "an edge is two nodes"),
        (pd.DataFrame({"a": [1, 2], "b": [2, None]}), "a node must be"),
        ({"a": ["b"]}, "not dict"),
    ],
)
def test_what_is_no_graph_is_refused(source, cause):
    with pytest.raises(ValueError, match=cause):
        firth.walks(source)


def test_walks_that_no_disk_could_hold_are_refused_at_once():
    with pytest.raises(OSError, match="it needs"):
        firth.walks(nx.path_graph(1000), length=10**6, per_node=10**6)


@pytest.mark.parametrize(
    "source",
    [[("a", "b"), ("b", "")], [("1", "2"), ("2", "nan")], nx.Graph([("a", "b"), ("b", float("nan"))])],
)
def test_a_gap_is_no_node(source):
    with pytest.raises(ValueError, match="a node is missing"):
        edges_of(source)


def test_among_names_the_mark_of_a_gap_is_a_name(file):
    assert edges_of(file("ZA NA\nNA AO\n")) == {("ZA", "NA"): 1, ("NA", "AO"): 1}


def test_parquet_is_refused_with_the_way_to_read_it(tmp_path):
    pd.DataFrame({"source": [1], "target": [2]}).to_parquet(tmp_path / "edges.parquet")
    with pytest.raises(ValueError, match="pandas, and give the result"):
        edges_of(tmp_path / "edges.parquet")
