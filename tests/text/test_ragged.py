import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from firth.text.ragged import GrowingRagged, Ragged

parts = st.lists(st.lists(st.lists(st.integers(-1, 99), max_size=3), max_size=20), max_size=6)


def ragged(rows):
    values = [value for row in rows for value in row]
    return Ragged(np.array(values, np.int32), np.array(list(map(len, rows)), np.int32))


@given(parts, st.data())
def test_growing_rows_are_taken_as_from_a_list(parts, data):
    rows = [[7]]
    growing = GrowingRagged(ragged(rows))
    for part in parts:
        growing.extend(ragged(part))
        rows += part
        wanted = data.draw(st.lists(st.integers(0, len(rows) - 1)))
        taken, expected = growing.take(np.array(wanted, np.int32)), ragged([rows[i] for i in wanted])
        assert taken.values.tolist() == expected.values.tolist()
        assert taken.lengths.tolist() == expected.lengths.tolist()
