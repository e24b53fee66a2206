from hypothesis import given
from hypothesis import strategies as st

from firth.text.interning import LINE_END, WHITE_SPACE, Interner


@given(st.lists(st.integers(0, 3000), max_size=4), st.sampled_from([1, 7, 8, 9, 17]), st.sampled_from(" \n"))
def test_pieces_are_numbered_as_they_first_appear(sizes, width, gap):
    """Up to several batches, and enough pieces for the table to grow."""
    interner, numbers = Interner(WHITE_SPACE, capacity=1), {}
    for size in sizes:
        pieces = [f"{i * i % 2003:x>{width}}" for i in range(size)]
        expected = []
        for piece in pieces:
            expected += [numbers.setdefault(piece, len(numbers) + 1), *[LINE_END] * (gap == "\n")]
        assert interner.intern("".join(f"{piece} {gap}" for piece in pieces).encode()).tolist() == expected
    assert interner.pieces().decode().split() == list(numbers)
