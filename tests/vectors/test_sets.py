import gzip

import pytest

from firth.vectors.sets import read_set, read_sets

PAIRS = [("owl", "hawk", 7.5), ("nan", "infinity", 2.0), ("Oslo", "fjord", 4.25)]
QUESTIONS = [
    ("calf", "cow", "foal", "horse"),
    ("cub", "bear", "kid", "goat"),
    ("Oslo", "Norway", "Rome", "Italy"),
]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "set.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_set(tmp_path / "set.txt")

    return read


LAYOUTS = {
    "tabs": ("", "{a}\t{b}\t{r}\r\n"),
    "spaces": ("", "{a}  {b} {r}\n\n"),
    "old Mac lines": ("\ufeff", "{a} {b} {r}\r"),
    "comments": ("# My set, of 3, pairs\n# Word 1\tWord 2\tHuman (mean)\n", "{a}\t{b}\t{r}\n"),
    "WordSim": ("Word 1,Word 2,Human (mean)\r\n", "{a},{b},{r}\r\n"),
    "WordSim with raters": ("Word 1,Word 2,Human (mean),1,2\n", "{a},{b},{r},9,8\n"),
    "WordSim with relations": ("", "t\t{a}\t{b}\t{r}\n"),
    "SimLex": (
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSimAssoc333\tSD(SimLex)\n",
        "{a}\t{b}\tN\t{r}\t4\t1\t.4\n",
    ),
    "SimVerb": ("", "{a}\t{b}\tV\t{r}\tHYPER/HYPONYMS\n"),
    "MEN": ("", "{a}-n {b}-j {r:f}\n"),
    "Rare Words": ("", "{a}\t{b}\t{r}\t7\t8\t0\n"),
    "SCWS": ("", '{i}\t{a}\tn\t{b}\tv\t" A text , cut\tanother " one\t{r}\t1.0\n'),
    "score before four columns of text": ("score,word1,word2,relation,source\n", "{r},{a},{b},none,web\n"),
    "two tags": ("", "{a} noun {b} verb {r}\n"),
    "four columns of text": ("first,second,relation,source,score\n", "{a},{b},none,web,{r}\n"),
    "columns reversed": ("score,word2,word1\n", "{r},{b},{a}\n"),
    "lettered raters": ("word1,word2,A,B,C,D,mean\n", "{a},{b},1,2,3,4,{r}\n"),
    "mean last": ("Word 1,Word 2,1,2,Average Score\n", "{a},{b},9,8,{r}\n"),
    "raters alone": ("word1\tword2\tr1\tr2\n", "{a}\t{b}\t{double}\t0\n"),
    "data frame": (",similarity,word1,word2,relation\n", "{i},{r},{a},{b},none\n"),
    "spreadsheet": ("Ratings 2024;;\n;;\nfirst;second;score\n", "{a};{b};{comma}\n;;\n"),
    "title without a header": ("My set\t\t\n", "{a}\t{b}\t{r}\n"),
    "title above a header": ("Ratings, 2024\nfirst,second,score\n", "{a},{b},{r}\n"),
    "quoted": ('"a","b","score"\n', '"{a}", "{b}","{comma}"\n'),
}


