import itertools
from contextlib import contextmanager

import pytest

from firth.text import END


@pytest.fixture(scope="session")
def sentences_of():
    """A corpus's sentences as words."""

    def sentences(corpus):
        ids = corpus.read(0, len(corpus)).tolist()
        ends = [-1, *(place for place, word in enumerate(ids) if word == END)]
        assert ends[-1] == len(ids) - 1
        return [[corpus.words[word] for word in ids[a + 1 : b]] for a, b in itertools.pairwise(ends)]

    return sentences


@pytest.fixture(scope="session")
def tiny_chunks():
    """Shrinks every unit of work to `size`, so that small inputs cross all the seams of large ones."""

    @contextmanager
    def shrunk(size):
        with pytest.MonkeyPatch.context() as patch:
            for name in [
                "chunks.CHARACTERS",
                "chunks.TOKENS",
                "collocations._BLOCK",
                "corpus.BLOCK",
                "decoding.BLOCK_BYTES",
                "logs.batches.ROWS",
                "logs.batches._RECORDS",
                "logs.grouping.ROWS",
                "phrases.BLOCK",
                "scanning._CACHED_PIECES",
                "sources._TEXTS_AT_A_TIME",
                "stream._MOST_BYTES_IN_MEMORY",
                "examples._CELLS",
            ]:
                patch.setattr(f"firth.text.{name}", size)
            patch.setattr("firth.text.batches._WORTH_BULK", 1)
            yield

    return shrunk
