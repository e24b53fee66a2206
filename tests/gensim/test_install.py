"""`install` changes the whole process, so each program runs in one of its own."""

import subprocess
import sys

TRAINS_ON_FIRTH = """
import firth.gensim
firth.gensim.install()
firth.gensim.install()

import gensim, gensim.models.word2vec, gensim.downloader as api
from gensim.models import Word2Vec
from gensim.test.utils import common_texts
from importlib.metadata import version

assert gensim is firth.gensim and api is firth.gensim.downloader and version("gensim") >= "4"
assert Word2Vec is gensim.models.word2vec.Word2Vec is firth.gensim.models.Word2Vec
assert not hasattr(gensim.models, "nothing") and not hasattr(gensim.utils, "nothing")
"""
BESIDE_GENSIM = """
from gensim.corpora import Dictionary
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models import TfidfModel, nmf
from gensim.utils import SaveLoad

assert issubclass(nmf.Nmf, SaveLoad) and gensim.corpora.Dictionary is Dictionary
assert gensim.matutils.sparse2full([(1, 2)], 2).tolist() == [0, 2]
assert TfidfModel(dictionary=Dictionary(common_texts)).num_docs == 9
model = Doc2Vec([TaggedDocument(text, [n]) for n, text in enumerate(common_texts)], min_count=1, epochs=1)
model.save("documents")
assert (Doc2Vec.load("documents").dv[3] == model.dv[3]).all()

from gensim.models import KeyedVectors
assert KeyedVectors is firth.gensim.models.KeyedVectors
"""
HIDE_GENSIM = """
import sys
from importlib.machinery import PathFinder

class WithoutGensim(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name == "gensim" else PathFinder.find_spec(name, *rest)

    @staticmethod
    def find_distributions(context):
        return [] if context.name == "gensim" else PathFinder.find_distributions(context)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutGensim
"""
ALONE = """
assert not hasattr(gensim, "corpora") and not hasattr(gensim.models, "Doc2Vec")
for statement, advice in [
    ("import gensim.corpora", "scope"),
    ("from gensim.models import Doc2Vec", "embed"),
    ("from gensim.models.doc2vec import Doc2Vec", "embed"),
]:
    try:
        exec(statement)
    except ImportError as error:
        assert advice in str(error), error
    else:
        raise AssertionError(statement)
"""


def run(program, folder):
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_what_firth_lacks_comes_from_gensim_even_if_that_was_imported_first(tmp_path):
    run("import gensim" + TRAINS_ON_FIRTH + BESIDE_GENSIM, tmp_path)


def test_gensim_is_imported_only_for_what_firth_lacks(tmp_path):
    not_yet = "import sys; assert 'smart_open' not in sys.modules"
    run(TRAINS_ON_FIRTH.rpartition("assert")[0] + not_yet + BESIDE_GENSIM, tmp_path)


def test_without_gensim_what_firth_lacks_says_so(tmp_path):
    run(HIDE_GENSIM + TRAINS_ON_FIRTH + ALONE, tmp_path)
