"""What a log's cells mean: ids and times, from whatever type a file or a frame gives them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pyarrow as pa
from pyarrow import compute, types

from firth.text.phrasebook import Key
from firth.text.sources import MISSING

_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,99})(\.0+)?")
_YEAR_FIRST = re.compile(r"^(\d{4})/(\d\d)/")  # not ISO, but as clear
_TIME_TYPES = pa.int64(), pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")


class Times(NamedTuple):
    """Two parts, since neither type alone holds both nanoseconds and fractions."""

    whole: Any  # int64, null where missing. For dates, microseconds since 1970 in UTC
    fraction: np.ndarray | None  # float64, or None where all are 0
    are_dates: bool


def as_ids(values: Any) -> Any:
    """The `values` as int64 or as text, and null where they are missing."""
    values = _plain(values)
    kind = values.type
    if types.is_integer(kind) and kind != pa.uint64():
        return values.cast(pa.int64())
    if types.is_floating(kind):
        return _ids_of_floats(values)
    if kind == pa.binary(16):
        return pa.array([value and str(UUID(bytes=value)) for value in values.to_pylist()], pa.string())
    return _as_text(values)


def item_keys(spellings: Sequence[str]) -> list[Key | None]:
    """Integers if every id is a whole number or a mark for a missing one, which gives None. Or else text."""
    numbers = [_WHOLE.fullmatch(text) for text in spellings]
    if any(numbers) and all(number or text in MISSING for number, text in zip(numbers, spellings)):
        return [int(number[1]) if number else None for number in numbers]
    return list(spellings)


def as_times(values: Any) -> Times:
    """Numbers or dates, in a form that sorts as they do."""
    values = _plain(values)
    if types.is_time(values.type):
        values = values.cast(pa.time64("ns")).cast(pa.int64())
    elif types.is_duration(values.type):
        values = values.cast(pa.duration("ns")).cast(pa.int64())
    elif not (
        types.is_temporal(values.type) or types.is_integer(values.type) or types.is_floating(values.type)
    ):
        values = _parse_times(_as_text(values))
    if types.is_integer(values.type):
        return Times(values.cast(pa.int64()), None, False)
    if types.is_floating(values.type):
        numbers = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if (np.abs(numbers) >= 2**63).any():
            raise ValueError("a number is infinite, or too large for a time")
        whole, fraction = np.divmod(np.nan_to_num(numbers), 1)
        return Times(pa.array(whole.astype(np.int64), mask=np.isnan(numbers)), _if_any(fraction), False)
    if getattr(values.type, "unit", None) == "ns":
        whole, rest = np.divmod(values.cast(pa.int64()).fill_null(0).to_numpy(), 1000)
        return Times(pa.array(whole, mask=np.asarray(values.is_null())), _if_any(rest / 1000), True)
    return Times(values.cast(pa.timestamp("us")).cast(pa.int64()), None, True)


def _if_any(fraction: np.ndarray) -> np.ndarray | None:
    return fraction if fraction.any() else None


def _plain(values: Any) -> Any:
    """One array, with no dictionary or extension around its values."""
    if isinstance(values, pa.ChunkedArray):
        return pa.concat_arrays(list(map(_plain, values.chunks or [pa.array([], values.type)])))
    if isinstance(values, pa.ExtensionArray):
        return _plain(values.storage)
    if types.is_dictionary(values.type):
        return _plain(values.dictionary).take(values.indices)
    if types.is_nested(values.type):
        raise ValueError("the cells hold lists or records, where a log has one id or time in each")
    return values.cast(pa.large_string()) if types.is_string_view(values.type) else values


def _as_text(values: Any) -> Any:
    text = values.cast(pa.large_string())
    return compute.if_else(compute.equal(text, ""), None, text)


def _ids_of_floats(values: Any) -> Any:
    """pandas makes floats of whole numbers as soon as one of them is missing."""
    numbers = values.to_numpy(zero_copy_only=False)
    if (inexact := np.abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1)).any():
        raise ValueError(
            f"ids as large as {numbers[inexact][0]:g} lose digits as floats, so that several may have become "
            "one; load them as integers or as text"
        )
    is_missing = np.isnan(numbers)
    if (is_missing | (numbers == np.floor(numbers))).all():
        return pa.array(np.nan_to_num(numbers).astype(np.int64), mask=is_missing)
    return _as_text(pa.array(numbers, mask=is_missing))


def _parse_times(text: Any) -> Any:
    text = compute.if_else(compute.is_in(text, pa.array(MISSING)), None, text)
    text = compute.replace_substring(text, " UTC", "Z")  # as BigQuery writes it
    for kind in _TIME_TYPES:
        with suppress(pa.ArrowInvalid):
            text.drop_null()[:1].cast(kind)  # a cast that fails on every row is slow
            return text.cast(kind)
    # Arrow takes no mix of dates with and without a zone, and only the commonest forms.
    distinct = text.dictionary_encode()
    spellings = distinct.dictionary.to_pylist()
    spellings_of_dates = sorted(spellings, key=_is_number)  # an error is to name a word before a number
    dates = dict(zip(spellings_of_dates, map(_parse_date, spellings_of_dates)))
    return pa.array([dates[spelling] for spelling in spellings], _TIME_TYPES[-1]).take(distinct.indices)


def _is_number(text: str) -> bool:
    return text.lstrip("+-").replace(".", "", 1).isdigit()


def _parse_date(text: str) -> datetime:
    if _is_number(text):
        raise ValueError(f"the number {text!r:.60} stands among dates")
    try:
        date = datetime.fromisoformat(_YEAR_FIRST.sub(r"\1-\2-", text))
    except ValueError:
        raise ValueError(
            f"{text!r:.60} is neither a number nor an ISO date, such as 2024-01-31 or 2024-01-31T09:30:00Z"
        ) from None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
