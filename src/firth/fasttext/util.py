"""The helpers of `fasttext.util` for word vectors."""

from typing import Any, NoReturn

import numpy as np

from firth.fasttext.model import FastText

_SAMPLE = 100_000  # the first rows of the input matrix, from which fastText finds the axes


def reduce_model(ft_model: FastText, target_dim: int) -> FastText:
    """Project `ft_model` in place onto `target_dim` principal axes, the very ones that fastText takes."""
    if not 1 <= target_dim <= ft_model.get_dimension():
        raise ValueError(f"target_dim must be from 1 to {ft_model.get_dimension()}, not {target_dim}")
    size, table = len(ft_model.words), ft_model.embeddings.ngrams
    sample = ft_model._input_rows(0, min(size + ft_model.bucket, _SAMPLE))
    sample -= sample.mean(axis=0)
    axes = np.linalg.eig(sample.T @ sample / max(len(sample) - 1, 1))[1][:, :target_dim].real
    own, outputs = ft_model._input_rows(0, size) @ axes, ft_model.get_output_matrix() @ axes
    ft_model._set_rows(own, table and table.ids, table and table.matrix @ axes, outputs)
    return ft_model


def download_model(lang_id: str, *_: Any, **__: Any) -> NoReturn:
    """Raise an error that says where the model for the language `lang_id` is."""
    url = f"https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.{lang_id}.300.bin.gz"
    raise ValueError(
        f"firth downloads only files whose checksums it knows. Get {url}, and give it to load_model"
    )
