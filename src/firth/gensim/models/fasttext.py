"""`FastText`, and Facebook's .bin files."""

from inspect import Parameter, Signature, signature
from typing import Any

from firth.files import StrPath
from firth.gensim.models.subwords import FastTextKeyedVectors
from firth.gensim.models.word2vec import Word2Vec
from firth.gensim.saving import read, write
from firth.text.ngrams import ngram_buckets

_OWN_DEFAULTS = {"word_ngrams": 1, "min_n": 3, "max_n": 6, "bucket": 2_000_000}
_ORDER = """self sentences corpus_file sg hs vector_size alpha window min_count max_vocab_size word_ngrams
sample seed workers min_alpha negative ns_exponent cbow_mean hashfxn epochs null_word min_n max_n sorted_vocab
bucket trim_rule batch_words callbacks max_final_vocab shrink_windows"""
_PARAMETERS = dict(signature(Word2Vec.__init__).parameters) | {
    name: Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=value, annotation="int")
    for name, value in _OWN_DEFAULTS.items()
}
_SIGNATURE = Signature([_PARAMETERS[name] for name in _ORDER.split()])


class FastText(Word2Vec):
    """word2vec in which a word is the mean of its own row and the rows of its character n-grams."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """`Word2Vec`'s parameters in another order, with `min_n`, `max_n` and `bucket` for the n-grams."""
        given = _SIGNATURE.bind(self, *arguments, **options)
        given.apply_defaults()
        shared = dict(given.arguments)
        self.word_ngrams, *sizes = map(shared.pop, _OWN_DEFAULTS)
        if self.word_ngrams != 1:
            raise ValueError("word_ngrams must be 1; to train without character n-grams, set max_n=0")
        self.wv = FastTextKeyedVectors(shared["vector_size"], *sizes)
        del shared["self"]
        super().__init__(**shared)

    __init__.__signature__ = _SIGNATURE  # type: ignore[attr-defined]

    def _set_defaults(self) -> None:
        FastText.__init__(self)

    @classmethod
    def load_fasttext_format(cls, model_file: StrPath, encoding: str = "utf8") -> "FastText":
        return load_facebook_model(model_file, encoding)


def load_facebook_model(path: StrPath, encoding: str = "utf-8") -> FastText:
    """A .bin file, ready for further training."""
    embeddings = read(path, network=True, format="fasttext", encoding=encoding)
    return FastText._of(embeddings)


def load_facebook_vectors(path: StrPath, encoding: str = "utf-8") -> FastTextKeyedVectors:
    return load_facebook_model(path, encoding).wv


def save_facebook_model(
    model: FastText, path: StrPath, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a .bin file, whose keys are always UTF-8."""
    if "é".encode(encoding) != "é".encode():
        raise ValueError(f"fastText hashes n-grams as UTF-8, so its files cannot be written in {encoding}")
    write(model._to_embeddings(), path, "fasttext")


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """The bucket of each of the word's n-grams."""
    return ngram_buckets([word], minn, maxn, num_buckets)[1].tolist()
