from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.backends import Chunk


@given(st.integers(0, 2**40), st.integers(1, 1000), st.integers(1, 300))
def test_the_parts_of_a_chunk_cover_its_ids_and_its_rates(start, length, size):
    parts = Chunk(start, start + length, 0.5, 0.25).cut(size)
    assert (parts[0].start, parts[-1].stop) == (start, start + length)
    assert (parts[0].first_rate, parts[-1].last_rate) == (0.5, 0.25)
    for part, following in pairwise(parts):
        assert (part.stop, part.last_rate) == (following.start, following.first_rate)
    for part in parts:
        assert min(size, length) <= part.stop - part.start <= 2 * size
        assert part.first_rate == pytest.approx(0.5 - 0.25 * (part.start - start) / length, abs=0.25 / length)
