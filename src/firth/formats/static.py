"""The folder of a static model, which both model2vec and sentence-transformers read."""

import json
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from firth import machine
from firth.errors import FormatError
from firth.files import replacing_together
from firth.formats import hub_tokenizer, tensors
from firth.formats.checks import check
from firth.formats.hub_tokenizer import WORD_START, HubTokenizer
from firth.formats.keys import cannot_hold, plain_keys, string_keys
from firth.formats.records import Embeddings
from firth.formats.streams import Source, Target, converted, opened
from firth.progress import Report
from firth.text import Tokenizer
from firth.text.tokenizer import BETWEEN_IDS, all_lower_case

FILES = TABLE, TOKENIZER, CONFIG, _ = "model.safetensors", "tokenizer.json", "config.json", "modules.json"

_MODULES = [{"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}]
_TENSORS = {"embeddings", "embedding.weight", "weights", "mapping"}
_MAX_JSON = 256_000_000  # bytes
_DAMAGED = "this static model cannot be read"


def is_static(table: Path) -> bool:
    """Whether that file is a static model's, and not a transformer's."""
    with suppress(ValueError, OSError), opened(table) as source, source.parsing(_DAMAGED):
        return tensors.read_header(source.mapped())[1].keys() <= _TENSORS
    return False


def read_folder(table: Path) -> Embeddings:
    """The model whose rows are in the file `table`."""
    with opened(table) as source, source.parsing(_DAMAGED):
        matrix = _read_rows(source)
        if not (vocabulary := table.with_name(TOKENIZER)).is_file():
            raise source.error(f"its words are in {TOKENIZER}, which is not beside it")
    with opened(vocabulary) as source, source.parsing(_DAMAGED):
        keys, tokenizer = _read_words(source)
        embeddings = Embeddings(keys, matrix, tokenizer=tokenizer)
        check(embeddings)
    source.require_finite(matrix, keys)
    return embeddings


def _read_rows(source: Source) -> np.ndarray:
    _, descriptions, body = tensors.read_header(source.mapped())
    if others := sorted(descriptions.keys() - _TENSORS):
        raise source.error(f"this is no static model, which is one table of rows: it holds {others[0]!r:.80}")
    arrays = tensors.read_tensors(descriptions, body)
    matrix = arrays["embedding.weight" if "embedding.weight" in arrays else "embeddings"]
    if matrix.ndim != 2 or arrays.get("mapping", np.zeros(1)).ndim != 1:
        raise ValueError("its tensors have the wrong shapes")
    if "mapping" in arrays:  # tokens share rows
        size = 8 * len(arrays["mapping"]) * matrix.shape[1]
        machine.require_memory(size, "a row for each token", "use a smaller model")
        matrix = matrix[arrays["mapping"]]
    if "weights" in arrays:
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = converted(matrix) * converted(arrays["weights"]).reshape(len(matrix), 1)
    return matrix if matrix.dtype == np.float16 else converted(matrix)


def _read_words(source: Source) -> tuple[list[Any], Tokenizer | None]:
    """The keys and the tokeniser: firth's own if it wrote the folder, and else the one in the file."""
    content, config = _text(source.path), source.path.with_name(CONFIG)
    ours = json.loads(_text(config)).get("firth") if config.is_file() else None
    if ours is None:
        theirs = HubTokenizer(content)
        return theirs.words, theirs.as_tokenizer()
    words = hub_tokenizer.in_order(json.loads(content)["model"]["vocab"])
    keys: list[Any] = [word.removeprefix(WORD_START) for word in words]
    tokenizer = Tokenizer.from_json(ours["tokenizer"]) if ours["tokenizer"] else None
    return plain_keys(list(map(int, keys)) if ours["integers"] else keys), tokenizer


def _text(path: Path) -> str:
    if path.stat().st_size > _MAX_JSON:
        raise FormatError(f"{path}: it has over {_MAX_JSON:,} bytes, which is the most for a static model")
    return path.read_text("utf-8")


def write_folder(embeddings: Embeddings, folder: Path, report: Report) -> None:
    """Write the model's files together. Others in the folder stay."""
    tokenizer, config = _records(embeddings)
    config |= {"model_type": "model2vec", "normalize": False, "max_length": None}
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        with replacing_together([folder / name for name in FILES]) as (table, *others):
            for stream, record in zip(others, [tokenizer, config, _MODULES]):
                stream.write(json.dumps(record, ensure_ascii=False).encode())
                stream.flush()
            target = Target(folder, table, np.dtype(np.float32), report)
            blocks = target.blocks(embeddings.matrix, embeddings.keys)
            rows = tensors.Tensor(target.dtype, embeddings.matrix.shape, blocks)
            tensors.write(table, {"embeddings": rows}, {"format": "pt"})
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise


def _records(embeddings: Embeddings) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tokeniser's record, and what firth needs in the configuration to read the folder back."""
    own, words = embeddings.tokenizer, string_keys(embeddings.keys, "model2vec", "")
    if own and isinstance(own.function, HubTokenizer) and own.function.words == words:
        return json.loads(own.function.content), {}
    if "" in words:
        raise cannot_hold("model2vec", "", "it is empty")
    if lost := _lost(embeddings):
        warnings.warn(f"model2vec's format cannot carry {'; nor '.join(lost)}", stacklevel=1)
    integers = not any(isinstance(key, str) for key in embeddings.keys)
    splitter = Tokenizer("tokens") if integers else own or Tokenizer(lowercase=all_lower_case(words))
    record = hub_tokenizer.describe(splitter, words, BETWEEN_IDS if integers else "")
    return record, {"firth": {"tokenizer": own and own.to_json(), "integers": integers}}


def _lost(embeddings: Embeddings) -> list[str]:
    tokenizer = embeddings.tokenizer or Tokenizer()
    losses = {
        "n-grams, so unseen words are left out of texts": embeddings.ngrams,
        "the joining of phrases, so their words count one by one": tokenizer.phrases,
        "a tokeniser function, so texts are split at white space": tokenizer.kind == "function",
    }
    return [loss for loss, applies in losses.items() if applies]
