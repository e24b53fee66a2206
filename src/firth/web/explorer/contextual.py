"""One word in two sentences, as a BERT model sees it."""

import re
import threading
from functools import cached_property
from typing import Any

import numpy as np

from firth import extras
from firth.vectors import Vectors, search
from firth.web.explorer.answers import strip
from firth.web.explorer.keys import entry, meant

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts whose words have no spaces between them


class Encoder:
    """The model is named when the server starts, never by a request, and loads on the first question."""

    def __init__(self, name: str, vectors: Vectors) -> None:
        self.name, self.vectors = name, vectors
        self._lock = threading.Lock()

    def status(self) -> dict[str, Any]:
        try:
            _require_extra()
        except extras.MissingExtraError:
            return {"name": self.name, "installed": False}
        return {"name": self.name, "installed": True}

    def compare(self, word: str, first: str, second: str) -> dict[str, Any]:
        """The word's static vector if it has one, its last layer in each text, and their cosine by layer."""
        spans = [_span(word.strip(), first, "first"), _span(word.strip(), second, "second")]
        with self._lock:
            layers = [self._layers(text, *span) for text, span in zip((first, second), spans)]
        static, _, known = self.vectors.find([key := meant(self.vectors, word)])
        uses = [
            {"parts": [text[:start], text[start:stop], text[stop:]], "vector": strip(states[-1])}
            for text, (start, stop), states in zip((first, second), spans, layers)
        ]
        return {
            "static": entry(self.vectors, key, vector=strip(static[0])) if known[0] else None,
            "uses": uses,
            "cosines": search.paired_cosines(*layers),
        }

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        _require_extra()
        from transformers import AutoModel, AutoTokenizer

        try:
            # Neither the repository's own code nor pickled weights: both would run as they load.
            model = AutoModel.from_pretrained(self.name, trust_remote_code=False, use_safetensors=True)
            return AutoTokenizer.from_pretrained(self.name, trust_remote_code=False), model.eval()
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot load {self.name}: {str(error).splitlines()[0]}") from None

    def _layers(self, text: str, start: int, stop: int) -> np.ndarray:
        """(layers + 1, dim): the mean of the word's pieces, from the input table up to the last layer."""
        tokenizer, model = self._loaded
        import torch

        inputs = tokenizer(text, return_tensors="pt", return_offsets_mapping=True, truncation=True)
        begins, ends = inputs.pop("offset_mapping")[0].T
        pieces = (begins < stop) & (ends > start)
        if not pieces.any():
            raise ValueError(
                f"{self.name} does not read as far as {text[start:stop]!r}; shorten the sentence"
            )
        with torch.inference_mode():
            states = model(**inputs, output_hidden_states=True).hidden_states
        return torch.cat(states)[:, pieces].mean(dim=1).float().numpy()


def _require_extra() -> None:
    extras.require("contextual", "transformers", "torch")


def _span(word: str, text: str, place: str) -> tuple[int, int]:
    letter = rf"[^\W{_UNSPACED}]"
    match = re.search(rf"(?<!{letter}){re.escape(word)}(?!{letter})", text, re.IGNORECASE)
    if not word or not match:
        raise ValueError(f"the {place} sentence does not hold the word {word!r}")
    return match.span()