@pytest.mark.parametrize(("header", "row"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_of_pairs(read, header, row):
    rows = (
        row.format(i=i, a=a, b=b, r=r, double=2 * r, comma=str(r).replace(".", ","))
        for i, (a, b, r) in enumerate(PAIRS)
    )
    found = read(header + "".join(rows))
    assert [(*pair, rating) for pair, rating in zip(found.pairs, found.ratings)] == PAIRS


def test_words_may_be_phrases_numbers_or_end_like_a_tag(read):
    assert read("New York\tvitamin-a\t1\nx-ray\t1984\t2\n").pairs == [
        ("New York", "vitamin-a"),
        ("x-ray", "1984"),
    ]
    assert read("12 15 0.5\n7 12 0.25\n").pairs == [("12", "15"), ("7", "12")]
    assert read("a b 1\nc d 2\n").pairs == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", ": {s}\n{0} {1} {2} {3}\n"),
        ("Some questions\n\n", ": {s}\r\n{0}\t{1}\t{2}\t{3}\r\n"),
        (",type,word1,word2,word3,target\n", "{i},{s},{0},{1},{2},{3}\n"),
        ("", "{0} {1} {2} {s} {3}\n"),
        ("A,B,C,D,group\n", "{0},{1},{2},{3},{s}\n"),
        ("kind a a* b b*\n", "{s} {0} {1} {2} {3}\n"),
    ],
)
def test_layouts_of_analogies(read, header, row):
    sections = ["young", "young", "capitals"]
    text = header + "".join(row.format(*q, i=i, s=s) for i, (q, s) in enumerate(zip(QUESTIONS, sections)))
    for found in (read(text), read(gzip.compress(text.encode()))):
        assert (found.questions, found.sections) == (QUESTIONS, sections)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected two words and a rating on each line"),
        ("owl hawk\ncat dog\n", "expected two words and a rating on each line"),
        ("owl hawk 1\n\ncat dog high\nox cow 2\n", "line 3: expected two words and a rating"),
        ("owl hawk n/a\ncat dog 1\nox cow 2\n", "line 1"),
        ("word1,word2,score\nowl,hawk,\ncat,dog,1\nox,cow,2\n", "line 2"),
        ("owl hawk\ncat dog 1\nox cow 2\n", "line 1: .* start it with #"),
        ("owl 3\ncat dog 1\nox cow 2\n", "line 1"),
        ("barn\towl\thawk\t7.5\ncat\tdog\t1\nox\tcow\t2\n", "line 1"),
        ("owl,hawk,\ncat,dog,1\nox,cow,2\n", "line 1"),
        ("barn owl\thawk\t\ncat\tdog\t1\nox\tcow\t2\n", "line 1"),
        ("cat\tdog\t1\nbarn owl\t3\nox\tcow\t2\n", "line 2"),
        ("first,second,score\nowl,hawk,\ncat,dog,1\nox,cow,2\n", "line 2"),
        ("a b c\ne f g h\ni j k l\n", "line 1: expected the four words"),
        (": s\na b c\ne f g h\ni j k l\n", "line 2"),
        ("owl hawk 1\ncat dog nan\nox cow 2\n", "line 2"),
        ("first,second,score\nowl,hawk,7,5\nox,cow,2\n", "line 2: .* decimals"),
        (": s\na b c d\ne f g\ni j k l\n", "line 3: expected the four words"),
        ("cub bear kid goat 1\ncalf cow foal horse 1\n", "line 1: .* calls its column score or section"),
        ("type,word2,word3,target\n1,cow,foal,horse\n1,bear,kid,goat\n", "line 1: .* the four words"),
        ("type,word1,word2,word3,target\n1,,cow,foal,horse\n1,,bear,kid,goat\n", "line 2: .* four words"),
        ('"barn\nowl"\thawk\t1\ncat\tdog\t1\nox\tcow\t2\n', "line 1"),
        ("1,young,semantic,cub,bear,kid,goat\n" * 2, "which of 6 columns .* word1 to word4"),
        ("young,semantic,cub,bear,kid,goat,1\n" * 2, "calls its column score or section"),
        ("café thé 1".encode("cp1252"), "must be UTF-8"),
    ],
)
def test_faults_name_their_place(read, text, message):
    with pytest.raises(ValueError, match=rf"set\.txt: .*{message}"):
        read(text)


def test_sets_in_a_folder_get_distinct_names(tmp_path):
    for name in ("men.dev", "men.test", "other.txt", ".hidden"):
        (tmp_path / name).write_text("owl hawk 1")
    assert [one.name for one in read_sets(tmp_path)] == [
        str(tmp_path / "men.dev"),
        str(tmp_path / "men.test"),
        "other",
    ]


@pytest.mark.parametrize("header", ["word1,word2,word3,word4", "word1 word2 1"])
def test_a_header_alone_is_refused(tmp_path, header):
    (path := tmp_path / "set.txt").write_text(header)
    with pytest.raises(ValueError, match="a header, but no"):
        read_sets(path)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (",type,word1,word2,word3,target\n", "{i},{s},{0},{1},{2},{3}\n"),
        ("word1;word2;word3;word4;set;score\n", "{0};{1};{2};{3};{s};0,5\n"),
        ("My questions\nfirst,second,third,answer,category\n", "{0},{1},{2},{3},{s}\n"),
        ("target,word3,word2,word1,type\n", "{3},{2},{1},{0},{s}\n"),
        ("D,C,B,A,n\n", "{3},{2},{1},{0},{s}.0\n"),
        ("type,w1,w2,w3,w4,note\n", "{s},{0},{1},{2},{3},checked\n"),
        ("a b c d n\n", "{0} {1} {2} {3} {s}\n"),
        ("", "{s}\t{0}\t{1}\t{2}\t{3}\n"),
        ("", "{i},{s},{0},{1},{2},{3}\n"),
        ("", "{i},{0},{1},{2},{3},{s}\n"),
        ("", "{0} {1} {2} {3} {s}\n"),
        ("", "{0},{1},{2},{3},{s}.0\n"),
    ],
)
def test_sections_may_be_numbers(read, header, row):
    questions, sections = [*QUESTIONS, ("Rome", "Italy", "Oslo", "Norway")], ["1", "1", "12", "12"]
    found = read(header + "".join(row.format(*q, i=i, s=sections[i]) for i, q in enumerate(questions)))
    assert (found.questions, found.sections) == (questions, sections)


@pytest.mark.parametrize("header", ["a,b,c,d", "a,a’,b,b’"])
def test_a_lettered_header_is_no_question_above_short_words(read, header):
    assert read(f"{header}\n男,王,女,后\n").questions == [("男", "王", "女", "后")]


def test_whole_ratings_after_two_tags_are_no_sections(read):
    assert read("owl N hawk N 7\nrun V walk V 7\n").pairs == [("owl", "hawk"), ("run", "walk")]


def test_sections_numbered_with_decimals_are_no_ratings(read):
    questions = [("cub", "bear", "kid", "goat"), ("kid", "goat", "cub", "bear")]
    assert read("".join(",".join([*question, "1.1\n"]) for question in questions)).questions == questions
