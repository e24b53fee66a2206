"""`tokenizer.json`, the file of Hugging Face's tokenisers: firth's rules written as one, and others' run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from firth import extras
from firth.formats.oniguruma import translate
from firth.text import Tokenizer, boundaries
from firth.text.tokenizer import DOTTED_I, INVISIBLE, all_lower_case

# Starts each word of the vocabulary. A word that is not there falls into single characters, which are not
# there either and are dropped. An unknown token would count in the mean, as it does not in `embed`.
WORD_START = "▁"

_FINAL_SIGMA = r"Σ(?<=\p{Cased}\p{CI}{0,9}Σ)(?!\p{CI}{0,9}\p{Cased})"  # which `str.lower` makes ς
_SPACE = r"\s\x00-\x1f"


def describe(tokenizer: Tokenizer, words: Sequence[str], between: str = "") -> dict[str, Any]:
    """The record of a tokeniser that splits as `tokenizer` does, but joins no phrases.

    Args:
        tokenizer: One of the kind "function" splits at white space.
        words: The vocabulary, in the order of the rows.
        between: Further characters that count as white space, as they are written in a class.
    """
    is_words = tokenizer.kind == "words"
    token = boundaries.token_pattern(tokenizer.version) if is_words else f"[^{_SPACE}{between}]+"
    steps = [
        {"type": "Split", "pattern": {"Regex": translate(token)}, "behavior": "Removed", "invert": True},
        {"type": "Metaspace", "replacement": WORD_START, "prepend_scheme": "always", "split": False},
    ]
    vocabulary = {WORD_START + word: row for row, word in enumerate(words)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": list(_normalizers(tokenizer))},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {"type": "BPE", "ignore_merges": True, "vocab": vocabulary, "merges": []},
    }


def _normalizers(tokenizer: Tokenizer) -> Iterator[dict[str, Any]]:
    """The steps of `keep_words` before the split, and those of `Tokenizer._fold`, which must precede it."""
    is_words, is_later = tokenizer.kind == "words", tokenizer.version > 1
    if is_words and is_later:
        yield _replace(f"[{boundaries.APOSTROPHES}]", "'")
        yield _replace(f"[{boundaries.HYPHENS}]", "-")
        yield _replace(boundaries.NARROW_SPACE.pattern, " ")
    if is_words:
        yield _replace(INVISIBLE.pattern, "")
    if tokenizer.lowercase:
        yield _replace(_FINAL_SIGMA, "ς")
        yield {"type": "Lowercase"}
    if tokenizer.lowercase and is_later:
        yield _replace(DOTTED_I.pattern, "i")
    if is_words and is_later:
        yield _replace("[\ufe0e\ufe0f]", "")
        yield _replace(rf"(?<={boundaries.TEXT_STYLE})(?!\p{{Emoji_Modifier}})|{boundaries.KEYCAP}", "\ufe0f")
    if is_words:
        yield {"type": "NFC"}


def _replace(pattern: str, content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": translate(pattern)}, "content": content}


class HubTokenizer:
    """Another program's tokeniser, as a function from a text to its known tokens.

    Args:
        content: The text of its `tokenizer.json`.
    """

    def __init__(self, content: str) -> None:
        extras.require("static", "tokenizers")
        import tokenizers

        with _as_value_error():
            self._inner = tokenizers.Tokenizer.from_str(content)
        self._inner.no_truncation()
        self._inner.no_padding()
        self.content = content
        self.words = in_order(self._inner.get_vocab())
        self._unknown = getattr(self._inner.model, "unk_token", None)

    def __call__(self, text: str) -> list[str]:
        with _as_value_error():
            ids = self._inner.encode(text, add_special_tokens=False).ids
            return [word for word in map(self.words.__getitem__, ids) if word != self._unknown]

    def as_tokenizer(self) -> Tokenizer:
        """One that calls it, and by which the query `King` finds `king` if no word has a capital."""
        return Tokenizer("function", all_lower_case(self.words), function=self, version=1)


def in_order(vocabulary: dict[str, int]) -> list[str]:
    """The tokens in the order of their ids."""
    words = sorted(vocabulary, key=vocabulary.__getitem__)
    if [vocabulary[word] for word in words] != list(range(len(words))):
        raise ValueError("the tokens' ids do not count up from 0")
    return words


@contextmanager
def _as_value_error() -> Iterator[None]:
    """The library raises bare exceptions, and a panic is not even one of those."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        raise ValueError(f"the tokeniser fails: {error!s:.200}") from None
